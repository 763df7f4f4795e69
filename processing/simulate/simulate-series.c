/* A forest with seasons, in which plots are cleared on known days. Clouds are already masked, but
 * for a little haze. */
#include "base/error.h"
#include "base/hash.h"
#include "export/export.h"
#include "methods/time/harmonics.h"
#include "simulate/landscape.h"
#include "simulate/noise.h"
#include "simulate/simulate.h"

#include <errno.h>

enum {
    BAND_COUNT = 6,
    PLOT_WIDTH = 14,
    PLOT_HEIGHT = 10,
    SCALE = 10000,
};

enum {
    SEED_PLOTS,
    SEED_CANOPY,
    SEED_CLOUDS,
    SEED_NOISE
};

/* Reflectances from blue to SWIR 2: the mean, and what the height of the season adds. */
typedef struct {
    float mean[BAND_COUNT], seasonal[BAND_COUNT];
} Cover;

static const Cover forest = {{0.025F, 0.045F, 0.030F, 0.300F, 0.130F, 0.055F},
                             {-0.002F, 0.002F, -0.005F, 0.045F, 0.005F, -0.005F}};
static const Cover pasture = {{0.055F, 0.085F, 0.100F, 0.250F, 0.270F, 0.170F},
                              {-0.008F, -0.003F, -0.025F, 0.050F, -0.030F, -0.035F}};

typedef struct {
    guint64 seed;
    double year; /* of the scene */
    double first_clearing, last_clearing;
    gint64 width;
} Settings;

/* The decimal year in which a pixel's plot is cleared, or NaN. Clearing spreads from the west. */
static double find_clearing(const Settings *settings, int x, int y)
{
    const guint64 seed = nadir_hash(settings->seed, SEED_PLOTS);
    const int row = y / PLOT_HEIGHT;
    const int column = (x + (int)(PLOT_WIDTH * nadir_uniform_at(seed, -1, row))) / PLOT_WIDTH;
    const double east = fmin((double)column * PLOT_WIDTH / (double)settings->width, 1);
    if (nadir_uniform_at(seed, column, row) > 0.55 - 0.5 * east)
        return NAN;
    const double lateness = 0.7 * east + 0.3 * nadir_uniform_at(~seed, column, row);
    return settings->first_clearing +
           lateness * (settings->last_clearing - settings->first_clearing);
}

static gboolean read_clearings(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const NadirRect area = outputs->area;
    for (int y = area.y; y < nadir_rect_bottom(area); y++)
        for (int x = area.x; x < nadir_rect_right(area); x++)
            *(float *)nadir_plane_at(outputs, x, y) = (float)find_clearing(node->settings, x, y);
    return TRUE;
}

static float *new_field(guint64 seed, int size, NadirRect area)
{
    float *values = g_new(float, (size_t)area.width *area.height);
    nadir_fractal_fill((NadirFractal){.seed = seed, .size = size, .roughness = 0.6F}, area, values);
    return values;
}

static gboolean read_scene(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Settings *settings = node->settings;
    const NadirRect area = outputs->area;
    const guint64 day_seed = nadir_hash(settings->seed, llround(settings->year * 1000));
    g_autofree float *canopy = new_field(nadir_hash(settings->seed, SEED_CANOPY), 32, area);
    g_autofree float *clouds = new_field(nadir_hash(day_seed, SEED_CLOUDS), 64, area);
    const float cloud_level = 0.7F * nadir_uniform_at(day_seed, 0, 0);
    const float season = (float)cos(2 * G_PI * (settings->year - 0.1));
    for (int i = 0; i < area.width * area.height; i++) {
        const int x = area.x + i % area.width;
        const int y = area.y + i / area.width;
        const Cover *cover = settings->year >= find_clearing(settings, x, y) ? &pasture : &forest;
        const float haze = clouds[i] > cloud_level - 0.01F ? 0.06F : 0;
        for (int band = 0; band < BAND_COUNT; band++) {
            const float clear = cover->mean[band] + season * cover->seasonal[band];
            const float noise = nadir_noise_at(day_seed + SEED_NOISE + band, x, y);
            const float value = clear * (1 + 0.25F * canopy[i] + 0.05F * noise) + haze;
            guint16 *sample = nadir_plane_at(&outputs[band], x, y);
            *sample = clouds[i] > cloud_level ? 0 : (guint16)lroundf(SCALE * value);
        }
    }
    return TRUE;
}

