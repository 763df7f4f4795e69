#include "project/layer.h"

#include "pipeline/recipe.h"
#include "source/products/stack-scenes.h"

static char *default_name(const NadirScene *scene)
{
    const char *date = scene->image != NULL ? scene->image->acquisition.date : NULL;
    gboolean is_product = scene->files->len > 1 && scene->recipe == NULL;
    return date != NULL && is_product ? g_strdup(date) : g_utf8_make_valid(scene->name, -1);
}

/* Whether parameters of two modules of one family mean the same. */
static gboolean is_same_parameter(const NadirParameter *a, const NadirParameter *b)
{
    if (a == b)
        return TRUE;
    if (a->choices != NULL && a->choices == b->choices)
        return TRUE;
    return a->type == NADIR_PARAMETER_FILE && a->load == b->load && g_str_equal(a->name, b->name);
}

static void share_value(const NadirStep *from, int index, NadirStep *to)
{
    if (to == from || from->module->family == NULL ||
        g_strcmp0(to->module->family, from->module->family) != 0)
        return;
    const NadirParameter *shared = nadir_module_parameter(from->module, index);
    for (int i = 0; i < to->value_count; i++)
        if (is_same_parameter(nadir_module_parameter(to->module, i), shared))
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
    guint view;
    g_autoptr(NadirStep) defaults = g_ptr_array_find(layer->view_steps, step, &view)
                                        ? nadir_view_step_new(view)
                                        : nadir_step_new(step->module);
    for (int i = 0; i < step->value_count; i++) {
        nadir_step_set_value(step, i, defaults->values[i]);
        nadir_layer_share_value(layer, step, i);
    }
}

NadirLayer *nadir_layer_new(NadirScene *const *scenes, guint count)
{
    NadirLayer *layer = g_atomic_rc_box_new(NadirLayer);
    *layer =
        (NadirLayer){.name = default_name(scenes[0]),
                     .is_visible = TRUE,
                     .opacity = 1,
                     .scenes = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref),
                     .steps = nadir_pipeline_new(),
                     .view_steps = nadir_pipeline_new()};
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(layer->scenes, nadir_scene_ref(scenes[i]));
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++)
        g_ptr_array_add(layer->view_steps, nadir_view_step_new(view));
    return layer;
}

static gpointer ref_scene(gconstpointer scene, gpointer unused)
{
    return nadir_scene_ref((NadirScene *)scene);
}

