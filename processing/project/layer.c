#include "project/layer.h"

#include "pipeline/recipe.h"

static char *name_after(const NadirScene *scene)
{
    const char *date = scene->image != NULL ? scene->image->acquisition.date : NULL;
    gboolean is_product = scene->files->len > 1 && scene->recipe == NULL;
    return date != NULL && is_product ? g_strdup(date) : g_utf8_make_valid(scene->name, -1);
}

static NadirStep *start_step(const NadirModule *module)
{
    NadirStep *step = nadir_step_new(module);
    const NadirParameter *parameter;
    for (int i = 0; (parameter = nadir_module_parameter(module, i)) != NULL; i++)
        if (parameter->preset != NULL)
            nadir_step_set(step, parameter->name, parameter->preset, NULL);
    return step;
}

gboolean nadir_layer_value_is_fresh(const NadirStep *step, int index)
{
    const char *preset = nadir_module_parameter(step->module, index)->preset;
    return preset != NULL ? g_str_equal(step->values[index]->text, preset)
                          : nadir_step_is_default(step, index);
}

static void share_value(const NadirStep *from, int index, NadirStep *to)
{
    const NadirParameter *shared = nadir_module_parameter(from->module, index), *own;
    if (to == from || from->module->family == NULL ||
        g_strcmp0(to->module->family, from->module->family) != 0)
        return;
    for (int i = 0; (own = nadir_module_parameter(to->module, i)) != NULL; i++)
        if (own == shared || (own->choices != NULL && own->choices == shared->choices) ||
            (own->type == NADIR_PARAMETER_FILE && own->load == shared->load &&
             g_str_equal(own->name, shared->name)))
            nadir_step_set_value(to, i, from->values[index]);
}

void nadir_layer_share_value(NadirLayer *layer, const NadirStep *step, int index)
{
    for (guint i = 0; i < layer->steps->len; i++)
        share_value(step, index, layer->steps->pdata[i]);
    for (guint i = 0; i < layer->view_steps->len; i++)
        share_value(step, index, layer->view_steps->pdata[i]);
}

void nadir_layer_reset_step(NadirLayer *layer, NadirStep *step)
{
    g_autoptr(NadirStep) fresh = start_step(step->module);
    for (int i = 0; i < step->value_count; i++) {
        nadir_step_set_value(step, i, fresh->values[i]);
        nadir_layer_share_value(layer, step, i);
    }
}

NadirLayer *nadir_layer_new(NadirScene *const *scenes, guint count)
{
    NadirLayer *layer = g_atomic_rc_box_new(NadirLayer);
    *layer =
        (NadirLayer){.name = name_after(scenes[0]),
                     .is_visible = TRUE,
                     .opacity = 1,
                     .scenes = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref),
                     .steps = nadir_pipeline_new(),
                     .view_steps = nadir_pipeline_new()};
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(layer->scenes, nadir_scene_ref(scenes[i]));
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++)
        g_ptr_array_add(layer->view_steps,
                        start_step(nadir_module_find(nadir_views[view].module, NULL)));
    return layer;
}

static gpointer share_scene(gconstpointer scene, gpointer unused)
{
    return nadir_scene_ref((NadirScene *)scene);
}

NadirLayer *nadir_layer_copy(const NadirLayer *layer)
{
    NadirLayer *copy = g_atomic_rc_box_dup(sizeof *layer, (NadirLayer *)layer);
    copy->name = g_strdup(layer->name);
    copy->scenes = g_ptr_array_copy(layer->scenes, share_scene, NULL);
    copy->steps = nadir_pipeline_copy(layer->steps);
    copy->view_steps = nadir_pipeline_copy(layer->view_steps);
    return copy;
}

NadirLayer *nadir_layer_ref(NadirLayer *layer)
{
    return g_atomic_rc_box_acquire(layer);
}

