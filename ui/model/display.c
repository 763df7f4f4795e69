#include "ui/model/display.h"

#include "project/draft.h"
#include "source/remote/transfer.h"
#include "ui/model/background-task.h"
#include "ui/model/stretch-sampling.h"

enum {
    SETTLING_MILLISECONDS = 200
};

struct _NadirDisplay {
    GObject parent;
    NadirDocument *document;
    NadirDisplayOptions options;
    NadirView view; /* whose class is isolated */
    NadirRect visible;
    gboolean is_restored; /* for the project that is about to be opened */

    GHashTable *looks;          /* look key → NadirLook */
    GHashTable *restored_looks; /* a layer's id → the look that it gets when it is next measured */
    GArray *colourings;

    /* The look of a draft only makes a paint, until the imagery has its own. */
    guint64 draft_key;     /* the look key whose draft was last sampled */
    NadirLook *draft_look; /* NULL if that failed, or is not worth showing */
    gint64 received_before_draft;

    NadirBackgroundTask *task;
    guint settling_timeout;
    gboolean must_restretch;
};

G_DEFINE_FINAL_TYPE(NadirDisplay, nadir_display, G_TYPE_OBJECT)

static void finalize(GObject *object)
{
    NadirDisplay *self = NADIR_DISPLAY(object);
    g_clear_handle_id(&self->settling_timeout, g_source_remove);
    g_hash_table_unref(self->looks);
    g_hash_table_unref(self->restored_looks);
    g_array_unref(self->colourings);
    g_free(self->draft_look);
    G_OBJECT_CLASS(nadir_display_parent_class)->finalize(object);
}

