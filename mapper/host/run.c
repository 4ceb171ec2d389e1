#include "host/run.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/keeper.h"

enum {
    KEPT_BYTES = 1 << 20,
    QUOTED_BYTES = 300,
    METER_MS = 250 /* far less than it takes RAPL's counters to wrap */
};

enum {
    LINE,
    CHILDREN,
    OUTPUT,
    WATCH_COUNT
};

typedef struct {
    const om_run_request *request;
    struct pollfd watched[WATCH_COUNT];
    GString *output;
    GPid pid;
    double started, metered;
    om_run_result result;
} run;

#define SET_FAULT(state, ...)                                                                      \
    g_snprintf((state)->result.fault, sizeof(state)->result.fault, __VA_ARGS__)

static void prepare_child(void *unused)
{
    (void)unused;
    sigset_t none;
    sigemptyset(&none);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static bool start(run *state)
{
    const om_run_request *request = state->request;
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    int ends[2];
    state->watched[CHILDREN].fd = signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK);
    if (state->watched[CHILDREN].fd < 0 || !om_cpus_pin(&request->cpus) ||
        pipe2(ends, O_CLOEXEC) != 0) {
        SET_FAULT(state, "could not be started: %s", g_strerror(errno));
        return false;
    }
    state->watched[OUTPUT].fd = ends[0];
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    if (request->rapl)
        om_rapl_take_joules(request->rapl);
    state->started = state->metered = om_clock_seconds();

    g_autoptr(GError) failure = NULL;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                        (request->keeps_output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);
    if (!g_spawn_async_with_fds(request->folder, request->arguments, NULL, flags, prepare_child,
                                NULL, &state->pid, -1, request->keeps_output ? ends[1] : -1,
                                ends[1], &failure))
        SET_FAULT(state, "could not be started: %s", failure->message);
    close(ends[1]);
    return !failure;
}

/* False if there was nothing to read. */
static bool read_output(run *state)
{
    char bytes[1 << 16];
    ssize_t count = read(state->watched[OUTPUT].fd, bytes, sizeof bytes);
    if (count == 0) {
        close(state->watched[OUTPUT].fd);
        state->watched[OUTPUT].fd = -1;
    }
    if (count <= 0)
        return false;
    g_string_append_len(state->output, bytes, count);
    if (state->output->len > 2 * KEPT_BYTES)
        g_string_erase(state->output, 0, (gssize)state->output->len - KEPT_BYTES);
    return true;
}

static void meter(run *state, double now)
{
    state->result.joules += state->request->rapl ? om_rapl_take_joules(state->request->rapl) : NAN;
    state->metered = now;
}

/* Also reaps the orphans that have ended. */
static bool has_ended(run *state)
{
    struct signalfd_siginfo heard;
    if (read(state->watched[CHILDREN].fd, &heard, sizeof heard) < 0)
        return false;
    int status = 0;
    pid_t pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0 && pid != state->pid)
        continue;
    if (pid == state->pid && WIFSIGNALED(status))
        SET_FAULT(state, "was ended by signal %d", WTERMSIG(status));
    else if (pid == state->pid && WEXITSTATUS(status) != 0)
        SET_FAULT(state, "exited with status %d", WEXITSTATUS(status));
    return pid == state->pid;
}

static void watch(run *state)
{
    double limit = state->request->timeout_seconds;
    for (bool ended = false; !ended && !*state->result.fault;) {
        double left_ms = 1000 * (state->started + limit - om_clock_seconds());
        poll(state->watched, WATCH_COUNT, (int)ceil(CLAMP(left_ms, 0, METER_MS)));
        double now = om_clock_seconds();
        state->result.seconds = now - state->started;
        ended = state->watched[CHILDREN].revents && has_ended(state);
        if (ended || now - state->metered >= METER_MS / 1000.0)
            meter(state, now);
        if (state->watched[OUTPUT].revents)
            read_output(state);
        if (state->watched[LINE].revents)
            SET_FAULT(state, "was stopped");
        else if (!ended && state->result.seconds >= limit)
            SET_FAULT(state, "did not end within the --timeout of %g s", limit);
    }
}

/* A command's last line mostly says why it failed. */
static void quote_last_line(run *state)
{
    g_autofree char *text = g_strchomp(g_strdup(state->output->str));
    const char *line = strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
    size_t length = strlen(state->result.fault);
    if (*line)
        g_snprintf(state->result.fault + length, sizeof state->result.fault - length, ": %.*s",
                   QUOTED_BYTES, line);
}

om_run_result om_run(const om_run_request *request, int line, GString *output)
{
    run state = {.request = request,
                 .watched = {{line, POLLIN, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}},
                 .output = g_string_truncate(output, 0)};
    int counter = om_counter_open(request->counted);
    if (start(&state))
        watch(&state);
    om_keeper_end_descendants();
    state.result.count = om_counter_finish(counter);
    /* A process that we may not kill could go on writing. */
    for (int i = 0; i < KEPT_BYTES >> 16 && read_output(&state); i++)
        continue;
    for (int i = CHILDREN; i < WATCH_COUNT; i++)
        if (state.watched[i].fd >= 0)
            close(state.watched[i].fd);
    g_autofree char *valid = g_utf8_make_valid(output->str, (gssize)output->len);
    g_string_assign(output, valid);
    if (*state.result.fault)
        quote_last_line(&state);
    return state.result;
}