static void clear_layer(gpointer data)
{
    NadirLayer *layer = data;
    g_free(layer->name);
    g_ptr_array_unref(layer->scenes);
    g_ptr_array_unref(layer->steps);
    g_ptr_array_unref(layer->view_steps);
}

void nadir_layer_unref(NadirLayer *layer)
{
    g_atomic_rc_box_release_full(layer, clear_layer);
}

static gboolean derives_bands(const NadirModule *module)
{
    return module->effect == NADIR_EFFECT_DERIVES || module->effect == NADIR_EFFECT_CLASSIFIES;
}

static const NadirStep *step_at(const NadirLayer *layer, guint position)
{
    return layer->steps->pdata[position];
}

int nadir_layer_find_derivation(const NadirLayer *layer)
{
    for (guint i = 0; i < layer->steps->len; i++)
        if (step_at(layer, i)->enabled && derives_bands(step_at(layer, i)->module))
            return (int)i;
    return -1;
}

int nadir_layer_find_end_of_spectra(const NadirLayer *layer)
{
    for (guint i = 0; i < layer->steps->len; i++)
        if (step_at(layer, i)->enabled && step_at(layer, i)->module->ends_spectra)
            return (int)i;
    return -1;
}

int nadir_layer_find_joining(const NadirLayer *layer)
{
    guint position;
    return layer->scenes->len > 1 &&
                   g_ptr_array_find(layer->steps, nadir_pipeline_find_joining(layer->steps),
                                    &position)
               ? (int)position
               : -1;
}

void nadir_layer_enable(NadirLayer *layer, NadirStep *step)
{
    for (guint i = 0; step->module->ends_spectra && i < layer->steps->len; i++) {
        NadirStep *other = layer->steps->pdata[i];
        other->enabled = other->enabled && !other->module->ends_spectra;
    }
    step->enabled = TRUE;
    if (derives_bands(step->module) && g_ptr_array_find(layer->steps, step, NULL))
        layer->view = NADIR_VIEW_BANDS;
}

void nadir_layer_set_steps(NadirLayer *layer, const GPtrArray *pipeline)
{
    g_ptr_array_unref(layer->steps);
    layer->steps = nadir_pipeline_copy(pipeline);
    layer->view = nadir_layer_find_derivation(layer) >= 0 ? NADIR_VIEW_BANDS : NADIR_VIEW_NATURAL;
}

void nadir_layer_take_steps(NadirLayer *layer, const NadirLayer *model)
{
    nadir_layer_set_steps(layer, model->steps);
    if (layer->scenes->len == 1 && nadir_layer_find_joining(model) >= 0)
        g_ptr_array_remove_index(layer->steps, nadir_layer_find_joining(model));
    g_ptr_array_unref(layer->view_steps);
    layer->view_steps = nadir_pipeline_copy(model->view_steps);
    layer->view = model->view;
}

static gboolean picks_own_bands(const NadirStep *select, const NadirScene *scene)
{
    const NadirValue *list = nadir_step_get(select, "bands");
    gboolean picks = list != NULL && (list->count == 1 || list->count == 3) && scene->image != NULL;
    for (int i = 0; picks && i < list->count; i++)
        picks = nadir_image_find_band(scene->image, list->words[i], NULL) >= 0 ||
                (nadir_image_find_side_band(scene->image, list->words[i]) == NULL &&
                 strpbrk(list->words[i], "@.") == NULL);
    return picks;
}

void nadir_layer_take_recipe(NadirLayer *layer, const GPtrArray *pipeline)
{
    nadir_layer_set_steps(layer, pipeline);
    const NadirStep *last = pipeline->len > 0 ? pipeline->pdata[pipeline->len - 1] : NULL;
    if (last == NULL || !last->enabled)
        return;

    NadirView view = nadir_view_of_module(last->module);
    if (view == NADIR_VIEW_BANDS && !(g_str_equal(last->module->name, nadir_views[view].module) &&
                                      picks_own_bands(last, nadir_layer_scene(layer))))
        return;
    gboolean is_natural = view == NADIR_VIEW_BANDS &&
                          g_str_equal(nadir_step_get(last, "bands")->text, "red,green,blue");
    layer->view = is_natural ? NADIR_VIEW_NATURAL : view;
    nadir_step_free(layer->view_steps->pdata[layer->view]);
    layer->view_steps->pdata[layer->view] =
        g_ptr_array_steal_index(layer->steps, pipeline->len - 1);
}