NadirLayer *nadir_layer_copy(const NadirLayer *layer)
{
    NadirLayer *copy = g_atomic_rc_box_dup(sizeof *layer, (NadirLayer *)layer);
    copy->name = g_strdup(layer->name);
    copy->scenes = g_ptr_array_copy(layer->scenes, ref_scene, NULL);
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

int nadir_layer_find_spectral_scoring(const NadirLayer *layer)
{
    for (guint i = 0; i < layer->steps->len; i++)
        if (step_at(layer, i)->enabled && step_at(layer, i)->module->scores_spectra)
            return (int)i;
    return -1;
}

/* The dates of a stack count as scenes, if they have several bands. */
static gboolean has_several_scenes(const NadirLayer *layer)
{
    return layer->scenes->len > 1 || nadir_scene_is_multiband_series(layer->scenes->pdata[0]);
}

int nadir_layer_find_joining(const NadirLayer *layer)
{
    guint position;
    if (g_ptr_array_find(layer->steps, nadir_pipeline_find_joining(layer->steps), &position) &&
        has_several_scenes(layer))
        return (int)position;
    return -1;
}

/* Only one of two such steps can be on. */
static gboolean are_alternatives(const NadirModule *a, const NadirModule *b)
{
    return (a->scores_spectra && b->scores_spectra) || (a->takes_series && b->takes_series);
}

void nadir_layer_enable(NadirLayer *layer, NadirStep *step)
{
    for (guint i = 0; i < layer->steps->len; i++) {
        NadirStep *other = layer->steps->pdata[i];
        if (are_alternatives(step->module, other->module))
            other->enabled = FALSE;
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

void nadir_layer_take_steps(NadirLayer *layer, const NadirLayer *source)
{
    nadir_layer_set_steps(layer, source->steps);
    if (nadir_layer_find_joining(source) >= 0 && !has_several_scenes(layer)) {
        g_ptr_array_remove_index(layer->steps, nadir_layer_find_joining(source));
        for (guint i = layer->steps->len; i-- > 0;)
            if (step_at(layer, i)->module->takes_series)
                g_ptr_array_remove_index(layer->steps, i);
    }
    g_ptr_array_unref(layer->view_steps);
    layer->view_steps = nadir_pipeline_copy(source->view_steps);
    layer->view = source->view;
}

static void make_last_step_the_view(NadirLayer *layer, NadirView view)
{
    NadirStep *step = g_ptr_array_steal_index(layer->steps, layer->steps->len - 1);
    step->enabled = TRUE;
    nadir_step_free(layer->view_steps->pdata[view]);
    layer->view_steps->pdata[view] = step;
    layer->view = view;
}

/* The view shows what `select` has picked, in that order. */
static void show_selection(NadirLayer *layer, const NadirStep *select)
{
    const NadirValue *bands = nadir_step_get(select, "bands");
    if (bands == NULL || bands->count != 3 || g_str_equal(bands->text, "red,green,blue"))
        return;
    nadir_step_set(layer->view_steps->pdata[NADIR_VIEW_BANDS], "bands", "1,2,3", NULL);
    layer->view = NADIR_VIEW_BANDS;
}

void nadir_layer_take_recipe(NadirLayer *layer, const GPtrArray *pipeline)
{
    nadir_layer_set_steps(layer, pipeline);
    if (pipeline->len == 0)
        return;
    const NadirStep *last = pipeline->pdata[pipeline->len - 1];
    NadirView view = nadir_view_of_module(last->module);
    gboolean selects = g_str_equal(last->module->name, nadir_views[NADIR_VIEW_BANDS].module);
    if (selects && last->enabled)
        show_selection(layer, last);
    else if (selects || (view != NADIR_VIEW_BANDS && last->enabled))
        make_last_step_the_view(layer, view);
}

void nadir_layer_append_shown_bands(const NadirLayer *layer, GPtrArray *pipeline)
{
    const NadirStep *select = layer->view_steps->pdata[NADIR_VIEW_BANDS];
    gboolean is_usual =
        nadir_step_get(select, "bands") == NULL && nadir_layer_find_derivation(layer) >= 0;
    if (layer->view != NADIR_VIEW_BANDS || is_usual)
        return;
    NadirStep *step = nadir_step_copy(select);
    step->enabled = FALSE;
    g_ptr_array_add(pipeline, step);
}

/* Corrections come first, then what is made of the bands, and last the measurements. */
static int order_of(const NadirModule *module)
{
    if (module->effect == NADIR_EFFECT_MEASURES)
        return 2;
    return derives_bands(module) ? 1 : 0;
}

/* The position of the last step that joins a series, on or off, or -1. */
static int find_series_position(const NadirLayer *layer)
{
    for (int i = (int)layer->steps->len - 1; i >= 0; i--)
        if (step_at(layer, i)->module->takes_series)
            return i;
    return -1;
}

static NadirStep *find_series_step(const NadirLayer *layer)
{
    int position = find_series_position(layer);
    return position >= 0 ? layer->steps->pdata[position] : NULL;
}

/* The position of the first step that joins the scenes, on or off, or else the end. */
static guint find_end_of_dates(const NadirLayer *layer)
{
    if (!has_several_scenes(layer))
        return layer->steps->len;
    for (guint i = 0; i < layer->steps->len; i++)
        if (step_at(layer, i)->module->effect == NADIR_EFFECT_JOINS)
            return i;
    return layer->steps->len;
}

static gboolean runs_for_each_date(const NadirModule *module)
{
    return !module->follows_join && !module->takes_classes && !module->takes_scenes &&
           (module->effect == NADIR_EFFECT_CORRECTS || module->effect == NADIR_EFFECT_DERIVES);
}

static guint choose_position(const NadirLayer *layer, const NadirModule *module)
{
    const int series_position = find_series_position(layer);
    if (module->takes_series && series_position >= 0)
        return (guint)series_position + 1;

    guint end = layer->steps->len;
    const guint end_of_dates = find_end_of_dates(layer);
    guint position = 0;
    if (runs_for_each_date(module))
        end = end_of_dates;
    else if (end_of_dates < end)
        position = end_of_dates;

    /* What still gives spectra, such as a transform, comes before their scores. */
    gboolean gives_spectra = !module->takes_classes && !module->scores_spectra &&
                             nadir_module_find_parameter(module, "exclude", NULL) >= 0;
    if (gives_spectra && nadir_layer_find_spectral_scoring(layer) >= 0)
        end = MIN(end, (guint)nadir_layer_find_spectral_scoring(layer));
    for (; position < end; position++) {
        const NadirModule *other = step_at(layer, position)->module;
        gboolean feeds_series = module->takes_series && runs_for_each_date(other);
        if (order_of(other) > order_of(module) && !feeds_series)
            break;
    }
    return position;
}

static void take_family_values(NadirStep *step, const NadirStep *relative)
{
    for (int i = 0; relative != NULL && i < relative->value_count; i++)
        if (!nadir_step_is_default(relative, i))
            share_value(relative, i, step);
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
    NadirStep *step = nadir_step_new(module);
    take_family_values(step, layer->view_steps->pdata[NADIR_VIEW_CLOUDS]);
    take_family_values(step, layer->view_steps->pdata[NADIR_VIEW_TARGETS]);
    take_family_values(step, find_series_step(layer));
    g_ptr_array_insert(layer->steps, (int)choose_position(layer, module), step);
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
    gboolean joined = position == nadir_layer_find_joining(layer);
    g_ptr_array_remove_index(layer->steps, position);
    NadirStep *alternative = find_series_step(layer);
    if (joined && alternative != NULL)
        alternative->enabled = TRUE;
    else if (joined)
        g_ptr_array_set_size(layer->scenes, 1);
}

void nadir_layer_keep_first_scene(NadirLayer *layer)
{
    while (layer->scenes->len > 1 && nadir_layer_find_joining(layer) >= 0)
        nadir_layer_remove_step(layer, nadir_layer_find_joining(layer));
    g_ptr_array_set_size(layer->scenes, 1);
}

static char *serialise_steps(const NadirLayer *layer)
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
    g_autofree char *first = serialise_steps(a);
    g_autofree char *second = serialise_steps(b);
    return g_str_equal(first, second);
}
