#include "ui/model/survey.h"

#include "core/error.h"
#include "formats/text.h"
#include "pipeline/rows.h"
#include "ui/model/errand.h"

typedef struct {
    NadirMeasurements measurements;
    NadirArena *arena;
    NadirRegion *outlines;
} Measuring;

typedef struct {
    NadirArena *arena;
    const NadirGrid *grid;
    NadirLocator *locator;
} Locating;

struct _NadirSurvey {
    GObject parent;
    NadirDocument *document;
    GPtrArray *regions;
    int regions_drawn;
    GArray *pins;
    NadirFocus focus;

    NadirErrand *measuring, *locating;
    guint64 measured; /* the key of the bands */
};

G_DEFINE_FINAL_TYPE(NadirSurvey, nadir_survey, G_TYPE_OBJECT)

static void free_region(gpointer data)
{
    NadirDrawnRegion *region = data;
    g_free(region->name);
    g_array_unref(region->vertices);
    g_free(region);
}

static void finalize(GObject *object)
{
    g_ptr_array_unref(NADIR_SURVEY(object)->regions);
    g_array_unref(NADIR_SURVEY(object)->pins);
    G_OBJECT_CLASS(nadir_survey_parent_class)->finalize(object);
}

static void nadir_survey_class_init(NadirSurveyClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_survey_init(NadirSurvey *self)
{
    self->regions = g_ptr_array_new_with_free_func(free_region);
    self->pins = g_array_new(FALSE, FALSE, sizeof(NadirPixel));
}

static gboolean measure(gpointer job, NadirRun *run, GError **error)
{
    Measuring *measuring = job;
    NadirMeasurements *measurements = &measuring->measurements;
    for (int i = 0; i < measurements->region_count; i++) {
        NadirStatistics *statistics =
            nadir_measure(run, measurements->image, measuring->outlines[i], error);
        if (statistics == NULL) {
            measurements->error = nadir_arena_string(measuring->arena, (*error)->message);
            return FALSE;
        }
        measurements->statistics[i] = nadir_arena_keep(measuring->arena, statistics, g_free);
    }
    return TRUE;
}

static gboolean locate(gpointer job, NadirRun *run, GError **error)
{
    Locating *locating = job;
    locating->locator = nadir_arena_keep(locating->arena, nadir_locator_new(locating->grid),
                                         (GDestroyNotify)nadir_locator_free);
    return TRUE;
}

static void announce(gpointer self, gpointer job, const GError *error)
{
    nadir_model_changed(self);
}

static void start_measuring(NadirSurvey *self)
{
    const NadirFrame *frame = nadir_document_frame(self->document);
    self->measured = nadir_image_key(frame->bands->output);
    int count = (int)self->regions->len;
    if (count == 0)
        return;
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    Measuring measuring = {
        {frame->bands->output, count, nadir_arena_alloc(arena, const NadirStatistics *, count)},
        arena,
        nadir_arena_alloc(arena, NadirRegion, count)};
    for (int i = 0; i < count; i++) {
        const NadirDrawnRegion *region = self->regions->pdata[i];
        NadirRegion outline = nadir_drawn_region_outline(region);
        outline.vertices =
            nadir_arena_copy(arena, outline.vertices, outline.count * sizeof(NadirVertex));
        measuring.outlines[i] = outline;
    }
    nadir_errand_start(self->measuring, arena,
                       nadir_arena_copy(arena, &measuring, sizeof measuring));
}

/* Regions stay where they are on the ground, if the new scene has that ground. */
static void move_regions(NadirSurvey *self, const NadirGrid *grid)
{
    const Locating *last = nadir_errand_last(self->locating);
    const NadirGrid *old = last != NULL ? last->grid : NULL;
    gboolean comparable = old != NULL && old->has_transform && grid->has_transform &&
                          g_strcmp0(nadir_grid_crs(old), nadir_grid_crs(grid)) == 0;
    for (guint i = self->regions->len; i-- > 0;) {
        const NadirDrawnRegion *region = self->regions->pdata[i];
        gboolean stays = comparable;
        for (guint j = 0; stays && j < region->vertices->len; j++) {
            NadirVertex *vertex = &g_array_index(region->vertices, NadirVertex, j);
            double map[2], pixel[2] = {0};
            nadir_grid_to_map(old, vertex->x, vertex->y, map);
            stays = nadir_grid_from_map(grid, map, pixel);
            *vertex = (NadirVertex){pixel[0], pixel[1]};
        }
        if (!stays ||
            nadir_rect_is_empty(nadir_region_bounds(nadir_drawn_region_outline(region), grid)))
            g_ptr_array_remove_index(self->regions, i);
    }
}

static void follow_document(NadirSurvey *self, NadirChange change)
{
    const NadirFrame *frame = nadir_document_frame(self->document);
    if (change == NADIR_CHANGE_SCENE) {
        move_regions(self, &frame->bands->output->grid);
        g_array_set_size(self->pins, 0);
        self->focus = (NadirFocus){0};
        nadir_errand_cancel(self->measuring);
        nadir_errand_cancel(self->locating);
        NadirArena *arena = nadir_arena_new_child(frame->arena);
        nadir_errand_start(self->locating, arena,
                           nadir_arena_copy(arena, &(Locating){arena, &frame->bands->output->grid},
                                            sizeof(Locating)));
        nadir_model_changed(self);
    }
    if (change == NADIR_CHANGE_SCENE || self->measured != nadir_image_key(frame->bands->output))
        start_measuring(self);
}

NadirSurvey *nadir_survey_new(NadirDocument *document)
{
    NadirSurvey *self = g_object_new(nadir_survey_get_type(), NULL);
    self->document = document;
    self->measuring = nadir_errand_new(self, nadir_document_engine(document), measure, announce);
    self->locating = nadir_errand_new(self, nadir_document_engine(document), locate, announce);
    nadir_connect(document, "changed", follow_document, self);
    return self;
}

const GPtrArray *nadir_survey_regions(NadirSurvey *survey)
{
    return survey->regions;
}

static void follow_regions(NadirSurvey *self, int focused)
{
    nadir_errand_cancel(self->measuring);
    start_measuring(self);
    nadir_survey_set_focus(
        self, (NadirFocus){focused >= 0 ? NADIR_FOCUS_REGION : NADIR_FOCUS_NONE, .index = focused});
}

void nadir_survey_add_region(NadirSurvey *survey, NadirRegion outline)
{
    NadirDrawnRegion *region = g_new(NadirDrawnRegion, 1);
    region->name = g_strdup_printf(_("Region %d"), ++survey->regions_drawn);
    region->vertices = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(NadirVertex)),
                                           outline.vertices, outline.count);
    g_ptr_array_add(survey->regions, region);
    follow_regions(survey, (int)survey->regions->len - 1);
}

