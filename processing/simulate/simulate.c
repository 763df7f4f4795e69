#include "simulate/simulate.h"

#include "base/error.h"
#include "base/number.h"
#include "export/export.h"
#include "simulate/landscape.h"

#include "source/products/scene-open.h"
#include <errno.h>

#define PRODUCT "SIMULATED_TM"

static void add_number(GString *mtl, const char *key, int band, double value)
{
    g_string_append_printf(mtl, "    %s", key);
    if (band > 0)
        g_string_append_printf(mtl, "_BAND_%d", band);
    g_string_append_printf(mtl, " = %s\n", nadir_number_text(round(value * 1e6) / 1e6).text);
}

static void start_group(GString *mtl, const char *previous, const char *name)
{
    g_string_append_printf(mtl, "  END_GROUP = %s\n  GROUP = %s\n", previous, name);
}

static char *make_mtl(NadirSimulation simulation)
{
    const NadirSimulatedBand *bands = nadir_simulated_bands;
    GString *mtl = g_string_new("GROUP = L1_METADATA_FILE\n"
                                "  GROUP = METADATA_FILE_INFO\n"
                                "    ORIGIN = \"Simulated by Nadir. This is not a real scene.\"\n"
                                "    LANDSAT_SCENE_ID = \"" PRODUCT "\"\n"
                                "    DATA_CATEGORY = \"SIMULATED\"\n");
    start_group(mtl, "METADATA_FILE_INFO", "PRODUCT_METADATA");
    g_string_append(mtl, "    DATA_TYPE = \"L1T\"\n"
                         "    SPACECRAFT_ID = \"LANDSAT_5\"\n"
                         "    SENSOR_ID = \"TM\"\n"
                         "    DATE_ACQUIRED = ");
    g_string_append(mtl, simulation.is_later ? "2010-08-04\n" : "2000-08-04\n");
    add_number(mtl, "REFLECTIVE_LINES", 0, simulation.height);
    add_number(mtl, "REFLECTIVE_SAMPLES", 0, simulation.width);
    for (int band = 1; band <= NADIR_TM_BANDS; band++)
        g_string_append_printf(mtl, "    FILE_NAME_BAND_%d = \"" PRODUCT "_B%d.TIF\"\n", band,
                               band);

    start_group(mtl, "PRODUCT_METADATA", "IMAGE_ATTRIBUTES");
    add_number(mtl, "SUN_AZIMUTH", 0, 315);
    add_number(mtl, "SUN_ELEVATION", 0, NADIR_SIMULATED_SUN_ELEVATION);
    add_number(mtl, "EARTH_SUN_DISTANCE", 0, NADIR_SIMULATED_SUN_DISTANCE);
    start_group(mtl, "IMAGE_ATTRIBUTES", "MIN_MAX_RADIANCE");
    for (int i = 0; i < NADIR_TM_BANDS; i++) {
        add_number(mtl, "RADIANCE_MAXIMUM", i + 1, bands[i].radiance_maximum);
        add_number(mtl, "RADIANCE_MINIMUM", i + 1, bands[i].radiance_minimum);
    }
    start_group(mtl, "MIN_MAX_RADIANCE", "MIN_MAX_PIXEL_VALUE");
    for (int i = 0; i < NADIR_TM_BANDS; i++) {
        add_number(mtl, "QUANTIZE_CAL_MAX", i + 1, 255);
        add_number(mtl, "QUANTIZE_CAL_MIN", i + 1, 1);
    }
    start_group(mtl, "MIN_MAX_PIXEL_VALUE", "SIMULATION");
    add_number(mtl, "SEED", 0, (double)simulation.seed);
    for (int i = 0; i < NADIR_TM_BANDS; i++) {
        add_number(mtl, "SHIFT_X", i + 1, bands[i].shift_x);
        add_number(mtl, "SHIFT_Y", i + 1, bands[i].shift_y);
    }
    g_string_append(mtl, "  END_GROUP = SIMULATION\nEND_GROUP = L1_METADATA_FILE\nEND\n");
    return g_string_free(mtl, FALSE);
}

gboolean nadir_simulation_check_replaceable(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autoptr(NadirScene) scene = nadir_scene_open_file(path, NULL);
    if (scene != NULL && scene->image->acquisition.is_simulated)
        return TRUE;
    return nadir_fail_file(error, path,
                           _("It exists and is no simulation, so it is not replaced."));
}

gboolean nadir_simulate_landsat(NadirRun *run, NadirSimulation simulation, const char *folder,
                                GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return nadir_fail_file(error, folder, _("It cannot be written: %s."), g_strerror(errno));

    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirImage *scene = nadir_landscape_new(arena, simulation.width, simulation.height,
                                                  simulation.seed, simulation.is_later);
    for (int i = 0; i < scene->band_count; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/" PRODUCT "_%s.TIF", folder, scene->bands[i].name);
        NadirExport export = {
            .image = nadir_image_new_single(arena, scene, scene->bands[i], scene->signals[i])};
        g_autoptr(NadirStagedFile) file = nadir_export_write(run, &export, path, error);
        if (file == NULL || !nadir_staged_file_commit(file, error))
            return FALSE;
    }

    g_autofree char *path = g_build_filename(folder, PRODUCT "_MTL.txt", NULL);
    g_autofree char *mtl = make_mtl(simulation);
    return g_file_set_contents(path, mtl, -1, error);
}
