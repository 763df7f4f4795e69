#include "ui/presets/welcome-jobs.h"

#include "base/error.h"
#include "engine/sweep.h"
#include "raster/features/shapes.h"
#include "simulate/simulate.h"
#include "source/products/scene-open.h"
#include "ui/presets/presets.h"
#include "ui/presets/spectral-presets.h"

#include "source/products/scene-list.h"
#include <errno.h>

enum {
    WIDTH = 1200,
    HEIGHT = 1000,
    SQUARE_SIDE = 8, /* the side of a training square */
    SQUARES_PER_CLASS = 9,
    CANDIDATE_SQUARES = 3000,
};

const NadirJobText nadir_job_texts[NADIR_JOB_COUNT] = {
    {N_("Vegetation in an Area"), N_("NDVI without clouds, measured in polygons"),
     N_("Press P to draw an area, or drop a file of polygons."), "vegetation.jpg"},
    {N_("Land Cover"), N_("Paint a few fields, and map the rest"),
     N_("Name a class, and paint ground that has it."), "land-cover.jpg"},
    {N_("Change"), N_("What differs between two dates, in hectares"),
     N_("Drop a second date, and choose Compare."), "change.jpg"},
    {N_("Forest Loss"), N_("When each plot was cleared, from years of scenes"),
     N_("Click a clearing to see its dates."), "forest-loss.jpg"},
    {N_("Minerals"), N_("Find, name and unmix the materials of a cube"),
     N_("Drop a spectral library to name the targets."), "minerals.jpg"},
};

NadirProject *nadir_job_project_new(NadirJobKind kind, const GPtrArray *scenes,
                                    NadirDisplayOptions *options)
{
    NadirProject *project = nadir_project_new();
    *options = nadir_display_options_new();
    if (kind == NADIR_JOB_FOREST_LOSS) {
        nadir_preset_map_forest_loss(project, scenes);
        return project;
    }
    for (guint i = 0; i < scenes->len; i++) {
        NadirLayer *layer = nadir_preset_layer(scenes->pdata[i]);
        if (kind == NADIR_JOB_VEGETATION || kind == NADIR_JOB_LAND_COVER) {
            nadir_preset_mask_clouds(layer);
            nadir_layer_switch_on(layer, kind == NADIR_JOB_VEGETATION ? "index" : "classify");
        }
        if (kind == NADIR_JOB_MINERALS)
            layer->view = NADIR_VIEW_TARGETS;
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
                    nadir_features_convert_from_pixels(features, grid, &polygon, NULL));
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

static gboolean is_uniform_square(const float *codes, int x, int y)
{
    for (int row = y; row < y + SQUARE_SIDE; row++)
        for (int column = x; column < x + SQUARE_SIDE; column++)
            if (codes[row * WIDTH + column] != codes[y * WIDTH + x])
                return FALSE;
    return TRUE;
}

/* Adds squares that the truth shows to be of one class. Their positions follow the R2
 * low-discrepancy sequence, which fills the scene evenly. */
static gboolean add_training(NadirProject *project, const char *folder, NadirRun *run,
                             GError **error)
{
    const char *const classes[][3] = {
        {_("water"), "#2361c4"}, {_("vegetation"), "#469c45"}, {_("soil"), "#c4904f"}};
    g_autofree char *path = g_build_filename(folder, "0", "SIMULATED_TM_truth.TIF", NULL);
    g_autoptr(NadirScene) truth = nadir_scene_open_file(path, error);
    if (truth == NULL)
        return FALSE;
    const NadirGrid *grid = &truth->image->grid;
    g_autofree float *codes =
        nadir_read_values(run, truth->image->signals, 1, nadir_grid_bounds(grid), error);
    if (codes == NULL)
        return FALSE;
    g_autoptr(NadirFeatures) fields = nadir_features_new(
        nadir_grid_definition(grid), (const char *const[]){"class", "colour", NULL});
    int counts[G_N_ELEMENTS(classes)] = {0};
    for (int i = 0; i < CANDIDATE_SQUARES; i++) {
        const int x = (int)(fmod(i * 0.7549, 1) * (WIDTH - SQUARE_SIDE));
        const int y = (int)(fmod(i * 0.5698, 1) * (HEIGHT - SQUARE_SIDE));
        if (!is_uniform_square(codes, x, y))
            continue;
        const int class = (int)codes[y * WIDTH + x] - 1;
        if (class < 0 || class >= (int)G_N_ELEMENTS(classes) || counts[class] == SQUARES_PER_CLASS)
            continue;
        counts[class]++;
        NadirPosition corners[] = {
            {x, y}, {x + SQUARE_SIDE, y}, {x + SQUARE_SIDE, y + SQUARE_SIDE}, {x, y + SQUARE_SIDE}};
        add_polygon(fields, grid, corners, G_N_ELEMENTS(corners), classes[class]);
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

static gboolean simulate(NadirJobKind kind, gboolean is_later, const char *path, NadirRun *run,
                         GError **error)
{
    if (kind == NADIR_JOB_MINERALS) {
        const NadirCubeSimulation cube = {.scene = {.width = 360, .height = 300, .seed = 1},
                                          .band_count = 224,
                                          .material_count = 6,
                                          .noise = 0.002};
        return nadir_simulate_cube(run, &cube, path, error);
    }
    const NadirSimulation landsat = {
        .width = WIDTH, .height = HEIGHT, .seed = 1, .is_later = is_later};
    return nadir_simulate_landsat(run, landsat, path, error);
}

static gboolean add_simulated(GPtrArray *scenes, NadirJobKind kind, const char *folder,
                              NadirRun *run, GError **error)
{
    const gboolean is_later = scenes->len > 0;
    const char *name = is_later ? "1" : "0";
    if (kind == NADIR_JOB_MINERALS)
        name = "SIMULATED_CUBE.img";
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return nadir_fail_file(error, folder, _("It cannot be written: %s."), g_strerror(errno));
    if (!simulate(kind, is_later, path, run, error))
        return FALSE;
    NadirScene *scene = nadir_scene_open((const char *const[]){path, NULL}, error);
    if (scene == NULL)
        return FALSE;
    g_ptr_array_add(scenes, scene);
    return TRUE;
}

static NadirProject *new_forest_example(const char *folder, NadirRun *run,
                                        NadirDisplayOptions *options, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "forest", NULL);
    if (!nadir_simulate_series(run, &NADIR_DEFAULT_SERIES, path, error))
        return NULL;
    g_autoptr(GPtrArray) scenes = nadir_scenes_open_for_join((const char *const[]){path, NULL},
                                                             TRUE, run->cancellable, error);
    if (scenes == NULL)
        return NULL;
    NadirProject *project = nadir_job_project_new(NADIR_JOB_FOREST_LOSS, scenes, options);
    /* Its clouds are masked already, so only the last step of each layer stays. */
    for (guint i = 0; i < project->layers->len; i++) {
        GPtrArray *steps =
            nadir_project_edit_layer(project, nadir_project_layer_at(project, i)->id)->steps;
        g_ptr_array_remove_range(steps, 0, steps->len - 1);
    }
    return project;
}

NadirProject *nadir_job_example_new(NadirJobKind kind, const char *folder, NadirRun *run,
                                    NadirDisplayOptions *options, GError **error)
{
    if (kind == NADIR_JOB_FOREST_LOSS)
        return new_forest_example(folder, run, options, error);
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