void nadir_survey_remove_region(NadirSurvey *survey, int index)
{
    g_ptr_array_remove_index(survey->regions, index);
    follow_regions(survey, -1);
}

void nadir_survey_rename_region(NadirSurvey *survey, int index, const char *name)
{
    NadirDrawnRegion *region = survey->regions->pdata[index];
    g_free(region->name);
    region->name = g_strdup(name);
    nadir_model_changed(survey);
}

const NadirMeasurements *nadir_survey_measurements(NadirSurvey *survey)
{
    return nadir_errand_last(survey->measuring);
}

char *nadir_survey_to_csv(NadirSurvey *survey)
{
    const NadirMeasurements *measurements = nadir_survey_measurements(survey);
    if (measurements == NULL || measurements->error != NULL ||
        nadir_errand_is_running(survey->measuring))
        return NULL;
    g_autoptr(JsonArray) rows = json_array_new();
    for (int i = 0; i < measurements->region_count; i++) {
        for (int j = 0; j < measurements->image->band_count; j++) {
            const NadirBand *band = &measurements->image->bands[j];
            const NadirBandStatistics *figures = &measurements->statistics[i]->bands[j];
            JsonObject *row = nadir_rows_add(rows);
            nadir_json_set_string(row, "region",
                                  ((const NadirDrawnRegion *)survey->regions->pdata[i])->name);
            nadir_json_set_string(row, "band", band->name);
            nadir_json_set_number(row, "wavelength_nm",
                                  band->wavelength_nm > 0 ? band->wavelength_nm : NAN);
            nadir_json_set_string(row, "unit", band->unit);
            nadir_json_set_number(row, "pixels", (double)figures->count);
            nadir_json_set_number(row, "km2", figures->km2);
            nadir_json_set_number(row, "mean", figures->mean);
            nadir_json_set_number(row, "standard_deviation", figures->deviation);
            nadir_json_set_number(row, "minimum", figures->minimum);
            nadir_json_set_number(row, "maximum", figures->maximum);
        }
    }
    return nadir_rows_to_csv(rows);
}

NadirFocus nadir_survey_focus(NadirSurvey *survey)
{
    return survey->focus;
}

void nadir_survey_set_focus(NadirSurvey *survey, NadirFocus focus)
{
    survey->focus = focus;
    nadir_model_changed(survey);
}

const GArray *nadir_survey_pins(NadirSurvey *survey)
{
    return survey->pins;
}

int nadir_survey_find_pin(NadirSurvey *survey, NadirPixel pixel)
{
    for (guint i = 0; i < survey->pins->len; i++)
        if (memcmp(&g_array_index(survey->pins, NadirPixel, i), &pixel, sizeof pixel) == 0)
            return (int)i;
    return -1;
}

void nadir_survey_toggle_pin(NadirSurvey *survey, NadirPixel pixel)
{
    int index = nadir_survey_find_pin(survey, pixel);
    if (index >= 0)
        g_array_remove_index(survey->pins, index);
    else
        g_array_append_val(survey->pins, pixel);
    nadir_model_changed(survey);
}

void nadir_survey_clear_pins(NadirSurvey *survey)
{
    g_array_set_size(survey->pins, 0);
    nadir_model_changed(survey);
}

NadirLocator *nadir_survey_locator(NadirSurvey *survey)
{
    const Locating *last = nadir_errand_last(survey->locating);
    return last != NULL ? last->locator : NULL;
}
