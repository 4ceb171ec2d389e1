#include "host/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/sysfs.h"

enum {
    LINE = STDERR_FILENO + 1
};

/* False if there was none that we may kill. The id of a child cannot pass to another process before
 * we reap it. */
static bool kill_children(void)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    bool killed = false;
    for (const char *entry; processes && (entry = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)g_ascii_strtoll(entry, NULL, 10);
        siginfo_t info;
        if (pid > 0 && waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0)
            killed |= kill(pid, SIGKILL) == 0;
    }
    return killed;
}

/* Each child that dies leaves its own children to us, since we are their subreaper. */
void om_keeper_end_descendants(void)
{
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (reaped == 0 && (!kill_children() || waitpid(-1, NULL, 0) < 0))
            return;
}

static void keep(om_keeper_work *work, const void *context, int line)
{
    /* Whatever kills us by terminal, group or name must leave the keeper to clean up. */
    setsid();
    prctl(PR_SET_NAME, "om-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* It must hold neither our locks nor the lines of other keepers. */
    dup2(line, LINE);
    fcntl(LINE, F_SETFD, FD_CLOEXEC);
    closefrom(LINE + 1);
    work(context, LINE);
    om_keeper_end_descendants();
    _exit(0);
}

bool om_keeper_start(om_keeper *keeper, om_keeper_work *work, const void *context, om_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return om_fail(error, OM_ERROR_SYSTEM, "cannot start a process: %s", g_strerror(errno));
    /* If it were ignored, as it can be from our parent on, no child could be waited for. */
    signal(SIGCHLD, SIG_DFL);
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &usual);
    pid_t pid = fork();
    int cause = errno;
    if (pid == 0) {
        close(ends[0]);
        keep(work, context, ends[1]);
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return om_fail(error, OM_ERROR_SYSTEM, "cannot start a process: %s", g_strerror(cause));
    }
    *keeper = (om_keeper){pid, ends[0]};
    return true;
}

void om_keeper_dismiss(om_keeper *keeper)
{
    if (keeper->pid == 0)
        return;
    close(keeper->line);
    siginfo_t info;
    while (waitid(P_PID, keeper->pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    /* If the keeper was itself killed, its group is what can still be found. */
    kill(-keeper->pid, SIGKILL);
    waitpid(keeper->pid, NULL, 0);
    *keeper = (om_keeper){0};
}
