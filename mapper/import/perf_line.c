#include "import/perf_line.h"

#include <jansson.h>
#include <math.h>

#include "import/import.h"

enum {
    MOST_FIELDS = 12,
    STAMP_DECIMALS = 9
};

static const char DIGITS[] = "0123456789";

static const char *const EVENT_NAMES[] = {
    [OM_PERF_INSTRUCTIONS] = "instructions", [OM_PERF_PACKAGE_JOULES] = "energy-pkg",
    [OM_PERF_DURATION] = "duration_time",    [OM_PERF_TASK_CLOCK] = "task-clock",
    [OM_PERF_CPU_CLOCK] = "cpu-clock",
};

static bool is_in_name(char c)
{
    return g_ascii_isalnum(c) || (c && strchr("_-./:", c));
}

/* Finds an event that we use, as in name, name:u or pmu/name/u. Returns where it starts, or
 * NULL. */
static char *find_event(char *text, om_perf_line *line)
{
    size_t limit = strcspn(text, "#");
    for (om_perf_event event = OM_PERF_INSTRUCTIONS; event <= OM_PERF_CPU_CLOCK; event++) {
        char *start = strstr(text, EVENT_NAMES[event]);
        if (!start || start > text + limit)
            continue;
        char *modifiers = start + strlen(EVENT_NAMES[event]);
        if ((start > text && is_in_name(start[-1]) && start[-1] != '/') ||
            (is_in_name(*modifiers) && !strchr(":/", *modifiers)))
            continue;
        size_t length = 0;
        while (is_in_name(modifiers[length]))
            length++;
        while (start > text && is_in_name(start[-1]))
            start--;
        if (modifiers + length - start >= (ptrdiff_t)sizeof line->name)
            continue;
        bool user = memchr(modifiers, 'u', length);
        bool kernel = memchr(modifiers, 'k', length);
        line->level = user == kernel ? OM_PERF_EVERYWHERE : user ? OM_PERF_USER : OM_PERF_KERNEL;
        line->event = event;
        g_strlcpy(line->name, start, modifiers + length - start + 1);
        return start;
    }
    return NULL;
}

static bool read_value(const char *text, om_perf_line *line)
{
    line->is_unsupported = strcmp(text, "<not supported>") == 0;
    line->value = om_import_number(text);
    return !isnan(line->value) || line->is_unsupported || strcmp(text, "<not counted>") == 0;
}

/* Text follows the locale. A count has no decimals and other values have two, which tells the
 * decimal mark from those that group digits. */
static bool read_grouped_value(const char *text, om_perf_line *line)
{
    if (!g_ascii_isdigit(*text))
        return read_value(text, line);
    double whole = 0;
    int last_group = 0;
    int groups = 1;
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        if (g_ascii_isdigit(*c)) {
            whole = whole * 10 + (*c - '0');
            last_group++;
        } else if (last_group > 0 && !g_ascii_isalpha(*c)) {
            last_group = 0;
            groups++;
        } else {
            return false;
        }
    }
    bool has_decimals = line->event == OM_PERF_PACKAGE_JOULES;
    line->value = has_decimals ? whole / 100 : whole;
    if (line->event == OM_PERF_TASK_CLOCK || line->event == OM_PERF_CPU_CLOCK)
        return true; /* their values are not used, and their form varies */
    return has_decimals ? groups > 1 && last_group == 2 : groups == 1 || last_group == 3;
}

static bool is_stamp(const char *text)
{
    const char *point = text + strspn(text, DIGITS);
    return point > text && *point == '.' && strspn(point + 1, DIGITS) == STAMP_DECIMALS;
}

/* Cuts off the first word. */
static char *take_word(char **text)
{
    char *word = *text;
    *text += strcspn(word, " \t");
    if (**text)
        *(*text)++ = '\0';
    *text += strspn(*text, " \t");
    return word;
}

/* [stamp] [where [CPUs]] value [unit] event [# metric] [( +- spread )] [(share%)] */
static bool parse_text(char *before, char *after, om_perf_line *line)
{
    before = g_strstrip(before);
    if (is_stamp(before))
        line->stamp = om_import_number(take_word(&before));
    if (g_ascii_isalpha(*before)) {
        const char *where = take_word(&before);
        size_t length = g_strlcpy(line->where, where, sizeof line->where);
        if (!g_ascii_isdigit(where[length - 1]))
            return false;
        if (strchr("SN", where[0]) && g_ascii_isdigit(where[1]))
            take_word(&before);
    }
    char *unit = before + strlen(before);
    while (unit > before && g_ascii_isalpha(unit[-1]))
        *--unit = '\0';

    after = g_strstrip(after);
    char *share = strrchr(after, '(');
    if (share && g_str_has_suffix(share, "%)") && !strstr(share, "+-")) {
        share[strlen(share) - 2] = '\0';
        line->share = om_import_number(g_strchug(share + 1)) / 100;
    }
    return (!*after || strchr("#(", *after)) && read_grouped_value(g_strchomp(before), line);
}