/* Corrections come first, then what is made of the bands, and last the measurements. */
static int rank_of(const NadirModule *module)
{
    return module->effect == NADIR_EFFECT_MEASURES ? 2 : derives_bands(module);
}

NadirStep *nadir_layer_add_step(NadirLayer *layer, const NadirModule *module)
{
    /* A step that is meant for the classes on screen needs their view as a step before it. */
    if (layer->view > NADIR_VIEW_BANDS &&
        (module->takes_classes || module->effect == NADIR_EFFECT_MEASURES)) {
        const NadirStep *view = layer->view_steps->pdata[layer->view];
        NadirStep *step = nadir_layer_add_step(layer, view->module);
        for (int i = 0; i < view->value_count; i++)
            nadir_step_set_value(step, i, view->values[i]);
    }
    /* A step that takes a series takes the place of another, after the index if there is one. */
    for (guint i = layer->steps->len; module->takes_series && i-- > 0;)
        if (step_at(layer, i)->module->takes_series)
            g_ptr_array_remove_index(layer->steps, i);
    guint position = 0;
    /* What still gives spectra, such as a transform, comes before their scores. */
    const int end = module->takes_classes || module->ends_spectra ||
                            nadir_module_find_parameter(module, "exclude", NULL) < 0
                        ? -1
                        : nadir_layer_find_end_of_spectra(layer);
    while (position < layer->steps->len && (int)position != end &&
           rank_of(step_at(layer, position)->module) <=
               rank_of(module) + (module->takes_series &&
                                  step_at(layer, position)->module->effect == NADIR_EFFECT_DERIVES))
        position++;
    NadirStep *step = start_step(module);
    const NadirStep *clouds = layer->view_steps->pdata[NADIR_VIEW_CLOUDS],
                    *targets = layer->view_steps->pdata[NADIR_VIEW_TARGETS];
    for (int i = 0; i < clouds->value_count; i++)
        share_value(clouds, i, step);
    for (int i = 0; i < targets->value_count; i++)
        if (!nadir_step_is_default(targets, i))
            share_value(targets, i, step);
    g_ptr_array_insert(layer->steps, (int)position, step);
    nadir_layer_enable(layer, step);
    return step;
}

NadirStep *nadir_layer_switch_on(NadirLayer *layer, const char *module)
{
    for (guint i = 0; i < layer->steps->len; i++) {
        NadirStep *step = layer->steps->pdata[i];
        if (g_str_equal(step->module->name, module)) {
            nadir_layer_enable(layer, step);
            return step;
        }
    }
    return nadir_layer_add_step(layer, nadir_module_find(module, NULL));
}

void nadir_layer_remove_step(NadirLayer *layer, int position)
{
    if (position == nadir_layer_find_joining(layer))
        g_ptr_array_set_size(layer->scenes, 1);
    g_ptr_array_remove_index(layer->steps, position);
}

static char *list_steps(const NadirLayer *layer)
{
    g_autoptr(GPtrArray) steps = nadir_pipeline_copy(layer->steps);
    for (NadirView view = NADIR_VIEW_TERRAIN; view < NADIR_VIEW_COUNT; view++)
        g_ptr_array_add(steps, nadir_step_copy(layer->view_steps->pdata[view]));
    return nadir_recipe_to_text(steps, FALSE);
}

gboolean nadir_layer_has_same_steps(const NadirLayer *a, const NadirLayer *b)
{
    if (a == b)
        return TRUE;
    g_autofree char *first = list_steps(a), *second = list_steps(b);
    return g_str_equal(first, second);
}
