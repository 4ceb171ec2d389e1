/* Answering queries, from a table or from a caller. */
#include "profile/predict/queries.h"

#include <oppmap/limits.h>

#include "base/spelling.h"
#include "profile/input.h"

enum {
    APP,
    MACHINE,
    MHZ,
    CORUNNERS,
    COLUMN_COUNT,
    MOST_WARNINGS = 5,
};

static const om_column COLUMNS[] = {
    [APP] = {"app", OM_REQUIRED},
    [MACHINE] = {"machine", OM_REQUIRED},
    [MHZ] = {"mhz", OM_OPTIONAL},
    [CORUNNERS] = {"corunners", OM_OPTIONAL},
};

typedef struct {
    om_prediction result;
    const om_input *input;
    const char *path;
    OM_VECTOR(om_answered_query) rows;
    om_ints lines;
    GStringChunk *texts;
    GPtrArray *warnings;
    om_keys strangers; /* names that were warned of */
} inquiry;

static inquiry *inquiry_new(const om_input *input, const char *path)
{
    inquiry *state = g_new(inquiry, 1);
    *state = (inquiry){.input = input,
                       .path = path,
                       .texts = g_string_chunk_new(4096),
                       .warnings = g_ptr_array_new_with_free_func(g_free)};
    return state;
}

void om_prediction_free(om_prediction *prediction)
{
    inquiry *state = (inquiry *)prediction;
    if (!state)
        return;
    g_free(state->rows.at);
    g_free(state->lines.at);
    g_string_chunk_free(state->texts);
    g_ptr_array_unref(state->warnings);
    om_keys_clear(&state->strangers);
    g_free(state);
}

static bool add_query(inquiry *state, om_query query, int line, om_error *error)
{
    om_location at = {.path = state->path, .line = line};
    if (state->rows.count == OM_MAX_QUERIES)
        return om_fail_at(error, at, "more queries than the limit of %d", OM_MAX_QUERIES);
    if (!query.app || !query.machine || query.mhz < 0)
        return om_fail_at(error, at, "a query needs an app, a machine, and a clock of 0 or more");
    query.app = g_string_chunk_insert_const(state->texts, query.app);
    query.machine = g_string_chunk_insert_const(state->texts, query.machine);
    query.corunners =
        g_string_chunk_insert_const(state->texts, query.corunners ? query.corunners : "");
    om_vector_push(state->rows, (om_answered_query){query, OM_NO_ESTIMATE, OM_NO_ESTIMATE});
    om_vector_push(state->lines, line);
    return true;
}

/* -1, with a warning, for a name that the profiles lack. */
static int find_name(inquiry *state, const om_keys *names, const char *name, om_location at)
{
    int id = om_names_find(names, name);
    int warned = om_keys_count(&state->strangers);
    if (id < 0 && warned < MOST_WARNINGS && om_names_add(&state->strangers, name) == warned) {
        g_autofree char *hint = om_spelling_hint(names, NULL, name);
        om_warn_at(state->warnings, at, "'%s' is not in the profiles, so its rows are unknown%s",
                   name, hint);
    }
    return id;
}

/* A clock snaps as a profile row's would. */
static om_spot find_spot(const om_input *input, int machine, int mhz)
{
    const om_profile *profile = &input->profile;
    int nearest = om_profile_nearest_setting(profile, machine, mhz);
    int listed = om_profile_snap_to_list(&input->cluster, machine, mhz);
    int nearest_mhz = om_profile_mhz(profile, nearest);
    if (mhz == 0 || (!listed && abs(mhz - nearest_mhz) <= OM_NEAR_EQUAL_CLOCKS * nearest_mhz))
        return om_spot_of(profile, nearest);
    mhz = listed ? listed : mhz;
    nearest = om_profile_nearest_setting(profile, machine, mhz);
    return (om_spot){machine, mhz, om_profile_mhz(profile, nearest) == mhz ? nearest : -1};
}

/* Sorts their ids into `others`. False if any is unknown. */
static bool find_corunners(inquiry *state, const char *list, om_location at, om_ints *others)
{
    g_auto(GStrv) names = g_strsplit(list, "&", -1);
    for (char **name = names; *name; name++)
        om_vector_push(*others, find_name(state, &state->input->profile.app_names, *name, at));
    om_vector_sort(*others, om_compare_ints);
    return others->count == 0 || others->at[0] >= 0;
}

