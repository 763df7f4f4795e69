#include "ui/model/setup.h"

#include "pipeline/plan.h"
#include "pipeline/recipe.h"

static NadirStep *append_step(GPtrArray *steps, const char *module, gboolean enabled)
{
    NadirStep *step = nadir_step_new(nadir_module_find(module, NULL));
    step->enabled = enabled;
    g_ptr_array_add(steps, step);
    return step;
}

static gboolean needs_calibration(NadirScene *scene)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GPtrArray) steps = nadir_pipeline_new_from_text("calibrate", NULL);
    NadirPlan *plan = nadir_plan_new(arena, &scene, 1);
    return nadir_plan_add_steps(plan, steps, NULL) &&
           nadir_image_key(plan->output) != nadir_image_key(scene->image);
}

static gboolean derives_bands(const NadirModule *module)
{
    static const char *const names[] = {"index", "math", "unmix", "detect", "pca", NULL};
    return g_strv_contains(names, module->name);
}

int nadir_setup_find_derivation(const NadirSetup *setup)
{
    for (guint i = 0; i < setup->steps->len; i++) {
        const NadirStep *step = setup->steps->pdata[i];
        if (step->enabled && derives_bands(step->module))
            return (int)i;
    }
    return -1;
}

void nadir_setup_enable(NadirSetup *setup, NadirStep *step)
{
    step->enabled = TRUE;
    if (derives_bands(step->module))
        setup->view = NADIR_VIEW_BANDS;
}

NadirSetup *nadir_setup_new(NadirScene *scene)
{
    NadirSetup *setup = g_new(NadirSetup, 1);
    *setup = (NadirSetup){g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref),
                          nadir_pipeline_new(), NADIR_VIEW_NATURAL, nadir_pipeline_new()};
    g_ptr_array_add(setup->scenes, nadir_scene_ref(scene));
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++)
        append_step(setup->view_steps, nadir_views[view].module, TRUE);

    static const char *const landsat_steps[] = {"gain", "coregister", "deconvolve", "denoise"};
    guint count = g_str_equal(scene->format, "landsat") ? G_N_ELEMENTS(landsat_steps) : 1;
    for (guint i = 0; i < count; i++)
        append_step(setup->steps, landsat_steps[i], FALSE);
    if (needs_calibration(scene))
        append_step(setup->steps, "calibrate", TRUE);
    return setup;
}

static gpointer share_scene(gconstpointer scene, gpointer unused)
{
    return nadir_scene_ref((NadirScene *)scene);
}

NadirSetup *nadir_setup_copy(const NadirSetup *setup)
{
    NadirSetup *copy = g_new(NadirSetup, 1);
    *copy = (NadirSetup){g_ptr_array_copy(setup->scenes, share_scene, NULL),
                         nadir_pipeline_copy(setup->steps), setup->view,
                         nadir_pipeline_copy(setup->view_steps)};
    return copy;
}

void nadir_setup_free(NadirSetup *setup)
{
    g_ptr_array_unref(setup->scenes);
    g_ptr_array_unref(setup->steps);
    g_ptr_array_unref(setup->view_steps);
    g_free(setup);
}

static int find_joining(const NadirSetup *setup)
{
    guint position;
    return g_ptr_array_find(setup->steps, nadir_pipeline_find_joining(setup->steps), &position)
               ? (int)position
               : -1;
}

void nadir_setup_part_scenes(NadirSetup *setup)
{
    if (setup->scenes->len > 1 && find_joining(setup) >= 0)
        nadir_setup_remove_step(setup, find_joining(setup));
    g_ptr_array_set_size(setup->scenes, 1);
}

static gboolean picks_own_bands(const NadirStep *select, const NadirScene *scene)
{
    const NadirValue *list = nadir_step_get(select, "bands");
    gboolean picks = list != NULL && (list->count == 1 || list->count == 3);
    for (int i = 0; picks && i < list->count; i++)
        picks = nadir_image_find_layer(scene->image, list->words[i]) == NULL;
    return picks;
}

void nadir_setup_take_recipe(NadirSetup *setup, const GPtrArray *pipeline)
{
    g_ptr_array_unref(setup->steps);
    setup->steps = nadir_pipeline_copy(pipeline);
    setup->view = nadir_setup_find_derivation(setup) >= 0 ? NADIR_VIEW_BANDS : NADIR_VIEW_NATURAL;
    const NadirStep *last = pipeline->len > 0 ? pipeline->pdata[pipeline->len - 1] : NULL;
    if (last == NULL || !last->enabled)
        return;

    NadirView view = nadir_view_of_module(last->module);
    if (view == NADIR_VIEW_BANDS && !(g_str_equal(last->module->name, "select") &&
                                      picks_own_bands(last, setup->scenes->pdata[0])))
        return;
    gboolean is_natural = view == NADIR_VIEW_BANDS &&
                          g_str_equal(nadir_step_get(last, "bands")->text, "red,green,blue");
    setup->view = is_natural ? NADIR_VIEW_NATURAL : view;
    nadir_step_free(setup->view_steps->pdata[setup->view]);
    setup->view_steps->pdata[setup->view] =
        g_ptr_array_steal_index(setup->steps, pipeline->len - 1);
}

NadirStep *nadir_setup_add_step(NadirSetup *setup, const NadirModule *module)
{
    guint position = 0;
    while (position < setup->steps->len &&
           (derives_bands(module) ||
            !derives_bands(((const NadirStep *)setup->steps->pdata[position])->module)))
        position++;
    NadirStep *step = nadir_step_new(module);
    g_ptr_array_insert(setup->steps, (int)position, step);
    nadir_setup_enable(setup, step);
    return step;
}

NadirStep *nadir_setup_switch_on(NadirSetup *setup, const char *module)
{
    for (guint i = 0; i < setup->steps->len; i++) {
        NadirStep *step = setup->steps->pdata[i];
        if (g_str_equal(step->module->name, module)) {
            nadir_setup_enable(setup, step);
            return step;
        }
    }
    return nadir_setup_add_step(setup, nadir_module_find(module, NULL));
}

void nadir_setup_remove_step(NadirSetup *setup, int position)
{
    if (position == find_joining(setup))
        g_ptr_array_set_size(setup->scenes, 1);
    g_ptr_array_remove_index(setup->steps, position);
}

void nadir_setup_join_scene(NadirSetup *setup, NadirScene *scene, const char *module)
{
    int joining = setup->scenes->len > 1 ? find_joining(setup) : -1;
    gboolean grows =
        joining >= 0 && g_str_equal(module, "mosaic") &&
        g_str_equal(((const NadirStep *)setup->steps->pdata[joining])->module->name, module);
    if (!grows) {
        nadir_setup_part_scenes(setup);
        nadir_setup_add_step(setup, nadir_module_find(module, NULL));
    }
    g_ptr_array_add(setup->scenes, nadir_scene_ref(scene));
}

char *nadir_setup_fingerprint(const NadirSetup *setup)
{
    g_autoptr(GPtrArray) steps = nadir_pipeline_copy(setup->steps);
    for (NadirView view = NADIR_VIEW_TERRAIN; view < NADIR_VIEW_COUNT; view++)
        g_ptr_array_add(steps, nadir_step_copy(setup->view_steps->pdata[view]));
    return nadir_recipe_to_text(steps, FALSE);
}
