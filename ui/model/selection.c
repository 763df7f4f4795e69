#include "ui/model/selection.h"

#include "base/hash.h"
#include "raster/class-map.h"
#include "ui/model/background-task.h"

typedef struct {
    NadirMeasurements measurements;
    NadirArena *arena;
} Measuring;

struct _NadirSelection {
    GObject parent;
    NadirDocument *document;
    NadirPresenter *presenter;
    GArray *pins;
    NadirFocus focus;
    guint set;
    int region;

    NadirBackgroundTask *measuring;
    gboolean awaits_picture;
    guint64 regions_key,
        key; /* of the regions, and of those with the values, that it was last given */
};

G_DEFINE_FINAL_TYPE(NadirSelection, nadir_selection, G_TYPE_OBJECT)

static void finalize(GObject *object)
{
    g_array_unref(NADIR_SELECTION(object)->pins);
    G_OBJECT_CLASS(nadir_selection_parent_class)->finalize(object);
}

static void nadir_selection_class_init(NadirSelectionClass *class)
{
    nadir_model_class_init(class, finalize);
    g_signal_new("focused", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void nadir_selection_init(NadirSelection *self)
{
    self->pins = g_array_new(FALSE, FALSE, sizeof(NadirPixel));
    self->region = -1;
}

static const NadirZones *measure_zones(Measuring *measuring, NadirRun *run, const NadirImage *image,
                                       GError **error)
{
    const NadirMeasurements *wanted = &measuring->measurements;
    const NadirZones *zones =
        nadir_zones_measure(run, image, wanted->shapes, wanted->region, error);
    if (zones == NULL)
        return NULL;
    return nadir_arena_copy(measuring->arena, zones, nadir_zones_size(zones));
}

static gboolean measure_region(Measuring *measuring, NadirRun *run, GError **error)
{
    NadirMeasurements *found = &measuring->measurements;
    const gboolean has_other_bands = found->bands != found->image;
    const NadirImage *indexed = nadir_class_map_index(measuring->arena, found->image, run, error);
    if (indexed == NULL)
        return FALSE;
    found->image = indexed;
    found->zones = measure_zones(measuring, run, found->image, error);
    if (found->zones == NULL)
        return FALSE;
    found->zone = nadir_zones_at(found->zones, 0);
    found->zone_of_bands = found->zone;
    if (!has_other_bands)
        return TRUE;
    const NadirZones *of_bands = measure_zones(measuring, run, found->bands, error);
    found->zone_of_bands = of_bands != NULL ? nadir_zones_at(of_bands, 0) : NULL;
    return of_bands != NULL;
}

static gboolean measure(gpointer job, NadirRun *run, GError **error)
{
    Measuring *measuring = job;
    if (measuring->measurements.error != NULL || measure_region(measuring, run, error))
        return TRUE;
    measuring->measurements.error = nadir_arena_string(measuring->arena, (*error)->message);
    return FALSE;
}

static void emit_changed(gpointer self, gpointer job, const GError *error)
{
    nadir_model_changed(self);
}

/* Hashes the names of the classes, or else of the bands, since the tables show them. */
static guint64 hash_names(guint64 key, const NadirImage *image)
{
    const NadirLegend *legend = nadir_image_legend(image);
    int count = legend != NULL ? legend->count : image->band_count;
    for (int i = 0; i < count; i++) {
        const char *name = legend != NULL ? legend->classes[i].name : image->bands[i].name;
        key = nadir_hash(key, name != NULL ? g_str_hash(name) : 0);
    }
    return key;
}

/* Statistics of earlier values may stay on screen meanwhile, but not those of other regions. */
static void update_measurements(NadirSelection *self, gboolean may_wait)
{
    const NadirFrame *frame = nadir_document_frame(self->document);
    self->awaits_picture = FALSE;
    if (self->region < 0) {
        nadir_background_task_cancel(self->measuring);
        self->key = 0;
        return;
    }
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    g_autoptr(GError) error = NULL;
    NadirMeasurements wanted = {.features = nadir_regions_set(self->document)->features,
                                .region = self->region,
                                .image = nadir_frame_values(frame)->output,
                                .bands = frame->bands->output};
    if (nadir_frame_check(frame, &error))
        wanted.shapes = nadir_regions_place(self->document, wanted.features, arena, &error);
    if (error != NULL)
        wanted.error = nadir_arena_string(arena, error->message);
    guint64 regions_key = wanted.shapes != NULL ? wanted.shapes->key : g_str_hash(wanted.error);
    regions_key = nadir_hash(regions_key, self->region);
    regions_key = nadir_hash(regions_key, frame->layer->id);
    wanted.key = nadir_hash(regions_key, nadir_image_key(wanted.image));
    wanted.key = nadir_hash(wanted.key, nadir_image_key(wanted.bands));
    wanted.key = hash_names(wanted.key, wanted.image);

    if (regions_key != self->regions_key)
        nadir_background_task_cancel(self->measuring);
    self->awaits_picture =
        may_wait && wanted.key != self->key && nadir_presenter_is_streaming(self->presenter);
    if (self->awaits_picture) {
        nadir_background_task_stop(self->measuring);
        wanted.key = 0;
    } else if (wanted.key != self->key) {
        Measuring *measuring = nadir_arena_copy(
            arena, &(Measuring){.measurements = wanted, .arena = arena}, sizeof *measuring);
        nadir_background_task_start(self->measuring, g_steal_pointer(&arena), measuring);
    }
    self->regions_key = regions_key;
    self->key = wanted.key;
}

static void place_pins(NadirSelection *self)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirFeatures *pins = nadir_document_project(self->document)->pins;
    const NadirShapes *shapes =
        pins != NULL ? nadir_regions_place(self->document, pins, arena, NULL) : NULL;
    g_array_set_size(self->pins, 0);
    for (int i = 0; shapes != NULL && i < shapes->count; i++)
        if (!nadir_rect_is_empty(shapes->at[i].bounds))
            g_array_append_val(self->pins,
                               ((NadirPixel){shapes->at[i].bounds.x, shapes->at[i].bounds.y}));
}

static void follow_document(NadirSelection *self, NadirChange change)
{
    const NadirFeatureSet *set = nadir_regions_set(self->document);
    guint id = set != NULL ? set->id : 0;
    int count = set != NULL ? (int)set->features->items->len : 0;
    gboolean is_lost = self->focus.kind == NADIR_FOCUS_REGION
                           ? id != self->set || self->focus.index >= count
                           : change == NADIR_CHANGE_SCENE;
    if (is_lost)
        self->focus = (NadirFocus){0};
    if (id != self->set || self->region < 0)
        self->region = 0;
    self->region = MIN(self->region, count - 1);
    self->set = id;
    place_pins(self);
    guint64 key = self->key;
    update_measurements(self, TRUE);
    if (change != NADIR_CHANGE_DRAG || key != self->key)
        nadir_model_changed(self);
}

static void forget_work(NadirSelection *self)
{
    self->key = 0;
}

static void follow_presenter(NadirSelection *self)
{
    if (self->awaits_picture && !nadir_presenter_is_streaming(self->presenter))
        update_measurements(self, FALSE);
}

NadirSelection *nadir_selection_new(NadirDocument *document, NadirPresenter *presenter)
{
    NadirSelection *self = g_object_new(nadir_selection_get_type(), NULL);
    self->document = document;
    self->presenter = presenter;
    self->measuring =
        nadir_background_task_new(self, nadir_document_engine(document), measure, emit_changed);
    nadir_connect(document, "retrying", forget_work, self);
    nadir_connect(document, "changed", follow_document, self);
    nadir_connect(presenter, "changed", follow_presenter, self);
    return self;
}

int nadir_selection_region(NadirSelection *survey)
{
    return survey->region;
}

const NadirMeasurements *nadir_selection_measurements(NadirSelection *survey)
{
    return nadir_background_task_last(survey->measuring);
}

gboolean nadir_selection_is_current(NadirSelection *survey)
{
    const NadirMeasurements *last = nadir_selection_measurements(survey);
    return last != NULL && last->key == survey->key;
}

NadirFocus nadir_selection_focus(NadirSelection *survey)
{
    return survey->focus;
}

void nadir_selection_set_region(NadirSelection *survey, int region)
{
    survey->region = region;
    update_measurements(survey, FALSE);
    nadir_model_changed(survey);
}

void nadir_selection_set_focus(NadirSelection *survey, NadirFocus focus)
{
    survey->focus = focus;
    int region = focus.kind == NADIR_FOCUS_REGION ? focus.index : -1;
    if (focus.kind == NADIR_FOCUS_PIXEL)
        region = nadir_regions_find(survey->document,
                                    (NadirPosition){focus.pixel.x + 0.5, focus.pixel.y + 0.5}, 1);
    if (region >= 0) {
        survey->region = region;
        update_measurements(survey, FALSE);
    }
    nadir_model_changed(survey);
    g_signal_emit_by_name(survey, "focused");
}

const GArray *nadir_selection_pins(NadirSelection *survey)
{
    return survey->pins;
}

int nadir_selection_find_pin(NadirSelection *survey, NadirPixel pixel)
{
    for (guint i = 0; i < survey->pins->len; i++)
        if (memcmp(&g_array_index(survey->pins, NadirPixel, i), &pixel, sizeof pixel) == 0)
            return (int)i;
    return -1;
}
