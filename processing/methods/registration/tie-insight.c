#include "methods/registration/tie-insight.h"

#include "base/json-rows.h"

enum {
    BARS = 50
};

static const char *const kind_names[] = {[NADIR_TIE_UNRESOLVED] = "unresolved",
                                         [NADIR_TIE_INTENSITY] = "intensity",
                                         [NADIR_TIE_INVERTED] = "inverted",
                                         [NADIR_TIE_GRADIENT] = "gradient"};

static void set_rounded(JsonObject *row, const char *name, double value)
{
    json_object_set_double_member(row, name, round(value * 1e4) / 1e4 + 0.0);
}

static void add_row(JsonArray *rows, const NadirTieSet *set, const NadirTiePoint *point,
                    const NadirMark *mark)
{
    NadirPosition found =
        nadir_affine_apply(&set->to_other, mark->x + mark->dx, mark->y + mark->dy);
    JsonObject *row = nadir_rows_add(rows);
    json_object_set_string_member(row, set->column, set->name);
    set_rounded(row, "x", mark->x);
    set_rounded(row, "y", mark->y);
    set_rounded(row, "dx", mark->dx);
    set_rounded(row, "dy", mark->dy);
    set_rounded(row, "matched_x", found.x);
    set_rounded(row, "matched_y", found.y);
    set_rounded(row, "correlation", point->correlation);
    json_object_set_string_member(row, "match", kind_names[point->kind]);
    json_object_set_boolean_member(row, "accepted", mark->kind == NADIR_MARK_ACCEPTED);
}

static NadirPlot plot_peaks(NadirArena *arena, const NadirTieSet *sets, int count, double threshold)
{
    double *centres = nadir_arena_alloc(arena, double, BARS);
    double *counts = nadir_arena_alloc(arena, double, BARS);
    for (int i = 0; i < BARS; i++)
        centres[i] = (i + 0.5) / BARS;
    for (const NadirTieSet *set = sets; set < sets + count; set++)
        for (int i = 0; i < set->ties->count; i++)
            counts[MIN((int)(set->ties->points[i].correlation * BARS), BARS - 1)]++;

    NadirCurve curve = {.name = _("Tie points"), .x = centres, .y = counts, .count = BARS};
    return (NadirPlot){.x_title = _("Peak correlation"),
                       .y_title = _("Tie points"),
                       .curves = nadir_arena_copy(arena, &curve, sizeof curve),
                       .curve_count = 1,
                       .is_histogram = TRUE,
                       .marked_x = nadir_arena_copy(arena, &threshold, sizeof threshold)};
}

void nadir_insight_show_ties(NadirInsight *insight, const NadirTieSet *sets, int count,
                             double threshold)
{
    if (count == 0)
        return;
    insight->plot = plot_peaks(insight->arena, sets, count, threshold);
    insight->points = nadir_rows_new(insight->arena);
    for (int i = 0; i < count; i++)
        insight->mark_count += sets[i].ties->count;
    NadirMark *mark = nadir_arena_alloc(insight->arena, NadirMark, insight->mark_count);
    insight->marks = mark;

    for (const NadirTieSet *set = sets; set < sets + count; set++) {
        for (int i = 0; i < set->ties->count; i++, mark++) {
            const NadirTiePoint *point = &set->ties->points[i];
            *mark =
                (NadirMark){.kind = set->accepted[i] ? NADIR_MARK_ACCEPTED : NADIR_MARK_REJECTED,
                            .x = set->x + point->x,
                            .y = set->y + point->y,
                            .dx = point->dx,
                            .dy = point->dy};
            if (!insight->skips_points)
                add_row(insight->points, set, point, mark);
        }
    }
}