static void nadir_display_class_init(NadirDisplayClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void clear_colouring(gpointer data)
{
    NadirColouring *colouring = data;
    for (NadirRenderPass render_pass = 0; render_pass < NADIR_RENDER_PASS_COUNT; render_pass++)
        g_clear_pointer(&colouring->paints[render_pass], g_atomic_rc_box_release);
    g_free(colouring->error);
}

static GArray *new_colourings(void)
{
    GArray *colourings = g_array_new(FALSE, FALSE, sizeof(NadirColouring));
    g_array_set_clear_func(colourings, clear_colouring);
    return colourings;
}

static void nadir_display_init(NadirDisplay *self)
{
    self->looks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    self->restored_looks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->colourings = new_colourings();
    self->options = nadir_display_options_new();
}

static NadirColouring *find_colouring(const GArray *colourings, guint layer)
{
    for (guint i = 0; i < colourings->len; i++)
        if (g_array_index(colourings, NadirColouring, i).layer == layer)
            return &g_array_index(colourings, NadirColouring, i);
    return NULL;
}

static const NadirColouring *selected_colouring(NadirDisplay *self)
{
    static const NadirColouring none = {0};
    const NadirColouring *found =
        find_colouring(self->colourings, nadir_document_project(self->document)->selected);
    return found != NULL ? found : &none;
}

static const NadirLook *look_of(NadirDisplay *self, const NadirColouring *colouring)
{
    return colouring->look_key != 0 ? g_hash_table_lookup(self->looks, &colouring->look_key) : NULL;
}

static void keep_look(NadirDisplay *self, guint64 look_key, const NadirLook *look)
{
    g_hash_table_insert(self->looks, g_memdup2(&look_key, sizeof look_key),
                        g_memdup2(look, sizeof *look));
}

gboolean nadir_display_swipes_layers(NadirDisplay *display)
{
    const NadirProject *project = nadir_document_project(display->document);
    return display->options.swipes &&
           nadir_project_layer(project, display->options.swipe_layers[0]) != NULL &&
           nadir_project_layer(project, display->options.swipe_layers[1]) != NULL;
}

static gboolean shows_original_of(NadirDisplay *self, guint layer)
{
    return layer == nadir_document_project(self->document)->selected &&
           (self->options.shows_original ||
            (self->options.swipes && !nadir_display_swipes_layers(self)));
}

/* Makes the paint of the classes. Returns whether imagery shows under them. */
static gboolean paint_classes(NadirDisplay *self, NadirFrame *frame, NadirColouring *colouring)
{
    const NadirImage *classes = nadir_frame_render_pass(frame, NADIR_RENDER_PASS_CLASSES);
    gboolean has_imagery = nadir_frame_render_pass(frame, NADIR_RENDER_PASS_IMAGERY) != NULL;
    colouring->class_opacity = has_imagery ? self->options.opacities[frame->view] : 1;
    if (classes == NULL)
        return has_imagery;
    const NadirLegend *legend = nadir_image_legend(classes);
    int isolated = frame->layer->id == frame->project->selected ? self->options.isolated_class : -1;
    NadirPaint *paint = g_atomic_rc_box_new0(NadirPaint);
    colouring->paints[NADIR_RENDER_PASS_CLASSES] = paint;
    nadir_palette_from_legend(&paint->palette, legend,
                              has_imagery || frame->project->layers->len > 1, isolated);
    NadirEncoding encoding = classes->signals->node->encoding;
    if (encoding.has_fill)
        paint->palette.rgba[encoding.fill][3] = 0;

    gboolean has_gaps =
        colouring->class_opacity < 1 || isolated >= 0 || shows_original_of(self, frame->layer->id);
    for (int i = 0; i < legend->count; i++)
        if (legend->classes[i].is_background)
            has_gaps = TRUE;
    return has_imagery && has_gaps;
}

/* `old` is the layer's colouring until now, or NULL. Its paint is kept unless `looks_changed`. */
static void paint_imagery(NadirDisplay *self, NadirColouring *colouring, NadirColouring *old,
                          gboolean looks_changed)
{
    NadirPaint **paint = &colouring->paints[NADIR_RENDER_PASS_IMAGERY];
    if (old != NULL && old->look_key == colouring->look_key) {
        colouring->error = g_steal_pointer(&old->error);
        if (!looks_changed)
            *paint = g_steal_pointer(&old->paints[NADIR_RENDER_PASS_IMAGERY]);
    }
    const NadirLook *look = look_of(self, colouring);
    if (look == NULL && colouring->look_key != 0 && colouring->look_key == self->draft_key)
        look = self->draft_look;
    if (*paint == NULL && look != NULL) {
        *paint = g_atomic_rc_box_new(NadirPaint);
        nadir_look_to_paint(look, *paint);
    }
    if (*paint != NULL && shows_original_of(self, colouring->layer))
        colouring->paints[NADIR_RENDER_PASS_ORIGINAL] = g_atomic_rc_box_acquire(*paint);
}

static gboolean is_drawn(NadirDisplay *self, const NadirLayer *layer)
{
    if (shows_original_of(self, layer->id))
        return TRUE;
    if (!nadir_display_swipes_layers(self))
        return layer->is_visible;
    if (layer->id == self->options.swipe_layers[0] || layer->id == self->options.swipe_layers[1])
        return TRUE;
    /* A selected layer of change lies over both halves of the swipe. */
    gboolean is_selected = layer->id == nadir_document_project(self->document)->selected;
    return is_selected && layer->is_visible && layer->scenes->len == 2 &&
           nadir_layer_scene(layer)->reference != NULL;
}

/* Returns whether the look key of some imagery has changed. */
static gboolean update_colourings(NadirDisplay *self, gboolean looks_changed)
{
    const NadirProject *project = nadir_document_project(self->document);
    g_autoptr(GArray) before = self->colourings;
    self->colourings = new_colourings();
    gboolean has_new_look_key = FALSE;
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirLayer *layer = nadir_project_layer_at(project, i);
        NadirColouring colouring = {.layer = layer->id, .is_drawn = is_drawn(self, layer)};
        NadirColouring *old = find_colouring(before, layer->id);
        if (!colouring.is_drawn && layer->id != project->selected)
            continue;
        NadirFrame *frame = nadir_document_frame_of(self->document, layer->id);
        if (paint_classes(self, frame, &colouring))
            colouring.look_key = nadir_imagery_look_key(frame, self->options.shares_stretch);
        gboolean is_new_look_key = old == NULL || old->look_key != colouring.look_key;
        if (is_new_look_key)
            has_new_look_key = TRUE;
        if (is_new_look_key && layer->id == project->selected)
            self->must_restretch =
                self->options.stretches_view &&
                !g_hash_table_contains(self->restored_looks, GUINT_TO_POINTER(layer->id));
        paint_imagery(self, &colouring, old, looks_changed);
        g_array_append_val(self->colourings, colouring);
    }
    return has_new_look_key;
}

