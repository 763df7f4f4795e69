#include "methods/classes/codes.h"

#include "display/colour-map.h"
#include "pipeline/class-report.h"
#include "raster/class-map.h"

static GBytes *check_codes(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirTally *invalid = nadir_tally(run, *node->inputs, nadir_node_bounds(node), error);
    if (invalid == NULL)
        return NULL;
    if (invalid->pixels[1] == 0)
        return g_bytes_new_static("", 1);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("This is no class map: some values are not whole numbers from 0 to 254. “slice” "
                  "makes classes of any band."));
    return NULL;
}

/* A preview is not checked, since its values are means. */
static NadirSignal convert(const NadirBuild *build, NadirSignal values)
{
    static const NadirOperation checking = {.name = "check-codes", .analyse = check_codes};
    NadirCodeMapping mapping = {.encoding = NADIR_CLASSES, .step = build->position};
    if (build->level == 0) {
        NadirCodeMapping marking = mapping;
        marking.unlisted = NADIR_UNLISTED_MARKED;
        NadirSignal invalid = nadir_signal_map_codes(build->arena, values, marking);
        NadirNode check = {.operation = &checking, .inputs = &invalid, .input_count = 1};
        mapping.check = nadir_build_node(build, check).node;
    }
    return nadir_signal_map_codes(build->arena, values, mapping);
}

const NadirImage *nadir_build_codes(const NadirBuild *build, const NadirImage *image,
                                    GError **error)
{
    if (image->band_count != 1) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A class map has one band, but here are %d."), image->band_count);
        return NULL;
    }
    if (image->bands->legend != NULL)
        return nadir_class_map_index(build->arena, image, build->run, error);
    NadirSignal codes = *image->signals;
    gboolean is_bytes =
        codes.node->encoding.type == NADIR_UINT8 && codes.transfer.kind == NADIR_TRANSFER_NONE;
    int count = is_bytes ? 256 : NADIR_NO_CLASS;
    NadirClass *classes = nadir_arena_alloc(build->arena, NadirClass, count);
    for (int i = 0; i < count; i++)
        classes[i] = (NadirClass){.code = i, .rgb = nadir_colour_of_class(i)};
    if (!is_bytes)
        codes = convert(build, codes);
    const NadirLegend *legend = nadir_legend_keep(build->arena, classes, count);
    NadirImage *map = nadir_image_copy(
        build->arena, nadir_class_map_new(build, image, image->bands->name, legend, codes));
    if (is_bytes) {
        map->bands->has_nodata = image->bands->has_nodata;
        map->bands->nodata = image->bands->nodata;
    }
    return map;
}
