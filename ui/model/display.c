#include "ui/model/display.h"

#include "core/hash.h"
#include "ui/model/errand.h"

enum {
    MOST_SAMPLES = 1 << 17,
    SETTLING_MILLISECONDS = 200,
};

typedef struct {
    guint64 subject;
    const NadirImage *image;
    NadirRect area;
    gboolean restretches;
    NadirDistribution distributions[3];
} Measuring;

struct _NadirDisplay {
    GObject parent;
    NadirDocument *document;
    NadirDisplayOptions options;
    NadirView view; /* whose class is isolated */
    NadirRect visible;

    GHashTable *looks; /* subject → NadirLook */
    guint64 subject;   /* what the imagery is of; 0 while none is on screen */
    NadirPaint *imagery, *classes;

    NadirErrand *errand;
    guint settling;
    gboolean must_restretch;
    char *error;
};

G_DEFINE_FINAL_TYPE(NadirDisplay, nadir_display, G_TYPE_OBJECT)

static void finalize(GObject *object)
{
    NadirDisplay *self = NADIR_DISPLAY(object);
    g_clear_handle_id(&self->settling, g_source_remove);
    g_hash_table_unref(self->looks);
    g_clear_pointer(&self->imagery, g_atomic_rc_box_release);
    g_clear_pointer(&self->classes, g_atomic_rc_box_release);
    g_free(self->error);
    G_OBJECT_CLASS(nadir_display_parent_class)->finalize(object);
}

static void nadir_display_class_init(NadirDisplayClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_display_init(NadirDisplay *self)
{
    self->looks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    self->options = (NadirDisplayOptions){.isolated = -1, .divider = 0.5};
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++)
        self->options.opacities[view] = nadir_views[view].opacity;
}

const NadirLook *nadir_display_look(NadirDisplay *display)
{
    return g_hash_table_lookup(display->looks, &display->subject);
}

static void repaint_imagery(NadirDisplay *self)
{
    g_clear_pointer(&self->imagery, g_atomic_rc_box_release);
    if (nadir_display_look(self) == NULL)
        return;
    self->imagery = g_atomic_rc_box_new(NadirPaint);
    nadir_look_to_paint(nadir_display_look(self), self->imagery);
}

void nadir_display_set_look(NadirDisplay *display, const NadirLook *look)
{
    g_hash_table_insert(display->looks, g_memdup2(&display->subject, sizeof display->subject),
                        g_memdup2(look, sizeof *look));
    repaint_imagery(display);
    nadir_model_changed(display);
}

static gboolean measure(gpointer job, NadirRun *run, GError **error)
{
    Measuring *measuring = job;
    run->cpu_only = TRUE;
    return nadir_distributions_measure(run, measuring->image, measuring->area,
                                       measuring->distributions, error);
}

static void take_measurement(gpointer owner, gpointer job, const GError *error)
{
    NadirDisplay *self = owner;
    const Measuring *measuring = job;
    if (measuring->subject != self->subject)
        return;
    g_free(self->error);
    self->error = error != NULL ? g_strdup(error->message) : NULL;
    const NadirLook *old = nadir_display_look(self);
    if (error != NULL || (old != NULL && !measuring->restretches)) {
        nadir_model_changed(self);
        return;
    }
    gboolean is_derived = nadir_frame_is_derived(nadir_document_frame(self->document));
    NadirLook look =
        old != NULL ? *old : nadir_look_new(measuring->image, is_derived, measuring->distributions);
    memcpy(look.distributions, measuring->distributions, sizeof look.distributions);
    self->must_restretch = FALSE;
    nadir_display_set_look(self, &look);
}

static gboolean start_measuring(gpointer data)
{
    NadirDisplay *self = data;
    g_clear_handle_id(&self->settling, g_source_remove);
    if (self->subject == 0)
        return G_SOURCE_REMOVE;
    NadirFrame *frame = nadir_document_frame(self->document);
    NadirRect bounds = nadir_grid_bounds(&frame->bands->output->grid);
    NadirRect area = nadir_rect_intersect(bounds, self->visible);
    area = self->options.stretches_view && !nadir_rect_is_empty(area) ? area : bounds;
    int level = 0;
    while ((gint64)(area.width >> level) * (area.height >> level) > MOST_SAMPLES)
        level++;
    while (level > 0 && nadir_frame_preview(frame, NADIR_LAYER_IMAGERY, level) == NULL)
        level--;

    Measuring measuring = {self->subject,
                           level > 0 ? nadir_frame_preview(frame, NADIR_LAYER_IMAGERY, level)
                                     : nadir_frame_layer(frame, NADIR_LAYER_IMAGERY),
                           nadir_rect_between(area.x >> level, area.y >> level,
                                              nadir_level_size(nadir_rect_right(area), level),
                                              nadir_level_size(nadir_rect_bottom(area), level)),
                           self->must_restretch};
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    nadir_errand_start(self->errand, arena, nadir_arena_copy(arena, &measuring, sizeof measuring));
    return G_SOURCE_REMOVE;
}

static void measure_when_settled(NadirDisplay *self)
{
    g_clear_handle_id(&self->settling, g_source_remove);
    self->settling = g_timeout_add(SETTLING_MILLISECONDS, start_measuring, self);
}