static void take_sample(NadirDisplay *self, const NadirStretchSample *sample)
{
    NadirColouring *colouring = find_colouring(self->colourings, sample->layer);
    if (colouring == NULL || colouring->look_key != sample->look_key)
        return;
    g_free(colouring->error);
    colouring->error = g_strdup(sample->error);
    const NadirLook *old = look_of(self, colouring);
    if (sample->error != NULL || (old != NULL && !sample->restretches))
        return;

    NadirLook look = old != NULL
                         ? *old
                         : nadir_look_new(sample->image, sample->is_derived, sample->distributions);
    const NadirLook *stored =
        g_hash_table_lookup(self->restored_looks, GUINT_TO_POINTER(sample->layer));
    look.has_saved_limits = FALSE;
    nadir_look_restore(&look, old == NULL ? stored : NULL);
    g_hash_table_remove(self->restored_looks, GUINT_TO_POINTER(sample->layer));
    memcpy(look.distributions, sample->distributions, sizeof look.distributions);
    if (sample->restretches)
        self->must_restretch = FALSE;
    keep_look(self, sample->look_key, &look);
}

/* An error is left for the full sample to meet. A draft that came from the cache would only flash
 * by, since the rest is probably there too. */
static void take_draft_sample(NadirDisplay *self, const NadirStretchSample *sample)
{
    self->draft_key = sample->look_key;
    g_clear_pointer(&self->draft_look, g_free);
    if (sample->error != NULL || nadir_transfer_count_received() == self->received_before_draft)
        return;
    NadirLook look = nadir_look_new(sample->image, sample->is_derived, sample->distributions);
    nadir_look_restore(&look,
                       g_hash_table_lookup(self->restored_looks, GUINT_TO_POINTER(sample->layer)));
    self->draft_look = g_memdup2(&look, sizeof look);
}

static gboolean start_measuring(gpointer data);

static void take_samples(gpointer self, gpointer job, const GError *error)
{
    const NadirStretchSampling *sampling = job;
    if (sampling->is_draft) {
        take_draft_sample(self, &g_array_index(sampling->samples, NadirStretchSample, 0));
        start_measuring(self);
    } else {
        for (guint i = 0; i < sampling->samples->len; i++)
            take_sample(self, &g_array_index(sampling->samples, NadirStretchSample, i));
    }
    update_colourings(self, TRUE);
    nadir_model_changed(self);
}

/* Returns FALSE unless the selected layer has no paint yet, and has a draft to make one from. */
static gboolean start_measuring_draft(NadirDisplay *self)
{
    const NadirColouring *selected = selected_colouring(self);
    if (selected->look_key == 0 || selected->look_key == self->draft_key ||
        look_of(self, selected) != NULL)
        return FALSE;
    NadirDraft draft = nadir_draft_new(nadir_document_frame(self->document));
    if (draft.frame == NULL)
        return FALSE;
    NadirStretchSampling *sampling = nadir_sampling_new();
    sampling->is_draft = TRUE;
    self->received_before_draft = nadir_transfer_count_received();
    nadir_sampling_add(sampling, draft.frame, (NadirRect){0})->look_key = selected->look_key;
    nadir_background_task_start(self->task, sampling->arena, sampling);
    return TRUE;
}

/* The selected layer comes first, so that a shared stretch is made from it. Its histograms follow
 * every change. */
