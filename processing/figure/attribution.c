/* Describes a map's sources: their dates and sensors, and the credit that their providers ask for.
 */
#include "base/error.h"
#include "figure/page-private.h"
#include "methods/time/series.h"
#include "project/resolver.h"

/* The wording that each provider asks for. */
static const struct {
    const char *pattern, *credit;
    gboolean has_year;
} credits[] = {
    {"^LANDSAT", N_("Landsat imagery courtesy of the U.S. Geological Survey")},
    {"^SENTINEL", N_("Contains modified Copernicus Sentinel data"), TRUE},
    {"^EnMAP", N_("Contains modified EnMAP data © DLR"), TRUE},
    {"HYPERION$", N_("EO-1 data courtesy of the U.S. Geological Survey")},
    {"(MODIS|EMIT)$", N_("Data courtesy of NASA")},
    {"PlanetScope$", N_("Imagery © Planet Labs PBC"), TRUE},
};

static void add_sources(const NadirLayer *layer, GPtrArray *acquisitions)
{
    for (guint i = 0; i < layer->scenes->len; i++) {
        const NadirScene *scene = layer->scenes->pdata[i];
        if (scene->image != NULL)
            g_ptr_array_add(acquisitions, (gpointer)&scene->image->acquisition);
    }
}

/* Of a series only the dates that count. */
static GPtrArray *list_acquisitions(const NadirPage *page, const NadirFrame *frame)
{
    GPtrArray *acquisitions = g_ptr_array_new();
    for (guint i = 0; i < frame->result->stages->len; i++) {
        const NadirStage *stage = nadir_plan_stage(frame->result, i);
        const NadirSeries *series = stage->step->module->takes_series ? stage->detail : NULL;
        for (int j = 0; series != NULL && j < series->used_count; j++) {
            NadirAcquisition *acquisition = nadir_arena_copy(
                page->arena, &series->used[j]->after->acquisition, sizeof *acquisition);
            acquisition->date = series->used[j]->date;
            g_ptr_array_add(acquisitions, acquisition);
        }
    }
    if (acquisitions->len > 0)
        return acquisitions;
    if (frame->layer->scenes->len == 1 && frame->result->output->acquisition.date != NULL)
        g_ptr_array_add(acquisitions, (gpointer)&frame->result->output->acquisition);
    else
        add_sources(frame->layer, acquisitions);
    for (guint i = 0; i < frame->project->layers->len; i++)
        if (nadir_resolver_has_planned(frame->names, nadir_project_layer_at(frame->project, i)))
            add_sources(nadir_project_layer_at(frame->project, i), acquisitions);
    return acquisitions;
}

/* LANDSAT_8 and OLI_TIRS become "Landsat 8 OLI/TIRS". */
static char *format_sensor(const NadirAcquisition *acquisition)
{
    g_autoptr(GString) platform = g_string_new(acquisition->spacecraft);
    g_autoptr(GString) sensor = g_string_new(acquisition->sensor);
    g_string_replace(platform, "LANDSAT_", "Landsat ", 1);
    g_string_replace(platform, "SENTINEL_", "Sentinel-", 1);
    g_string_replace(sensor, "_", "/", 0);
    if (g_str_equal(sensor->str, "ETM"))
        g_string_append_c(sensor, '+');
    return g_strstrip(g_strconcat(platform->str, " ", sensor->str, NULL));
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *join(NadirArena *arena, GPtrArray *texts, const char *separator)
{
    g_ptr_array_add(texts, NULL);
    return nadir_arena_keep(arena, g_strjoinv(separator, (char **)texts->pdata), g_free);
}

const char *nadir_describe_source(const NadirPage *page, const NadirFrame *frame)
{
    g_autoptr(GPtrArray) acquisitions = list_acquisitions(page, frame);
    GPtrArray *dates = nadir_arena_string_list(page->arena);
    GPtrArray *parts = nadir_arena_string_list(page->arena);
    for (guint i = 0; i < acquisitions->len; i++) {
        const NadirAcquisition *acquisition = acquisitions->pdata[i];
        g_autofree char *sensor = format_sensor(acquisition);
        /* Beside other maps, what is made from them need not repeat their sensors. */
        if (*sensor != '\0' &&
            (page->map_count == 1 || nadir_layer_scene(frame->layer)->reference == NULL))
            nadir_notes_add(parts, "%s", sensor);
        if (acquisition->date != NULL)
            nadir_notes_add(dates, "%.10s", acquisition->date);
    }
    g_ptr_array_sort(dates, compare_texts);
    const char *first = dates->len > 0 ? dates->pdata[0] : NULL;
    const char *last = dates->len > 0 ? dates->pdata[dates->len - 1] : NULL;
    if (dates->len > 2)
        nadir_notes_add(parts, _("%u dates from %s to %s"), dates->len, first, last);
    else if (dates->len == 2)
        nadir_notes_add(parts, _("%s and %s"), first, last);
    else if (first != NULL)
        nadir_notes_add(parts, "%s", first);
    return join(page->arena, parts, ", ");
}

static void add_credit(GPtrArray *parts, const NadirAcquisition *acquisition)
{
    g_autofree char *name =
        g_strdup_printf("%s %s", acquisition->spacecraft != NULL ? acquisition->spacecraft : "",
                        acquisition->sensor != NULL ? acquisition->sensor : "");
    if (acquisition->is_simulated) {
        nadir_notes_add(parts, "%s", _("Simulated data"));
        return;
    }
    for (guint i = 0; i < G_N_ELEMENTS(credits); i++) {
        if (!g_regex_match_simple(credits[i].pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            continue;
        if (credits[i].has_year && acquisition->date != NULL)
            nadir_notes_add(parts, "%s %.4s", _(credits[i].credit), acquisition->date);
        else
            nadir_notes_add(parts, "%s", _(credits[i].credit));
    }
}

const char *nadir_describe_credit(const NadirPage *page)
{
    if (page->options->credit != NULL)
        return page->options->credit;
    GPtrArray *parts = nadir_arena_string_list(page->arena);
    for (guint i = 0; i < page->layers->len; i++) {
        g_autoptr(GPtrArray) acquisitions =
            list_acquisitions(page, ((const NadirMapLayer *)page->layers->pdata[i])->frame);
        for (guint j = 0; j < acquisitions->len; j++)
            add_credit(parts, acquisitions->pdata[j]);
    }
    return join(page->arena, parts, ". ");
}
