#include "ui/benchmark/modules.h"

#include "base/error.h"
#include "base/number.h"
#include "ui/controls/slider.h"
#include "ui/panels/pipeline-panel.h"

/* So much more gain changes every key of the cache, and next to nothing of the picture. */
static const double restart_gain = 1e-4;

/* An example as the steps of the layer, and the slider of its last step. */
typedef struct {
    NadirTimer *timer;
    const NadirLayer *opened; /* with all the scenes */
    const NadirModule *module;
    const char *steps;
    GPtrArray *pipeline;
    int position, parameter;
    int direction; /* towards the farther end of the slider */
    int restarts;
} Example;

static const NadirFrame *frame_of(const Example *example)
{
    return nadir_workspace_frame(example->timer->workspace);
}

static gboolean has_slider(const NadirParameter *parameter)
{
    return parameter->slider.maximum > parameter->slider.minimum;
}

static gboolean module_has_slider(const NadirModule *module)
{
    for (int i = 0; nadir_module_parameter(module, i) != NULL; i++)
        if (has_slider(nadir_module_parameter(module, i)))
            return TRUE;
    return FALSE;
}

static GtkWidget *reveal_slider(const Example *example)
{
    return nadir_pipeline_panel_reveal_slider(nadir_window_pipeline_panel(example->timer->window),
                                              example->position, example->parameter);
}

/* Opens the steps as a recipe, and waits for their picture. Only a series takes more than two
 * scenes. */
static gboolean show_example(Example *example, GError **error)
{
    NadirDocument *document = example->timer->workspace->document;
    NadirLayer *layer = nadir_layer_copy(example->opened);
    if (!example->module->takes_series && layer->scenes->len > 2)
        g_ptr_array_set_size(layer->scenes, 2);
    nadir_layer_take_recipe(layer, example->pipeline);
    example->position = (int)example->pipeline->len - 1;
    if (example->restarts > 0) {
        NadirStep *gain = nadir_step_new(nadir_module_find("gain", NULL));
        nadir_step_set(gain, "gain", nadir_number_text(1 + example->restarts * restart_gain).text,
                       NULL);
        g_ptr_array_insert(layer->steps, 0, gain);
        example->position++;
    }
    nadir_timer_begin_turn(example->timer);
    nadir_document_commit(document, layer, 0);
    return nadir_frame_check(frame_of(example), error) &&
           nadir_frame_check_view(frame_of(example), error) &&
           nadir_timer_wait(example->timer, NADIR_WAIT_FOR_ALL, error);
}

/* The first that has an effect with the example's choices. */
static gboolean choose_slider(Example *example, GError **error)
{
    const NadirStep *step = frame_of(example)->outcomes[example->position].step;
    const NadirStage *stage = nadir_frame_stage(frame_of(example), example->position);
    for (example->parameter = 0; example->parameter < step->value_count; example->parameter++) {
        const NadirParameter *parameter = nadir_module_parameter(step->module, example->parameter);
        if (!has_slider(parameter) || !nadir_stage_uses(stage, step, parameter))
            continue;
        nadir_timer_begin_turn(example->timer);
        GtkWidget *slider = reveal_slider(example);
        if (slider != NULL) {
            example->direction = nadir_slider_position(slider) > 0.5 ? -1 : 1;
            return TRUE;
        }
    }
    return nadir_fail(error, NADIR_ERROR_USAGE, _("No slider has an effect on the example."));
}

/* Starts the clock and moves the slider by one step. FALSE if it has come to its end, or to a value
 * that the scene cannot take. */
static gboolean move(const Example *example)
{
    GtkWidget *slider = reveal_slider(example);
    if (slider == NULL)
        return FALSE;
    g_autoptr(NadirProject) before = nadir_project_ref(frame_of(example)->project);
    nadir_timer_start(example->timer);
    nadir_slider_step(slider, example->direction);
    return frame_of(example)->project != before && nadir_frame_check(frame_of(example), NULL);
}