static gboolean start_measuring(gpointer data)
{
    NadirDisplay *self = data;
    g_clear_handle_id(&self->settling_timeout, g_source_remove);
    if (start_measuring_draft(self))
        return G_SOURCE_REMOVE;
    NadirStretchSampling *sampling = nadir_sampling_new();
    const NadirColouring *selected = selected_colouring(self);
    if (selected->look_key != 0) {
        NadirStretchSample *sample =
            nadir_sampling_add(sampling, nadir_document_frame(self->document),
                               self->options.stretches_view ? self->visible : (NadirRect){0});
        sample->look_key = selected->look_key;
        sample->restretches = self->must_restretch;
    }
    for (guint i = 0; i < self->colourings->len; i++) {
        const NadirColouring *other = &g_array_index(self->colourings, NadirColouring, i);
        if (other == selected || other->look_key == 0 || look_of(self, other) != NULL)
            continue;
        NadirFrame *frame = nadir_document_frame_of(self->document, other->layer);
        NadirStretchSample *sample = nadir_sampling_add(sampling, frame, (NadirRect){0});
        sample->look_key = other->look_key;
    }
    nadir_background_task_start(self->task, sampling->arena, sampling);
    return G_SOURCE_REMOVE;
}

static void measure_when_settled(NadirDisplay *self)
{
    g_clear_handle_id(&self->settling_timeout, g_source_remove);
    self->settling_timeout = g_timeout_add(SETTLING_MILLISECONDS, start_measuring, self);
}

static void restart_measuring(NadirDisplay *self)
{
    nadir_background_task_cancel(self->task);
    start_measuring(self);
}

static void follow_document(NadirDisplay *self, NadirChange change)
{
    NadirView view = nadir_document_frame(self->document)->view;
    if ((change == NADIR_CHANGE_SCENE || view != self->view) && !self->is_restored)
        self->options.isolated_class = -1;
    self->view = view;
    self->is_restored = FALSE;
    if (change == NADIR_CHANGE_SCENE)
        self->visible = (NadirRect){0};
    if (update_colourings(self, FALSE) || change == NADIR_CHANGE_SCENE)
        restart_measuring(self);
    else
        measure_when_settled(self);
    if (change != NADIR_CHANGE_DRAG)
        nadir_model_changed(self);
}

NadirDisplay *nadir_display_new(NadirDocument *document)
{
    NadirDisplay *self = g_object_new(nadir_display_get_type(), NULL);
    self->document = document;
    self->task = nadir_background_task_new(self, nadir_document_engine(document),
                                           nadir_sampling_run, take_samples);
    nadir_connect(document, "changed", follow_document, self);
    return self;
}

NadirDisplayOptions nadir_display_options(NadirDisplay *display)
{
    return display->options;
}

void nadir_display_set_options(NadirDisplay *display, NadirDisplayOptions options)
{
    gboolean area_changed = options.stretches_view != display->options.stretches_view;
    if (options.shares_stretch != display->options.shares_stretch &&
        nadir_display_look(display) != NULL)
        keep_look(
            display,
            nadir_imagery_look_key(nadir_document_frame(display->document), options.shares_stretch),
            nadir_display_look(display));
    display->options = options;
    gboolean has_new_look_key = update_colourings(display, FALSE);
    if (area_changed)
        display->must_restretch = TRUE;
    if (has_new_look_key || area_changed)
        restart_measuring(display);
    nadir_model_changed(display);
}

/* Returns NULL if the layer has no look. */
static const NadirLook *find_layer_look(NadirDisplay *self, guint layer)
{
    const NadirLook *restored = g_hash_table_lookup(self->restored_looks, GUINT_TO_POINTER(layer));
    if (restored != NULL)
        return restored;
    NadirFrame *frame = nadir_document_frame_of(self->document, layer);
    if (frame == NULL || nadir_frame_render_pass(frame, NADIR_RENDER_PASS_IMAGERY) == NULL)
        return NULL;
    NadirColouring colouring = {.look_key =
                                    nadir_imagery_look_key(frame, self->options.shares_stretch)};
    return look_of(self, &colouring);
}

