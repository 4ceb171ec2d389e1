/* A heat map of co-runner slowdowns for each machine type. */
#include <math.h>
#include <oppmap/rank.h>

#include "report/html.h"

enum {
    MOST_LABELLED_APPS = 40,
    LABEL_LETTERS = 22,
    LETTER_WIDTH = 7,
    MOST_MAPS = 16
};

/* Each takes the losses below its limit. */
static const struct {
    float limit;
    const char *colour, *label;
} SHADES[] = {
    {0.02F, "#f3f5f9", "under 2%"},   {0.05F, "#fde9c9", "2–5%"},
    {0.1F, "#fbc98a", "5–10%"},       {0.2F, "#f39c4a", "10–20%"},
    {0.35F, "#d9642b", "20–35%"},     {0.5F, "#a8321c", "35–50%"},
    {2, "#641414", "over 50%"},       {INFINITY, "#111111", "cannot run"},
    {NAN, "#a9c3e8", "not measured"},
};

enum {
    SHADE_COUNT = G_N_ELEMENTS(SHADES),
    CANNOT_RUN = SHADE_COUNT - 2,
    UNKNOWN = SHADE_COUNT - 1
};

static int shade_of(float loss)
{
    int shade = 0;
    while (shade < CANNOT_RUN && loss >= SHADES[shade].limit)
        shade++;
    return isnan(loss) ? UNKNOWN : shade;
}

static void draw_legend(FILE *stream)
{
    fprintf(stream, "<svg role='img' aria-label='Colours' width='%d' viewBox='0 0 %d 18'>",
            SHADE_COUNT * 100, SHADE_COUNT * 100);
    for (int shade = 0; shade < SHADE_COUNT; shade++)
        fprintf(
            stream,
            "<rect x='%d' y='2' width='14' height='14' fill='%s'/><text x='%d' y='13'>%s</text>",
            shade * 98, SHADES[shade].colour, shade * 98 + 19, SHADES[shade].label);
    fputs("</svg>\n", stream);
}

static void draw_labelled_cells(FILE *stream, const om_heat_map *map, int margin, int side)
{
    for (int row = 0; row < map->app_count; row++) {
        g_autofree char *label = om_chart_shorten(map->apps[row].app, LABEL_LETTERS);
        int middle = margin + row * side + side / 2 + 4;
        om_html(stream,
                "<text x='%d' y='%d' text-anchor='end'>%s</text><text transform='translate(%d "
                "%d)rotate(-90)'>%s</text>\n",
                margin - 5, middle, label, middle, margin - 5, label);
        for (int column = 0; column < map->app_count; column++) {
            float loss = map->losses[row * map->app_count + column];
            int shade = shade_of(loss);
            g_autofree char *effect = shade >= CANNOT_RUN
                                          ? g_strdup(SHADES[shade].label)
                                          : g_strdup_printf("%+.1f%%", -100.0 * loss);
            om_html(stream,
                    "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'><title>%s beside %s: "
                    "%s</title></rect>",
                    margin + column * side, margin + row * side, side - 1, side - 1,
                    SHADES[shade].colour, map->apps[row].app, map->apps[column].app, effect);
        }
    }
}

/* A path for each shade, with runs of cells as strokes, keeps 40,000 cells to a small file. */
static void draw_dense_cells(FILE *stream, const om_heat_map *map, int side)
{
    for (int shade = 0; shade < SHADE_COUNT; shade++) {
        fprintf(stream,
                "<path transform='scale(%d)translate(0 .5)' shape-rendering='crispEdges' "
                "stroke='%s' d='",
                side, SHADES[shade].colour);
        for (int row = 0; row < map->app_count; row++) {
            const float *losses = map->losses + (size_t)row * map->app_count;
            for (int first = 0, end = 0; first < map->app_count; first = end + 1) {
                for (end = first; end < map->app_count && shade_of(losses[end]) == shade;)
                    end++;
                if (end > first)
                    fprintf(stream, "M%d %dh%d", first, row, end - first);
            }
        }
        fputs("'/>\n", stream);
    }
}

static void draw_map(FILE *stream, const om_heat_map *map)
{
    bool is_labelled = map->app_count <= MOST_LABELLED_APPS;
    long longest = 0;
    for (int i = 0; i < map->app_count && is_labelled; i++)
        longest = MAX(longest, g_utf8_strlen(map->apps[i].app, -1));
    int margin = is_labelled ? (int)MIN(longest, LABEL_LETTERS) * LETTER_WIDTH + 8 : 0;
    int side = is_labelled ? CLAMP(300 / map->app_count, 13, 36) : MAX(2, 460 / map->app_count);
    int size = margin + map->app_count * side;
    om_html(stream,
            "<div><h3>%s</h3><svg role='img' aria-label='Slowdowns on %s' width='%d' viewBox='0 0 "
            "%d %d'>\n",
            map->machine, map->machine, size, size, size);
    if (is_labelled)
        draw_labelled_cells(stream, map, margin, side);
    else
        draw_dense_cells(stream, map, side);
    fputs("</svg></div>\n", stream);
}

/* A row is an om_heat_map, or NULL for a machine type with no pairs. */
void om_chart_heat_maps(FILE *stream, const om_section *section)
{
    int count = 0;
    for (int r = 0; r < section->row_count; r++) {
        const om_heat_map *map = section->get_row(section, r);
        if (!map || ++count > MOST_MAPS)
            continue;
        if (count == 1) {
            draw_legend(stream);
            fputs("<div class=maps>\n", stream);
        }
        draw_map(stream, map);
    }
    fputs(count > 0 ? "</div>\n" : "<p>The profiles have no pair rows.</p>\n", stream);
    if (count > MOST_MAPS)
        om_html(stream, "<p>%d more machine types are left out.</p>\n", count - MOST_MAPS);
}