/* At the slider's end the example starts again, on values that the cache has not seen. */
static gboolean time_move(Example *example, NadirMoveTimes *times, GError **error)
{
    if (!move(example)) {
        example->restarts++;
        if (!show_example(example, error))
            return FALSE;
        if (!move(example))
            return nadir_fail(error, NADIR_ERROR_SCENE, _("The slider for %s did not move."),
                              example->steps);
    }
    if (!nadir_timer_wait(example->timer, NADIR_WAIT_FOR_ALL, error))
        return FALSE;
    *times = nadir_timer_read(example->timer);
    return TRUE;
}

static gboolean time_moves(Example *example, NadirTrialZoom zoom, JsonObject *result,
                           GError **error)
{
    if (!nadir_timer_zoom(example->timer, zoom, error))
        return FALSE;
    NadirMoveTimes times[NADIR_MAX_MOVES] = {0};
    for (int i = 0; i < example->timer->moves; i++)
        if (!time_move(example, &times[i], error))
            return FALSE;
    nadir_add_move_times(result, zoom, times, example->timer->moves);
    return TRUE;
}

static JsonObject *time_example(Example example, const char *flags, GError **error)
{
    const NadirModule *module = example.module;
    g_autoptr(GString) steps = g_string_new(NULL);
    if (module->example_input != NULL)
        g_string_append_printf(steps, "%s ! ", module->example_input);
    g_string_append_printf(steps, "%s %s", module->name, flags);
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new_from_text(steps->str, error);
    if (pipeline == NULL)
        return NULL;

    example.steps = steps->str;
    example.pipeline = pipeline;
    nadir_timer_begin_trial(example.timer);
    if (!show_example(&example, error) || !choose_slider(&example, error))
        return NULL;
    g_autoptr(JsonObject) result = json_object_new();
    json_object_set_string_member(result, "steps", steps->str);
    json_object_set_string_member(result, "parameter",
                                  nadir_module_parameter(module, example.parameter)->name);
    for (NadirTrialZoom zoom = 0; zoom < NADIR_ZOOM_COUNT; zoom++)
        if (!time_moves(&example, zoom, result, error))
            return NULL;
    nadir_timer_end_trial(example.timer, result);
    return g_steal_pointer(&result);
}

/* With the first example that works. The error is that of the first that does not. */
static JsonObject *time_module(Example example, GError **error)
{
    g_autoptr(GError) first_error = NULL;
    for (const char *const *flags = example.module->examples; *flags != NULL; flags++) {
        JsonObject *result =
            time_example(example, *flags, first_error == NULL ? &first_error : NULL);
        if (result != NULL)
            return result;
    }
    g_propagate_error(error, g_steal_pointer(&first_error));
    return NULL;
}

gboolean nadir_time_modules(NadirTimer *timer, JsonObject *report, GError **error)
{
    JsonObject *timed = json_object_new();
    JsonObject *skipped = json_object_new();
    json_object_set_object_member(report, "modules", timed);
    json_object_set_object_member(report, "skipped", skipped);
    g_autoptr(NadirLayer) opened = nadir_document_edit(timer->workspace->document);
    const gboolean has_several_scenes = nadir_layer_find_joining(opened) >= 0;
    for (int i = 0; nadir_modules[i] != NULL; i++) {
        const NadirModule *module = nadir_modules[i];
        if (!module_has_slider(module) || !nadir_trial_is_wanted(module->name) ||
            module->takes_scenes != has_several_scenes)
            continue;
        g_autoptr(GError) reason = NULL;
        JsonObject *result =
            time_module((Example){.timer = timer, .opened = opened, .module = module}, &reason);
        if (result != NULL)
            json_object_set_object_member(timed, module->name, result);
        else if (gtk_widget_get_visible(GTK_WIDGET(timer->window)))
            json_object_set_string_member(skipped, module->name, reason->message);
        else
            return nadir_fail(error, NADIR_ERROR_SCENE, "%s", reason->message);
    }
    return TRUE;
}