NadirViewState *nadir_display_save(NadirDisplay *display)
{
    NadirViewState *view_state = nadir_view_state_new();
    view_state->options = display->options;
    const NadirProject *project = nadir_document_project(display->document);
    for (guint i = 0; i < project->layers->len; i++) {
        guint id = nadir_project_layer_at(project, i)->id;
        const NadirLook *look = find_layer_look(display, id);
        if (look == NULL)
            continue;
        NadirLook *copy = g_memdup2(look, sizeof *look);
        copy->manual = nadir_look_tone(look);
        copy->has_saved_limits = TRUE;
        g_hash_table_insert(view_state->looks, GUINT_TO_POINTER(id), copy);
    }
    return view_state;
}

static void copy_restored_look(gpointer layer, gpointer look, gpointer restored_looks)
{
    g_hash_table_insert(restored_looks, layer, g_memdup2(look, sizeof(NadirLook)));
}

void nadir_display_restore(NadirDisplay *display, const NadirViewState *view_state)
{
    display->options = view_state->options;
    display->is_restored = TRUE;
    display->draft_key = 0;
    g_array_set_size(display->colourings, 0);
    g_hash_table_remove_all(display->looks);
    g_hash_table_remove_all(display->restored_looks);
    g_hash_table_foreach(view_state->looks, copy_restored_look, display->restored_looks);
}

const GArray *nadir_display_colourings(NadirDisplay *display)
{
    return display->colourings;
}

const NadirColouring *nadir_display_colouring(NadirDisplay *display, guint layer)
{
    return find_colouring(display->colourings, layer);
}

const NadirLook *nadir_display_look(NadirDisplay *display)
{
    return look_of(display, selected_colouring(display));
}

void nadir_display_set_look(NadirDisplay *display, const NadirLook *look)
{
    NadirLook copy = *look;
    copy.has_saved_limits =
        copy.has_saved_limits && copy.method == nadir_display_look(display)->method;
    keep_look(display, selected_colouring(display)->look_key, &copy);
    update_colourings(display, TRUE);
    nadir_model_changed(display);
}

const NadirDistribution *nadir_display_current_distributions(NadirDisplay *display)
{
    const NadirLook *look = nadir_display_look(display);
    if (look == NULL)
        return NULL;
    const NadirStretchSampling *last = nadir_background_task_last(display->task);
    if (last != NULL && !last->is_draft && last->samples->len > 0) {
        const NadirStretchSample *sample = &g_array_index(last->samples, NadirStretchSample, 0);
        if (sample->look_key == selected_colouring(display)->look_key)
            return sample->distributions;
    }
    return look->distributions;
}

NadirPaint *nadir_display_paint(NadirDisplay *display, NadirRenderPass render_pass)
{
    const NadirColouring *selected = selected_colouring(display);
    if (render_pass != NADIR_RENDER_PASS_CLASSES && look_of(display, selected) == NULL)
        return NULL;
    return selected->paints[render_pass];
}

void nadir_display_stretch_again(NadirDisplay *display)
{
    display->must_restretch = TRUE;
    start_measuring(display);
}

void nadir_display_set_visible(NadirDisplay *display, NadirRect area)
{
    gboolean moved = memcmp(&area, &display->visible, sizeof area) != 0;
    display->visible = area;
    if (moved && display->options.stretches_view) {
        display->must_restretch = TRUE;
        measure_when_settled(display);
    }
}

double nadir_display_opacity(NadirDisplay *display)
{
    return selected_colouring(display)->class_opacity;
}

double nadir_display_progress(NadirDisplay *display)
{
    for (guint i = 0; i < display->colourings->len; i++) {
        const NadirColouring *colouring = &g_array_index(display->colourings, NadirColouring, i);
        if (colouring->look_key != 0 && look_of(display, colouring) == NULL &&
            colouring->error == NULL)
            return nadir_background_task_progress(display->task);
    }
    return -1;
}

const char *nadir_display_error(NadirDisplay *display)
{
    const NadirFrame *frame = nadir_document_frame(display->document);
    if (frame != NULL && frame->error != NULL)
        return frame->error;
    for (guint i = 0; i < display->colourings->len; i++) {
        const char *error = g_array_index(display->colourings, NadirColouring, i).error;
        if (error != NULL)
            return error;
    }
    return NULL;
}
