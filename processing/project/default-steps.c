#include "project/default-steps.h"

#include "pipeline/plan.h"
#include "source/products/stack-scenes.h"

NadirStep *nadir_layer_append_step(NadirLayer *layer, const char *module, gboolean enabled)
{
    NadirStep *step = nadir_step_new(nadir_module_find(module, NULL));
    step->enabled = enabled;
    g_ptr_array_add(layer->steps, step);
    return step;
}

gboolean nadir_scene_needs_calibration(NadirScene *scene)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GPtrArray) steps = nadir_pipeline_new_from_text("calibrate", NULL);
    NadirPlan *plan = nadir_plan_new(arena, &scene, 1);
    return nadir_plan_add_steps(plan, steps, NULL) &&
           nadir_image_key(plan->output) != nadir_image_key(scene->image);
}

gboolean nadir_scene_can_take(NadirScene *scene, const char *text)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GPtrArray) steps = nadir_pipeline_new_from_text(text, NULL);
    return scene->image != NULL &&
           nadir_plan_add_steps(nadir_plan_new(arena, &scene, 1), steps, NULL);
}

NadirLayer *nadir_preset_layer(NadirScene *scene)
{
    static const char *const landsat_steps[] = {"gain", "coregister", "deconvolve", "denoise"};
    NadirLayer *layer = nadir_layer_new(&scene, 1);
    if (scene->reference != NULL)
        return layer;
    /* Other scenes get only the first of those steps. */
    guint count = g_str_equal(scene->format, "landsat") ? G_N_ELEMENTS(landsat_steps) : 1;
    for (guint i = 0; i < count; i++)
        nadir_layer_append_step(layer, landsat_steps[i], FALSE);
    if (nadir_scene_can_take(scene, "pansharpen"))
        nadir_layer_append_step(layer, "pansharpen", FALSE);
    if (nadir_scene_needs_calibration(scene))
        nadir_layer_append_step(layer, "calibrate", TRUE);
    if (nadir_scene_is_multiband_series(scene) && nadir_scene_can_take(scene, "composite"))
        nadir_layer_append_step(layer, "composite", TRUE);
    return layer;
}

NadirStep *nadir_preset_statistics(const char *set, const char *label)
{
    g_autofree char *reference = g_strconcat("@", set, NULL);
    NadirStep *step = nadir_step_new(nadir_module_find("zonal", NULL));
    nadir_step_set(step, "zones", reference, NULL);
    nadir_step_set(step, "label", label, NULL);
    return step;
}
