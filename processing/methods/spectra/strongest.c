#include "methods/spectra/strongest.h"

#include "display/colour-map.h"
#include "pipeline/class-report.h"

const NadirLegend *nadir_materials_legend(NadirArena *arena, const char *background,
                                          const char *const *names, int count)
{
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, count + 1);
    classes[0] = (NadirClass){
        .code = 0, .name = background, .rgb = nadir_colour_of_class(0), .is_background = TRUE};
    for (int i = 0; i < count; i++)
        classes[i + 1] =
            (NadirClass){.code = i + 1, .name = names[i], .rgb = nadir_material_colour(i)};
    if (background == NULL)
        return nadir_legend_keep(arena, classes + 1, count);
    return nadir_legend_keep(arena, classes, count + 1);
}

const NadirImage *nadir_build_strongest(const NadirBuild *build, const NadirImage *scores,
                                        int count, NadirScoreRanking ranking, GError **error)
{
    static const NadirOperation operation = {.name = "strongest"};
    if (count >= NADIR_NO_CLASS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A class map takes at most %d spectra. Choose some with --only."),
                    NADIR_NO_CLASS - 1);
        return NULL;
    }
    g_autofree const char **names = g_new(const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = scores->bands[i].name;
    const char *background = isinf(ranking.min_score) ? NULL : N_("unclassified");
    const NadirLegend *legend = nadir_materials_legend(build->arena, background, names, count);
    NadirNode node = {.operation = &operation,
                      .inputs = scores->signals,
                      .input_count = count,
                      NADIR_SETTINGS(ranking),
                      .encoding = NADIR_CLASSES};
    return nadir_class_map_new(build, scores, build->step->module->name, legend,
                               nadir_build_node(build, node));
}
