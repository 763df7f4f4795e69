#include "modules/change/transitions.h"

#include "base/json-rows.h"
#include "base/json.h"
#include "display/colour-map.h"
#include "methods/classes/codes.h"
#include "methods/classes/legends.h"
#include "methods/time/change-maths.h"
#include "pipeline/class-report.h"
#include "raster/areas.h"

typedef struct {
    NadirTransitions table;
    NadirClass classes[NADIR_MAX_TRANSITION_CLASSES];
} Pairs;

static gboolean has_name(const NadirClass *class)
{
    return class != NULL && class->name != NULL && *class->name != '\0';
}

/* A class without a name takes that of its code in the other map, or else the code itself. */
static const char *name_class(NadirArena *arena, const NadirLegend *legend, const NadirClass *class,
                              const NadirLegend *other)
{
    if (has_name(class))
        return class->name;
    const int code = nadir_legend_original_code(legend, class->code);
    const NadirClass *counterpart = other != NULL ? nadir_legend_find(other, code) : NULL;
    return has_name(counterpart) ? counterpart->name : nadir_arena_printf(arena, "%d", code);
}

/* The number of classes so far, if it is new. */
static int find_class(const Pairs *pairs, const char *name)
{
    g_autofree char *wanted = nadir_class_name_key(name);
    for (int i = 0; i < pairs->table.count; i++) {
        g_autofree char *key = nadir_class_name_key(pairs->classes[i].name);
        if (g_str_equal(key, wanted))
            return i;
    }
    return pairs->table.count;
}

/* A map that names no classes has those that occur, which only a run can tell. */
static gboolean add_classes(const NadirBuild *build, const NadirImage *map,
                            const NadirLegend *other, int side, Pairs *pairs, GError **error)
{
    const NadirLegend *legend = nadir_image_legend(map);
    const NadirEncoding encoding = map->signals->node->encoding;
    const NadirTally *tally = NULL;
    if (legend->count > NADIR_MAX_TRANSITION_CLASSES && build->run != NULL) {
        tally = nadir_tally(build->run, *map->signals, nadir_grid_bounds(&map->grid), error);
        if (tally == NULL)
            return FALSE;
    }
    memset(pairs->table.places[side], NADIR_NO_CLASS, sizeof pairs->table.places[side]);
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        if ((tally != NULL && tally->pixels[class->code] == 0) ||
            (encoding.has_fill && class->code == encoding.fill))
            continue;
        const char *name = name_class(build->arena, legend, class, other);
        const int index = find_class(pairs, name);
        if (index == NADIR_MAX_TRANSITION_CLASSES)
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("The two maps may have at most %d classes between them. “slice” "
                                "gives a map fewer, with names."),
                              NADIR_MAX_TRANSITION_CLASSES);
        if (index == pairs->table.count) {
            pairs->classes[index] =
                (NadirClass){.code = class->code, .name = name, .rgb = class->rgb};
            pairs->table.count++;
        }
        pairs->table.places[side][class->code] = (guint8)index;
    }
    return TRUE;
}

const NadirImage *nadir_build_transitions(NadirBuild *build, const NadirImage *const maps[2],
                                          GError **error)
{
    static const NadirOperation operation = {.name = "change-transitions"};
    Pairs *pairs = nadir_arena_alloc(build->arena, Pairs, 1);
    NadirSignal inputs[2];
    for (int side = 0; side < 2; side++) {
        const NadirImage *map = nadir_build_codes(build, maps[side], error);
        if (map == NULL)
            return NULL;
        map = nadir_build_align(build, map, map->bands->name, &maps[0]->grid,
                                NADIR_RESAMPLE_NEAREST, error);
        if (map == NULL ||
            !add_classes(build, map, nadir_image_legend(maps[1 - side]), side, pairs, error))
            return NULL;
        inputs[side] = *map->signals;
    }
    const int count = pairs->table.count;
    NadirClass *classes = nadir_arena_alloc(build->arena, NadirClass, count * count + 1);
    for (int code = 0; code < count * count; code++) {
        const int from = code / count;
        const int to = code % count;
        classes[code] = (NadirClass){.code = code,
                                     .name = nadir_arena_printf(build->arena, "%s → %s",
                                                                pairs->classes[from].name,
                                                                pairs->classes[to].name),
                                     .rgb = nadir_colour_of_class(from == to ? 0 : code),
                                     .is_background = from == to};
    }
    build->detail = pairs;
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = 2,
                      NADIR_SETTINGS(pairs->table),
                      .encoding = NADIR_CLASSES};
    return nadir_class_map_new(build, maps[0], "change",
                               nadir_legend_keep(build->arena, classes, count * count),
                               nadir_build_node(build, node));
}

JsonArray *nadir_list_transitions(const NadirStage *stage, NadirRun *run, GError **error)
{
    const Pairs *pairs = stage->detail;
    NadirClassAreas areas;
    if (!nadir_measure_classes(run, stage->output, stage->area, &areas, error))
        return NULL;
    JsonArray *rows = json_array_new();
    const int count = pairs->table.count;
    for (int code = 0; code < count * count; code++) {
        if (areas.pixels[code] == 0)
            continue;
        JsonObject *row = nadir_rows_add(rows);
        nadir_json_set_string(row, "from", pairs->classes[code / count].name);
        nadir_json_set_string(row, "to", pairs->classes[code % count].name);
        json_object_set_int_member(row, "code", code);
        json_object_set_int_member(row, "pixels", (gint64)areas.pixels[code]);
        nadir_json_set_number(row, "km2", areas.km2[code]);
        nadir_json_set_number(row, "hectares", nadir_hectares(areas.km2[code]));
    }
    return rows;
}

gboolean nadir_explain_transitions(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                                   GError **error)
{
    const Pairs *pairs = stage->detail;
    const ptrdiff_t count = pairs->table.count;
    const ptrdiff_t side = count + 1;
    NadirClassAreas areas;
    if (!nadir_measure_classes(run, stage->output, stage->area, &areas, error))
        return FALSE;
    const gboolean has_area = !isnan(areas.km2[0]);
    NadirCells table = {.title = has_area ? _("Hectares, from (rows) and to (columns)")
                                          : _("Pixels, from (rows) and to (columns)"),
                        .rows = (int)side,
                        .columns = (int)side,
                        .cells = nadir_arena_alloc(insight->arena, const char *, side *side)};
    for (ptrdiff_t from = 0; from < count; from++) {
        const char *name = _(pairs->classes[from].name);
        table.cells[from + 1] = name;
        table.cells[(from + 1) * side] = name;
        for (ptrdiff_t to = 0, code = from * count; to < count; to++, code++)
            table.cells[(from + 1) * side + to + 1] =
                nadir_arena_printf(insight->arena, "%.0f",
                                   has_area ? 100 * areas.km2[code] : (double)areas.pixels[code]);
    }
    insight->tables[0] = table;
    return TRUE;
}
