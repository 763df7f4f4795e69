#include "ui/benchmark/trials.h"

#include "base/error.h"
#include "base/number.h"
#include "ui/controls/slider.h"
#include "ui/model/timeline.h"
#include "ui/panels/pipeline-panel.h"
#include "ui/presets/presets.h"

/* A control to work, with only its own step and calibration switched on. */
typedef struct {
    const char *name, *module, *parameter;
    NadirView view;
    double from, to;       /* positions on the slider, from 0 to 1 */
    const char *threshold; /* instead of the automatic one, which takes a pass over the scene */
    const char *clouds;    /* the terrain view's method, instead of the one it starts from */
} Trial;

static const Trial trials[] = {
    {"gain", "gain", "gain", NADIR_VIEW_NATURAL, 0.52, 0.66},
    {"offset", "gain", "offset", NADIR_VIEW_NATURAL, 0.52, 0.66},
    {"wavelet-threshold", "denoise", "threshold", NADIR_VIEW_NATURAL, 0.15, 0.8},
    {"correlation-threshold", "coregister", "threshold", NADIR_VIEW_NATURAL, 0.5, 0.85},
    {"wavelet-family", "denoise", "wavelet", NADIR_VIEW_TERRAIN, .clouds = "acca-2000"},
    {"wavelet-family-set-threshold", "denoise", "wavelet", NADIR_VIEW_TERRAIN, .threshold = "0.01",
     .clouds = "acca-2000"},
    {"wavelet-family-with-shadows", "denoise", "wavelet", NADIR_VIEW_TERRAIN, .threshold = "0.01"},
    {"shadow", "clouds", "shadow", NADIR_VIEW_CLOUDS, 0.3, 0.6},
    {"one-more-target", "targets", "count", NADIR_VIEW_TARGETS},
    {"stroke", "classify", NULL, NADIR_VIEW_BANDS},
};

enum {
    FIRST_STROKES = 20, /* of 250 pixels each */
    STROKES = FIRST_STROKES + NADIR_ZOOM_COUNT * NADIR_MAX_MOVES,
    PAINTED_CLASSES = 5,
    PAUSE_MILLISECONDS = 500,
};

typedef struct {
    NadirTimer *timer;
    const NadirWorkspace *workspace;
    int stroke_classes[STROKES];
    const Trial *trial;
    int position; /* of the trial's step */
} Runner;

/* The R2 low-discrepancy sequence spreads the strokes evenly. */
static NadirPosition place_stroke(const NadirGrid *grid, int number)
{
    return (NadirPosition){grid->width * (0.25 + 0.5 * fmod(number * 0.7549, 1)),
                           grid->height * (0.25 + 0.5 * fmod(number * 0.5698, 1))};
}

/* Each stroke gets its class from how bright the middle band is under it. */
static gboolean plan_strokes(Runner *self, GError **error)
{
    const NadirImage *image = nadir_trainer_bands(nadir_workspace_frame(self->workspace));
    g_auto(NadirRun) run = {.engine = nadir_document_engine(self->workspace->document)};
    NadirRunOfPixels pixels[STROKES];
    for (int i = 0; i < STROKES; i++)
        pixels[i] = (NadirRunOfPixels){.x = (int)place_stroke(&image->grid, i).x,
                                       .y = (int)place_stroke(&image->grid, i).y,
                                       .length = 1};
    g_autofree float *values =
        nadir_gather(&run, &image->signals[image->band_count / 2], 1, pixels, STROKES, error);
    for (int i = 0; values != NULL && i < STROKES; i++) {
        int darker = 0;
        for (int j = 0; j < STROKES; j++)
            darker += values[j] < values[i];
        self->stroke_classes[i] = darker * PAINTED_CLASSES / STROKES + 1;
    }
    return values != NULL;
}

