#include "methods/classes/codes.h"

#include "display/colour-map.h"
#include "pipeline/class-report.h"

static GBytes *check_codes(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirTally *misfits = nadir_tally(run, *node->inputs, nadir_node_bounds(node), error);
    if (misfits == NULL || misfits->pixels[1] == 0)
        return misfits != NULL ? g_bytes_new_static("", 1) : NULL;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("This is no class map: some values are not whole numbers from 0 to 254. “slice” "
                  "makes classes of any band."));
    return NULL;
}

static NadirSignal convert(const NadirBuild *build, NadirSignal values)
{
    static const NadirOperation operation = {"codes"},
                                check = {"check-codes", .analyse = check_codes};
    int marks_misfits = TRUE;
    NadirNode node = {&operation, &values, 1, NADIR_SETTINGS(marks_misfits),
                      .encoding = NADIR_CLASSES};
    NadirSignal misfits = nadir_build_node(build, node);
    marks_misfits = FALSE;
    node.analysis =
        build->level == 0 ? nadir_build_node(build, (NadirNode){&check, &misfits, 1}).node : NULL;
    return nadir_build_node(build, node);
}

const NadirImage *nadir_build_codes(const NadirBuild *build, const NadirImage *image,
                                    GError **error)
{
    if (image->band_count != 1) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A class map has one band, but here are %d."), image->band_count);
        return NULL;
    }
    if (nadir_image_is_class_map(image))
        return image;
    NadirSignal codes = *image->signals;
    gboolean is_bytes =
        codes.node->encoding.type == NADIR_UINT8 && codes.transfer.kind == NADIR_TRANSFER_NONE;
    int count = is_bytes ? 256 : NADIR_NO_CLASS;
    NadirClass *classes = nadir_arena_alloc(build->arena, NadirClass, count);
    for (int i = 0; i < count; i++)
        classes[i] = (NadirClass){i, .rgb = nadir_colour_of_class(i)};
    NadirImage *map = nadir_image_copy(
        build->arena, nadir_class_map_new(build, image, image->bands->name,
                                          nadir_legend_keep(build->arena, classes, count),
                                          is_bytes ? codes : convert(build, codes)));
    if (is_bytes) {
        map->bands->has_nodata = image->bands->has_nodata;
        map->bands->nodata = image->bands->nodata;
    }
    return map;
}
