#include "methods/spectra/strongest.h"

#include "display/colour-map.h"
#include "pipeline/class-report.h"

const NadirLegend *nadir_materials_legend(NadirArena *arena, const char *background,
                                          const char *const *names, int count)
{
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, count + 1);
    classes[0] = (NadirClass){0, background, nadir_colour_of_class(0), TRUE};
    for (int i = 0; i < count; i++)
        classes[i + 1] = (NadirClass){i + 1, names[i], nadir_material_colour(i)};
    return nadir_legend_keep(arena, classes + (background == NULL), count + (background != NULL));
}

const NadirImage *nadir_build_strongest(const NadirBuild *build, const NadirImage *scores,
                                        int count, NadirRanking ranking, GError **error)
{
    static const NadirOperation operation = {"strongest"};
    if (count >= NADIR_NO_CLASS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A class map takes at most %d spectra. Choose some with --only."),
                    NADIR_NO_CLASS - 1);
        return NULL;
    }
    g_autofree const char **names = g_new(const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = scores->bands[i].name;
    return nadir_class_map_new(
        build, scores, build->step->module->name,
        nadir_materials_legend(build->arena, isinf(ranking.least) ? NULL : N_("unclassified"),
                               names, count),
        nadir_build_node(build, (NadirNode){&operation, scores->signals, count,
                                            NADIR_SETTINGS(ranking), .encoding = NADIR_CLASSES}));
}