static void paint(const Runner *self, int number)
{
    NadirTrainer *trainer = self->workspace->trainer;
    NadirPosition at =
        place_stroke(&nadir_trainer_bands(nadir_workspace_frame(self->workspace))->grid, number);
    nadir_trainer_begin_class(trainer);
    nadir_timer_begin_turn(self->timer);
    nadir_trainer_restyle(trainer, nadir_number_text(self->stroke_classes[number]).text, 0);
    nadir_timer_begin_turn(self->timer);
    nadir_trainer_stroke(trainer, (NadirPosition[]){{at.x - 5, at.y}, {at.x + 5, at.y}}, 2, 6.5,
                         FALSE);
}

/* Returns the step's position, or -1 if the scene cannot take it. */
static int prepare(const Runner *self)
{
    const Trial *trial = self->trial;
    NadirDocument *document = self->workspace->document;
    NadirLayer *layer = nadir_document_edit(document);
    g_autoptr(NadirLayer) fresh = nadir_preset_layer(nadir_layer_scene(layer));
    nadir_layer_take_steps(layer, fresh);
    layer->view = trial->view;
    if (!g_str_equal(trial->module, nadir_views[trial->view].module))
        nadir_layer_switch_on(layer, trial->module);
    if (trial->threshold != NULL)
        nadir_step_set(nadir_layer_switch_on(layer, trial->module), "threshold", trial->threshold,
                       NULL);
    if (trial->clouds != NULL) {
        nadir_step_set(layer->view_steps->pdata[trial->view], "clouds", trial->clouds, NULL);
        nadir_step_set(layer->view_steps->pdata[trial->view], "shadows", "ignore", NULL);
    }
    nadir_document_commit(document, layer, 0);
    /* GDAL loads while a hand moves to the canvas. */
    if (trial->parameter == NULL)
        nadir_timer_pause(self->timer, PAUSE_MILLISECONDS);
    for (int i = 0; trial->parameter == NULL && i < FIRST_STROKES; i++) {
        nadir_timer_begin_turn(self->timer);
        paint(self, i);
    }

    const NadirFrame *frame = nadir_document_frame(document);
    if (frame->view != trial->view && trial->view != NADIR_VIEW_NATURAL)
        return -1;
    for (int i = 0; i < frame->outcome_count; i++)
        if (frame->outcomes[i].stage >= 0 &&
            g_str_equal(frame->outcomes[i].step->module->name, trial->module))
            return i;
    return -1;
}

/* No two moves of a trial give the same value, so none is answered from the cache. */
static void move(const Runner *self, int number)
{
    const Trial *trial = self->trial;
    const NadirStep *step = nadir_workspace_frame(self->workspace)->outcomes[self->position].step;
    int index = nadir_module_find_parameter(step->module, trial->parameter, NULL);
    const NadirParameter *parameter = nadir_module_parameter(step->module, index);
    GtkWidget *slider = nadir_pipeline_panel_reveal_slider(
        nadir_window_pipeline_panel(self->timer->window), self->position, index);
    if (slider == NULL) {
        int choice = number + (number >= 3) + 1;
        g_autoptr(NadirValue) value =
            nadir_value_parse(parameter, parameter->choices[choice].word, NULL);
        nadir_document_set_value(self->workspace->document, self->position, index, value, 0);
    } else if (parameter->type == NADIR_PARAMETER_INTEGER) {
        nadir_slider_step(slider, 1);
    } else {
        double share = (double)number / (NADIR_ZOOM_COUNT * NADIR_MAX_MOVES);
        nadir_slider_drag_to(slider, trial->from + (trial->to - trial->from) * share);
    }
}

/* A scene has no more targets than bands. After the last, the count starts again from one, on
 * values that the cache has not seen. */
static gboolean restart_target_count(const Runner *self, int number, GError **error)
{
    NadirDocument *document = self->workspace->document;
    const NadirFrame *frame = nadir_document_frame(document);
    if (self->trial->view != NADIR_VIEW_TARGETS ||
        nadir_step_get(frame->outcomes[self->position].step, "count")->numbers[0] + 2 <
            frame->bands->output->band_count)
        return TRUE;
    NadirLayer *layer = nadir_document_edit(document);
    nadir_step_set(nadir_layer_switch_on(layer, "gain"), "offset",
                   nadir_number_text(number + 1).text, NULL);
    nadir_step_set(layer->view_steps->pdata[NADIR_VIEW_TARGETS], "count", "1", NULL);
    nadir_document_commit(document, layer, 0);
    return nadir_timer_wait(self->timer, NADIR_WAIT_FOR_ALL, error);
}

