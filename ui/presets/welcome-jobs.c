#include "ui/presets/welcome-jobs.h"

#include "base/error.h"
#include "engine/sweep.h"
#include "raster/features/shapes.h"
#include "simulate/simulate.h"
#include "source/products/scene-open.h"
#include "ui/presets/presets.h"
#include "ui/presets/spectral-presets.h"

#include <errno.h>

enum {
    WIDTH = 1200,
    HEIGHT = 1000,
    FIELD = 8, /* the side of a training square */
    FIELDS_OF_A_CLASS = 9,
};

const NadirJobText nadir_job_texts[NADIR_JOB_COUNT] = {
    {N_("Vegetation in an Area"), N_("NDVI without clouds, measured in polygons"),
     N_("Press P to draw an area, or drop a file of polygons.")},
    {N_("Land Cover"), N_("Paint a few fields, and map the rest"),
     N_("Name a class, and paint ground that has it.")},
    {N_("Change"), N_("What differs between two dates, in hectares"),
     N_("Drop a second date, and choose Compare.")},
    {N_("Minerals"), N_("Find, name and unmix the materials of a cube"),
     N_("Drop a spectral library to name the targets.")},
};

NadirProject *nadir_job_project_new(NadirJobKind kind, const GPtrArray *scenes,
                                    NadirDisplayOptions *options)
{
    NadirProject *project = nadir_project_new();
    *options = nadir_display_options_new();
    for (guint i = 0; i < scenes->len; i++) {
        NadirLayer *layer = nadir_preset_layer(scenes->pdata[i]);
        if (kind == NADIR_JOB_VEGETATION || kind == NADIR_JOB_LAND_COVER) {
            nadir_preset_mask_clouds(layer);
            nadir_layer_switch_on(layer, kind == NADIR_JOB_VEGETATION ? "index" : "classify");
        }
        layer->view = kind == NADIR_JOB_MINERALS ? NADIR_VIEW_TARGETS : layer->view;
        nadir_project_add_layer(project, layer);
    }
    g_autoptr(NadirProject) compared = nadir_project_copy(project);
    if (kind != NADIR_JOB_CHANGE || scenes->len != 2 ||
        !nadir_preset_compare(compared, nadir_project_layer_at(project, 0)->id, project->selected,
                              options, NULL))
        return project;
    nadir_project_unref(project);
    return g_steal_pointer(&compared);
}

static void add_polygon(NadirFeatures *features, const NadirGrid *grid, NadirPosition *corners,
                        int count, const char *const *values)
{
    NadirFeature polygon = {.vertices = corners,
                            .vertex_count = count,
                            .rings = &(NadirRing){.end = count},
                            .ring_count = 1,
                            .values = (char **)values};
    g_ptr_array_add(features->items,
                    nadir_features_take_from_pixels(features, grid, &polygon, NULL));
}

static void add_area(NadirProject *project, const NadirGrid *grid)
{
    g_autoptr(NadirFeatures) area =
        nadir_features_new(nadir_grid_definition(grid), (const char *const[]){"name", NULL});
    add_polygon(area, grid,
                (NadirPosition[]){{420, 260}, {700, 220}, {810, 470}, {620, 640}, {390, 520}}, 5,
                (const char *const[]){_("Study area"), NULL});
    nadir_project_add_set(project, _("Regions"), area);
}

static gboolean is_even(const float *codes, int x, int y)
{
    gboolean is_one = TRUE;
    for (int i = 0; i < FIELD * FIELD; i++)
        is_one = is_one && codes[(y + i / FIELD) * WIDTH + x + i % FIELD] == codes[y * WIDTH + x];
    return is_one;
}