static guint64 hash_text(guint64 seed, const char *text)
{
    return nadir_hash_bytes(seed, text, strlen(text));
}

/* The bands' names and quantities, and whatever no slider sets in the steps that made them. */
static guint64 find_subject(NadirFrame *frame)
{
    const NadirImage *imagery = nadir_frame_layer(frame, NADIR_LAYER_IMAGERY);
    guint64 subject = 0;
    for (int i = 0; i < imagery->band_count; i++)
        subject =
            hash_text(nadir_hash(subject, imagery->bands[i].quantity), imagery->bands[i].name);
    for (guint i = 0; i < frame->bands->stages->len; i++) {
        const NadirStage *stage = &g_array_index(frame->bands->stages, NadirStage, i);
        for (int j = 0; j < stage->step->value_count; j++) {
            const NadirValue *value = stage->step->values[j];
            if (value != NULL && value->numbers == NULL && !nadir_stage_keeps_bands(stage))
                subject = hash_text(subject, value->text);
        }
    }
    return subject;
}

static gboolean classes_hide_imagery(NadirDisplay *self, const NadirLegend *legend)
{
    gboolean hide = nadir_display_opacity(self) == 1 && self->options.isolated < 0 &&
                    !self->options.swipes && !self->options.shows_original;
    for (int i = 0; i < legend->count; i++)
        hide = hide && !legend->classes[i].is_background;
    return hide;
}

/* Gives whether the imagery is of something else than before. */
static gboolean repaint(NadirDisplay *self)
{
    NadirFrame *frame = nadir_document_frame(self->document);
    const NadirImage *classes = nadir_frame_layer(frame, NADIR_LAYER_CLASSES);
    gboolean has_imagery = nadir_frame_layer(frame, NADIR_LAYER_IMAGERY) != NULL;
    g_clear_pointer(&self->classes, g_atomic_rc_box_release);
    if (classes != NULL) {
        self->classes = g_atomic_rc_box_new0(NadirPaint);
        nadir_palette_from_legend(&self->classes->palette, nadir_image_legend(classes), has_imagery,
                                  self->options.isolated);
        NadirEncoding encoding = classes->signals->node->encoding;
        if (encoding.has_fill)
            self->classes->palette.rgba[encoding.fill][3] = 0;
        has_imagery = has_imagery && !classes_hide_imagery(self, nadir_image_legend(classes));
    }

    guint64 before = self->subject;
    self->subject = has_imagery ? find_subject(frame) : 0;
    if (self->subject != before) {
        g_clear_pointer(&self->error, g_free);
        self->must_restretch = self->options.stretches_view;
        nadir_errand_cancel(self->errand);
        repaint_imagery(self);
    }
    return self->subject != before;
}

static void follow_document(NadirDisplay *self, NadirChange change)
{
    NadirView view = nadir_document_frame(self->document)->view;
    if (change == NADIR_CHANGE_SCENE || view != self->view)
        self->options.isolated = -1;
    self->view = view;
    if (change == NADIR_CHANGE_SCENE) {
        g_hash_table_remove_all(self->looks);
        self->subject = 0;
        self->visible = (NadirRect){0};
        repaint_imagery(self);
    }
    if (repaint(self))
        start_measuring(self);
    else
        measure_when_settled(self);
    if (change != NADIR_CHANGE_DRAG)
        nadir_model_changed(self);
}

NadirDisplay *nadir_display_new(NadirDocument *document)
{
    NadirDisplay *self = g_object_new(nadir_display_get_type(), NULL);
    self->document = document;
    self->errand =
        nadir_errand_new(self, nadir_document_engine(document), measure, take_measurement);
    nadir_connect(document, "changed", follow_document, self);
    return self;
}

NadirDisplayOptions nadir_display_options(NadirDisplay *display)
{
    return display->options;
}

void nadir_display_set_options(NadirDisplay *display, NadirDisplayOptions options)
{
    gboolean other_area = options.stretches_view != display->options.stretches_view;
    display->options = options;
    display->must_restretch = display->must_restretch || other_area;
    if (nadir_document_frame(display->document) != NULL && (repaint(display) || other_area))
        start_measuring(display);
    nadir_model_changed(display);
}

const NadirDistribution *nadir_display_present_distributions(NadirDisplay *display)
{
    const Measuring *last = nadir_errand_last(display->errand);
    const NadirLook *look = nadir_display_look(display);
    if (look == NULL)
        return NULL;
    return last != NULL && last->subject == display->subject ? last->distributions
                                                             : look->distributions;
}

NadirPaint *nadir_display_paint(NadirDisplay *display, NadirLayer layer)
{
    if (layer == NADIR_LAYER_ORIGINAL && !display->options.swipes &&
        !display->options.shows_original)
        return NULL;
    return layer == NADIR_LAYER_CLASSES ? display->classes : display->imagery;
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
    NadirFrame *frame = nadir_document_frame(display->document);
    return nadir_frame_layer(frame, NADIR_LAYER_IMAGERY) != NULL
               ? display->options.opacities[frame->view]
               : 1;
}

double nadir_display_progress(NadirDisplay *display)
{
    gboolean waits = display->subject != 0 && display->imagery == NULL && display->error == NULL;
    return waits ? nadir_errand_progress(display->errand) : -1;
}

const char *nadir_display_error(NadirDisplay *display)
{
    return display->error;
}