static gboolean time_moves(const Runner *self, NadirTrialZoom zoom, JsonObject *result,
                           GError **error)
{
    NadirTimer *timer = self->timer;
    if (!nadir_timer_zoom(timer, zoom, error))
        return FALSE;

    const gboolean paints = self->trial->parameter == NULL;
    NadirMoveTimes times[NADIR_MAX_MOVES] = {0};
    for (int i = 0; i < timer->moves; i++) {
        const int number = (int)zoom * NADIR_MAX_MOVES + i;
        if (!restart_target_count(self, number, error))
            return FALSE;
        nadir_timer_start(timer);
        if (paints)
            paint(self, FIRST_STROKES + number);
        else
            move(self, number);

        /* A painter does not wait for the whole scene, so only the last stroke's is timed. */
        const gboolean hurries = paints && zoom == NADIR_ZOOM_FIT && i + 1 < timer->moves;
        if (!nadir_timer_wait(timer, hurries ? NADIR_WAIT_FOR_PICTURE : NADIR_WAIT_FOR_ALL, error))
            return FALSE;
        times[i] = nadir_timer_read(timer);
        if (hurries)
            times[i].exact_ms = 0;
        else if (times[i].exact_ms == 0)
            return nadir_fail(error, NADIR_ERROR_SCENE, _("The slider for %s did not move."),
                              self->trial->name);
    }
    nadir_add_move_times(result, zoom, times, timer->moves);
    return TRUE;
}

gboolean nadir_time_trials(NadirTimer *timer, JsonObject *report, GError **error)
{
    JsonObject *sliders = json_object_new();
    json_object_set_object_member(report, "sliders", sliders);
    Runner runner = {.timer = timer, .workspace = timer->workspace};
    if (!plan_strokes(&runner, error))
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(trials); i++) {
        if (!nadir_trial_is_wanted(trials[i].name))
            continue;
        nadir_timer_begin_trial(timer);
        runner.trial = &trials[i];
        runner.position = prepare(&runner);
        if (runner.position < 0)
            continue;
        JsonObject *result = json_object_new();
        json_object_set_object_member(sliders, trials[i].name, result);
        for (NadirTrialZoom zoom = 0; zoom < NADIR_ZOOM_COUNT; zoom++)
            if (!time_moves(&runner, zoom, result, error))
                return FALSE;
        nadir_timer_end_trial(timer, result);
    }
    return TRUE;
}

static gboolean show_date(NadirTimer *timer, int number, NadirMoveTimes *times, GError **error)
{
    const int count = nadir_timeline_series(nadir_workspace_frame(timer->workspace))->count;
    nadir_timer_start(timer);
    nadir_timeline_show(timer->workspace->document, number % count, 1);
    if (!nadir_timer_wait(timer, NADIR_WAIT_FOR_PICTURE, error))
        return FALSE;
    *times = (NadirMoveTimes){.preview_ms = nadir_timer_read(timer).preview_ms};
    nadir_timer_pause(timer, PAUSE_MILLISECONDS);
    return TRUE;
}

gboolean nadir_time_scrubbing(NadirTimer *timer, JsonObject *report, GError **error)
{
    /* The move from the composite to the first date does not count. */
    NadirMoveTimes times[1 + NADIR_MAX_MOVES] = {0};
    nadir_timer_begin_trial(timer);
    for (int i = 0; i <= timer->moves; i++)
        if (!show_date(timer, i, &times[i], error))
            return FALSE;

    JsonObject *scrub = json_object_new();
    nadir_add_move_times(scrub, NADIR_ZOOM_FIT, times + 1, timer->moves);
    nadir_timer_end_trial(timer, scrub);
    JsonObject *sliders = json_object_new();
    json_object_set_object_member(sliders, "scrub", scrub);
    json_object_set_object_member(report, "sliders", sliders);
    return TRUE;
}