/* Returns the count, or 0 if there are too many. Fields past it are empty. */
static int split(char *text, char delimiter, const char **fields)
{
    int count = 0;
    for (int i = 0; i < MOST_FIELDS; i++) {
        char *end = text ? strchr(text, delimiter) : NULL;
        if (end)
            *end++ = '\0';
        count += text != NULL;
        fields[i] = text ? g_strstrip(text) : "";
        text = end;
    }
    return text ? 0 : count;
}

/* [stamp,] [where, [CPUs,]] value, unit, event, [spread%,] running, share, metric, its unit */
static om_perf_outcome parse_fields(char *before, char *after, char delimiter, om_perf_line *line)
{
    const char *head[MOST_FIELDS];
    const char *fields[MOST_FIELDS];
    int count = split(g_strchug(before), delimiter, head);
    split(after + (*after != '\0'), delimiter, fields);
    bool is_split_spread = !strchr(fields[0], '%') && strchr(fields[1], '%');
    const char **tail = fields + (strchr(fields[0], '%') != NULL);
    if (delimiter == ',' && (is_split_spread || (*tail[1] && !strchr(tail[1], '.') &&
                                                 strlen(tail[2]) == 2 && !strchr(tail[2], '.'))))
        return OM_PERF_DECIMAL_COMMA;
    if (count < 2 || !read_value(head[count - 2], line))
        return OM_PERF_GARBLED;

    int next = 0;
    if (strcmp(head[0], "summary") == 0)
        next++;
    else if (count > 2 && g_ascii_isdigit(*head[0]))
        line->stamp = om_import_number(head[next++]);
    if (next < count - 2)
        g_strlcpy(line->where, head[next], sizeof line->where);
    line->running_ns = om_import_number(tail[0]);
    if (*tail[1])
        line->share = om_import_number(tail[1]) / 100;
    if (g_str_has_prefix(tail[3], "CPUs"))
        line->cpus_utilized = om_import_number(tail[2]);
    return *tail[0] && isnan(line->running_ns) ? OM_PERF_GARBLED : OM_PERF_READ;
}

static const char *get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* perf's versions differ in which numbers they quote. */
static double get_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value)
                                 : om_import_number(get_text(object, key));
}

static bool read_object(const json_t *object, om_perf_line *line)
{
    static const char *const places[] = {"cpu", "core",   "cache", "cluster",
                                         "die", "socket", "node",  "thread"};
    if (strcmp(get_text(object, "event"), line->name) != 0) {
        line->event = OM_PERF_OTHER;
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(places) && !*line->where; i++)
        g_strlcpy(line->where, get_text(object, places[i]), sizeof line->where);
    line->stamp = fmax(get_number(object, "interval"), get_number(object, "timestamp"));
    line->running_ns = get_number(object, "event-runtime");
    line->share = fmin(get_number(object, "pcnt-running") / 100, 1);
    if (g_str_has_prefix(get_text(object, "metric-unit"), "CPUs"))
        line->cpus_utilized = get_number(object, "metric-value");
    line->value = get_number(object, "counter-value");
    return !json_object_get(object, "cgroup") &&
           (line->value >= 0 || read_value(get_text(object, "counter-value"), line));
}

static om_perf_outcome parse_json(char *text, om_perf_line *line)
{
    /* Some versions of perf leave the object open where an event has no metric. */
    size_t length = strlen(g_strchomp(text));
    if (text[length - 1] == ',')
        text[length - 1] = '}';
    json_t *object = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    bool is_read = object && read_object(object, line);
    json_decref(object);
    return is_read ? OM_PERF_READ : OM_PERF_GARBLED;
}

static void drop_quotes(char *text)
{
    char *kept = text;
    for (; *text; text++)
        if (*text != '"')
            *kept++ = *text;
    *kept = '\0';
}

om_perf_outcome om_perf_line_parse(char *text, om_perf_line *line)
{
    *line = (om_perf_line){
        .stamp = NAN, .value = NAN, .running_ns = NAN, .share = 1, .cpus_utilized = NAN};
    bool is_json = text[strspn(text, " \t")] == '{';
    if (!is_json)
        drop_quotes(text);
    char *event = find_event(text, line);
    if (!event)
        return OM_PERF_READ;
    if (is_json)
        return parse_json(text, line);
    if (event == text)
        return OM_PERF_GARBLED;

    char *after = event + strlen(line->name);
    char *edge = event - 1;
    /* A space may have been put after each delimiter. */
    edge -= edge > text && *edge == ' ' && *after && strchr(",;|", *after) && edge[-1] == *after;
    char delimiter = *edge;
    *edge = '\0';
    om_perf_outcome outcome = OM_PERF_GARBLED;
    if (!g_ascii_isspace(delimiter) || (*after == delimiter && g_ascii_isdigit(after[1])))
        outcome = parse_fields(text, after, delimiter, line);
    else if (parse_text(text, after, line))
        outcome = OM_PERF_READ;
    return outcome == OM_PERF_READ && !(line->share <= 1) ? OM_PERF_GARBLED : outcome;
}