static bool answer(inquiry *state, om_predictor *predictor, int index, om_error *error)
{
    const om_profile *profile = &state->input->profile;
    om_answered_query *row = &state->rows.at[index];
    om_location at = {.path = state->path, .line = state->lines.at[index]};
    int app = find_name(state, &profile->app_names, row->query.app, at);
    int machine = find_name(state, &profile->machine_names, row->query.machine, at);
    int top = machine < 0 ? -1 : om_profile_nearest_setting(profile, machine, 0);
    at.column = COLUMNS[MHZ].name;
    if (top >= 0 && row->query.mhz > 0 && om_profile_mhz(profile, top) == 0)
        return om_fail_at(error, at, "the profiles name no clock for '%s'; leave this empty",
                          row->query.machine);

    om_ints others = {0};
    at.column = COLUMNS[CORUNNERS].name;
    if (find_corunners(state, row->query.corunners, at, &others) && app >= 0 && top >= 0) {
        om_spot spot = find_spot(state->input, machine, row->query.mhz);
        row->rate = om_predictor_rate(predictor, spot, app, others.at, others.count);
        if (others.count == 0 && row->rate.value > 0)
            row->watts = om_predictor_watts(predictor, spot, app);
    }
    g_free(others.at);
    state->result.measured += row->rate.source == OM_MEASURED;
    state->result.predicted += row->rate.source == OM_PREDICTED;
    state->result.unknown += row->rate.source == OM_UNKNOWN;
    return true;
}

static bool answer_all(inquiry *state, const om_predict_settings *settings, om_error *error)
{
    const om_input *input = state->input;
    om_deadline deadline = om_predict_deadline(settings);
    g_autoptr(om_predictor) predictor =
        om_predictor_new(&input->profile, &input->cluster, &deadline);
    if (!om_profile_require_predictable(&input->profile, error))
        return false;
    for (int i = 0; i < state->rows.count && !om_deadline_passed(&deadline); i++)
        if (!answer(state, predictor, i, error))
            return false;
    g_ptr_array_add(state->warnings, NULL);
    state->result.rows = state->rows.at;
    state->result.row_count = state->rows.count;
    state->result.warnings = (const char *const *)state->warnings->pdata;
    return om_predict_require_finished(&deadline, error);
}

om_prediction *om_predict(const om_input *input, const om_query *queries, int count,
                          const om_predict_settings *settings, om_error *error)
{
    inquiry *state = inquiry_new(input, "queries[]");
    g_autoptr(om_prediction) result = &state->result;
    for (int i = 0; i < count; i++)
        if (!add_query(state, queries[i], i + 1, error))
            return NULL;
    return answer_all(state, settings, error) ? g_steal_pointer(&result) : NULL;
}

static om_query read_query(om_table *table, GString *corunners)
{
    om_query query = {.app = om_table_name(table, APP)};
    query.machine = om_table_name(table, MACHINE);
    query.mhz = (int)(om_table_number(table, MHZ, OM_MHZ_RANGE) + 0.5);
    g_string_truncate(corunners, 0);
    char *rest = om_table_text(table, CORUNNERS);
    int count = 0;
    for (char *item; (item = om_table_item(table, CORUNNERS, &rest)) && !om_table_failed(table);) {
        const char *name = om_table_item_name(table, CORUNNERS, item);
        g_string_append_printf(corunners, "%s%s", count ? "&" : "", name);
        if (++count == OM_MAX_SLOTS)
            om_table_fail(table, CORUNNERS, "more than the limit of %d", count - 1);
    }
    query.corunners = corunners->str;
    return query;
}

om_prediction *om_predict_file(const om_input *input, const char *path,
                               const om_predict_settings *settings, om_error *error)
{
    inquiry *state = inquiry_new(input, path);
    g_autoptr(om_prediction) result = &state->result;
    g_autoptr(GString) corunners = g_string_new(NULL);
    om_table *table = om_table_open(om_file(path), (om_schema){COLUMNS, COLUMN_COUNT}, error);
    while (om_table_next(table)) {
        om_query query = read_query(table, corunners);
        if (!om_table_failed(table) && !add_query(state, query, om_table_at(table, -1).line, error))
            om_table_abandon(table);
    }
    return om_table_close(table) && answer_all(state, settings, error) ? g_steal_pointer(&result)
                                                                       : NULL;
}