static NadirImage *new_image(NadirArena *arena, const NadirImage *like, NadirNode source)
{
    source.width = like->grid.width;
    source.height = like->grid.height;
    const NadirNode *node = nadir_node_new(arena, &source);
    NadirImage *image = nadir_image_new(arena, like, node->output_count);
    for (int i = 0; i < image->band_count; i++)
        image->signals[i] = nadir_node_output(node, i);
    return image;
}

static const NadirImage *new_scene(NadirArena *arena, const NadirImage *like, Settings settings,
                                   const char *date)
{
    static const NadirOperation operation = {.name = "forest", .read = read_scene};
    NadirImage *scene = new_image(arena, like,
                                  (NadirNode){.operation = &operation,
                                              NADIR_SETTINGS(settings),
                                              .encoding = {.type = NADIR_UINT16, .has_fill = TRUE},
                                              .output_count = BAND_COUNT});
    scene->acquisition.date = date;
    for (int i = 0; i < BAND_COUNT; i++) {
        NadirBand *band = &scene->bands[i];
        *band = nadir_band_derived(nadir_role_name(NADIR_ROLE_BLUE + i), NADIR_QUANTITY_COUNTS);
        band->role = NADIR_ROLE_BLUE + i;
        band->nodata = 0;
        band->calibration.product.gain = 1.0 / SCALE;
    }
    return scene;
}

static const NadirImage *new_clearings(NadirArena *arena, const NadirImage *like, Settings settings)
{
    static const NadirOperation operation = {.name = "clearings", .read = read_clearings};
    NadirImage *image = new_image(
        arena, like,
        (NadirNode){.operation = &operation, NADIR_SETTINGS(settings), .encoding = NADIR_VALUES});
    image->bands[0] = nadir_band_derived("date", NADIR_QUANTITY_UNKNOWN);
    image->bands[0].unit = "year";
    return image;
}

static gboolean write_image(NadirRun *run, const NadirImage *image, const char *path,
                            GError **error)
{
    if (!nadir_simulation_check_replaceable(path, error))
        return FALSE;
    NadirExport export = {.image = image, .compression = NADIR_COMPRESS_NONE};
    g_autoptr(NadirStagedFile) file = nadir_export_write(run, &export, path, error);
    return file != NULL && nadir_staged_file_commit(file, error);
}

gboolean nadir_simulate_series(NadirRun *run, const NadirSeriesSimulation *simulation,
                               const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return nadir_fail_file(error, folder, _("It cannot be written: %s."), g_strerror(errno));
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirSimulation *scene = &simulation->scene;
    const NadirImage *like = nadir_landscape_new(arena, scene->width, scene->height, 1, FALSE);
    const double first_day = nadir_date_to_days("2016-01-05");
    const double last_day = first_day + (simulation->date_count - 1) * simulation->days_apart;
    Settings settings = {.seed = scene->seed,
                         .first_clearing = nadir_decimal_year(first_day) + 2,
                         .last_clearing = nadir_decimal_year(last_day) - 1,
                         .width = scene->width};
    for (int i = 0; i < simulation->date_count; i++) {
        const double day = first_day + i * simulation->days_apart;
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((gint64)day * 24 * 60 * 60);
        g_autofree char *date = g_date_time_format(time, "%F");
        g_autofree char *path = g_strdup_printf("%s/SIMULATED_%s.tif", folder, date);
        settings.year = nadir_decimal_year(day);
        if (!write_image(run, new_scene(arena, like, settings, date), path, error))
            return FALSE;
    }
    g_autofree char *stem = g_canonicalize_filename(folder, NULL);
    g_autofree char *path = g_strconcat(stem, "_clearings.tif", NULL);
    return write_image(run, new_clearings(arena, like, settings), path, error);
}
