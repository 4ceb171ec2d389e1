#include "base/header.h"

#include <string.h>

#include "base/spelling.h"

/* "Min Speed", "min-speed" and "min_speed" are one title. */
static char *fold(const char *title)
{
    g_autofree char *plain = g_utf8_normalize(title, -1, G_NORMALIZE_NFKC);
    GString *folded = g_string_new(NULL);
    for (const char *c = plain; *c; c++)
        if (!strchr(" _-", *c))
            g_string_append_c(folded, g_ascii_tolower(*c));
    return g_string_free(folded, FALSE);
}

static int find_column(om_schema schema, const char *title)
{
    g_autofree char *folded = fold(title);
    for (int c = 0; c < schema.count; c++) {
        g_autofree char *name = fold(schema.columns[c].name);
        if (strcmp(folded, name) == 0)
            return c;
    }
    return -1;
}

int om_header_score(om_schema schema, const char *line, char *delimiter)
{
    int best = 0;
    for (const char *tried = ",;\t|"; *tried; tried++) {
        g_autofree char *copy = g_strdup(line);
        g_auto(om_cells) cells;
        om_cells_init(&cells, *tried);
        om_cells_feed(&cells, copy, strlen(copy));
        int known = 0;
        for (int i = 0; i < cells.texts.count; i++)
            known += *cells.texts.at[i] && find_column(schema, cells.texts.at[i]) >= 0;
        if (known > best) {
            best = known;
            *delimiter = *tried;
        }
    }
    return best;
}

static bool looks_like(const char *title, const char *column)
{
    g_autofree char *folded = fold(title);
    g_autofree char *name = fold(column);
    folded[strcspn(folded, "([")] = '\0'; /* a unit after the name may not be ours */
    size_t length = strlen(name);
    if (length <= 4 && folded[0] != name[0])
        return false; /* short words are often one letter apart: date, rate */
    return om_spelling_distance(folded, name) <= (length >= 6 ? 2 : 1);
}

char *om_header_needs(om_schema schema)
{
    GString *text = g_string_new(NULL);
    bool first_choice = true;
    for (int c = 0; c < schema.count; c++) {
        const om_column *column = &schema.columns[c];
        if (column->need == OM_REQUIRED || column->need == OM_BLANKABLE) {
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", column->name);
        } else if (column->need == OM_ONE_OF) {
            g_string_append_printf(text, "%s%s", first_choice ? " and one of " : ", ",
                                   column->name);
            first_choice = false;
        }
    }
    return g_string_free(text, FALSE);
}

static bool check_spelling(om_schema schema, const om_cells *titles, om_location at,
                           const int *positions, om_error *error)
{
    for (int i = 0; i < titles->texts.count; i++) {
        at.column = titles->texts.at[i];
        at.column_number = i + 1;
        if (!*at.column || find_column(schema, at.column) >= 0)
            continue;
        for (int c = 0; c < schema.count; c++)
            if (positions[c] < 0 && looks_like(at.column, schema.columns[c].name))
                return om_fail_at(error, at,
                                  "unknown column; did you mean '%s'? If not, give it a name that "
                                  "is less alike and it will be ignored",
                                  schema.columns[c].name);
    }
    return true;
}

static bool check_needs(om_schema schema, om_location at, const int *positions, om_error *error)
{
    const char *missing = NULL;
    bool chosen = false;
    for (int c = 0; c < schema.count; c++)
        chosen |= schema.columns[c].need == OM_ONE_OF && positions[c] >= 0;
    for (int c = 0; c < schema.count && !missing; c++) {
        om_column_need need = schema.columns[c].need;
        if (positions[c] < 0 && need != OM_OPTIONAL && (need != OM_ONE_OF || !chosen))
            missing = schema.columns[c].name;
    }
    g_autofree char *needs = om_header_needs(schema);
    return !missing ||
           om_fail_at(error, at, "there is no '%s' column; this table needs %s", missing, needs);
}

bool om_header_match(om_schema schema, const om_cells *titles, om_location at, int *positions,
                     om_error *error)
{
    for (int c = 0; c < schema.count; c++)
        positions[c] = -1;
    for (int i = 0; i < titles->texts.count; i++) {
        int c = *titles->texts.at[i] ? find_column(schema, titles->texts.at[i]) : -1;
        if (c < 0)
            continue;
        om_location cell = {at.path, at.line, i + 1, schema.columns[c].name};
        if (positions[c] >= 0)
            return om_fail_at(error, cell, "the same as column %d", positions[c] + 1);
        positions[c] = i;
    }
    return check_spelling(schema, titles, at, positions, error) &&
           check_needs(schema, at, positions, error);
}