/* Squares that the truth shows to be of one class, from places that fill the scene evenly. */
static gboolean add_training(NadirProject *project, const char *folder, NadirRun *run,
                             GError **error)
{
    const char *const classes[][3] = {
        {_("water"), "#2361c4"}, {_("vegetation"), "#469c45"}, {_("soil"), "#c4904f"}};
    g_autofree char *path = g_build_filename(folder, "0", "SIMULATED_TM_truth.TIF", NULL);
    g_autoptr(NadirScene) truth = nadir_scene_open_file(path, error);
    const NadirGrid *grid = truth != NULL ? &truth->image->grid : NULL;
    g_autofree float *codes = truth != NULL ? nadir_read_values(run, truth->image->signals, 1,
                                                                nadir_grid_bounds(grid), error)
                                            : NULL;
    if (codes == NULL)
        return FALSE;
    g_autoptr(NadirFeatures) fields = nadir_features_new(
        nadir_grid_definition(grid), (const char *const[]){"class", "colour", NULL});
    int counts[G_N_ELEMENTS(classes)] = {0};
    for (int i = 0; i < 3000; i++) {
        const int x = (int)(fmod(i * 0.7549, 1) * (WIDTH - FIELD)),
                  y = (int)(fmod(i * 0.5698, 1) * (HEIGHT - FIELD));
        const int class = is_even(codes, x, y) ? (int)codes[y * WIDTH + x] - 1 : -1;
        if (class >= 0 && class < (int)G_N_ELEMENTS(classes) && counts[class]++ < FIELDS_OF_A_CLASS)
            add_polygon(
                fields, grid,
                (NadirPosition[]){{x, y}, {x + FIELD, y}, {x + FIELD, y + FIELD}, {x, y + FIELD}},
                4, classes[class]);
    }
    const char *name = nadir_project_add_set(project, _("Training"), fields)->name;
    nadir_preset_use_set(nadir_project_edit_layer(project, project->selected),
                         NADIR_LAND_COVER_TRAINING, name);
    return TRUE;
}

static gboolean add_library(NadirProject *project, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "SIMULATED_CUBE_endmembers.csv", NULL);
    g_autoptr(NadirValue) library = nadir_preset_load_library(path, error);
    if (library != NULL)
        nadir_preset_use_library(nadir_project_edit_layer(project, project->selected), library);
    return library != NULL;
}

static gboolean add_simulated(GPtrArray *scenes, NadirJobKind kind, const char *folder,
                              NadirRun *run, GError **error)
{
    const NadirCubeSimulation cube = {{360, 300, 1}, 224, 6, 0.002};
    const gboolean is_cube = kind == NADIR_JOB_MINERALS, is_later = scenes->len > 0;
    g_autofree char *path = g_build_filename(folder,
                                             is_cube    ? "SIMULATED_CUBE.img"
                                             : is_later ? "1"
                                                        : "0",
                                             NULL);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return nadir_fail_file(error, folder, _("It cannot be written: %s."), g_strerror(errno));
    if (is_cube ? !nadir_simulate_cube(run, &cube, path, error)
                : !nadir_simulate_landsat(run, (NadirSimulation){WIDTH, HEIGHT, 1, is_later}, path,
                                          error))
        return FALSE;
    NadirScene *scene = nadir_scene_open((const char *const[]){path, NULL}, error);
    if (scene != NULL)
        g_ptr_array_add(scenes, scene);
    return scene != NULL;
}

NadirProject *nadir_job_example_new(NadirJobKind kind, const char *folder, NadirRun *run,
                                    NadirDisplayOptions *options, GError **error)
{
    g_autoptr(GPtrArray) scenes = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref);
    while (scenes->len < (kind == NADIR_JOB_CHANGE ? 2 : 1))
        if (!add_simulated(scenes, kind, folder, run, error))
            return NULL;
    g_autoptr(NadirProject) project = nadir_job_project_new(kind, scenes, options);
    if (kind == NADIR_JOB_VEGETATION)
        add_area(project, &((const NadirScene *)scenes->pdata[0])->image->grid);
    if ((kind == NADIR_JOB_LAND_COVER && !add_training(project, folder, run, error)) ||
        (kind == NADIR_JOB_MINERALS && !add_library(project, folder, error)))
        return NULL;
    return g_steal_pointer(&project);
}
