/* Puts a raw scene on a map. Where each pixel of the map lies in the scene is found at three
 * heights, and the ground's own height chooses between them. The kernel is then the usual warp. */
#include "base/hash.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/registration/target-grid.h"
#include "methods/statistics/regression.h"
#include "methods/topography/incidence.h"
#include "modules/ortho/camera.h"
#include "modules/ortho/ortho-maths.h"
#include "raster/resample/bounds-maths.h"
#include "raster/transformer.h"
#include "source/formats/projection.h"

static const NadirParameter parameters[] = {
    {NADIR_DEM_PARAMETER},
    {"height", N_("Constant elevation"), N_("In place of a DEM"), .type = NADIR_PARAMETER_NUMBER,
     .unit = "m", .range = {-1000, 10000}, .digits = 1, .unless = "dem"},
    {"geoid", N_("Geoid height"),
     N_("Is added to the heights: how far sea level lies above the ellipsoid there. auto takes it "
        "from "
        "the DEM's vertical datum, or else from EGM96"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "auto", .may_be_automatic = TRUE, .unit = "m",
     .range = {-1000, 1000}, .slider = {-110, 90}, .digits = 1},
    {0},
};

enum {
    EDGE_POINTS = 17, /* along each side of the scene */
    MAX_SAMPLES = 1 << 18,
    EPSG_EGM96_HEIGHT = 5773,
    EPSG_UTM_NORTH = 32600, /* plus the zone */
    EPSG_UTM_SOUTH = 32700,
};

typedef struct {
    double geoid;              /* NaN if heights have no effect */
    const NadirNode *coverage; /* a regression over the DEM, or NULL */
} Detail;

static const NadirProjection *choose_utm_zone(NadirArena *arena, const NadirCamera *camera,
                                              const NadirGrid *raw, GError **error)
{
    NadirPosition middle = {raw->width / 2.0, raw->height / 2.0};
    const NadirTransformer *to_degrees = nadir_transformer_find(camera->crs, NADIR_DEGREES);
    nadir_camera_to_ground(camera, camera->middle_height, &middle, 1);
    if (to_degrees != NULL)
        nadir_transformer_apply(to_degrees, &middle, 1);
    if (to_degrees == NULL || !(fabs(middle.y) <= 90 && fabs(middle.x) <= 360)) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The RPCs or control points lead to no place on the earth."));
        return NULL;
    }
    int zone = (int)floor((middle.x + 540) / 6) % 60 + 1;
    const char *code = nadir_arena_printf(arena, "EPSG:%d",
                                          (middle.y >= 0 ? EPSG_UTM_NORTH : EPSG_UTM_SOUTH) + zone);
    const NadirProjection *crs = nadir_projection_from_text(arena, code);
    if (crs == NULL)
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("%s cannot show the ground of this scene."), code);
    return crs;
}

/* Walks clockwise round the scene from its top left corner, with one side for each unit. */
static NadirPosition point_on_outline(const NadirGrid *raw, double sides)
{
    return (NadirPosition){raw->width * CLAMP(MIN(sides, 3 - sides), 0, 1),
                           raw->height * CLAMP(MIN(sides - 1, 4 - sides), 0, 1)};
}

/* A grid that holds the scene at any height, with pixels as large as its own. It is in the CRS
 * of the control points if that is projected, and else in the scene's UTM zone. */
static gboolean find_ground_grid(NadirArena *arena, const NadirCamera *camera, const NadirGrid *raw,
                                 NadirGrid *ground, GError **error)
{
    const NadirProjection *crs = !camera->has_rpc && raw->projection->metres_per_unit > 0
                                     ? raw->projection
                                     : choose_utm_zone(arena, camera, raw, error);
    if (crs == NULL)
        return FALSE;
    const NadirTransformer *to_map = nadir_transformer_find(camera->crs, crs->definition);
    NadirPosition low = {INFINITY, INFINITY};
    NadirPosition high = {-INFINITY, -INFINITY};
    NadirPosition ring[4 * EDGE_POINTS];
    double area = 0;
    for (int side = -1; to_map != NULL && side <= 1; side += 2) {
        for (int i = 0; i < 4 * EDGE_POINTS; i++) {
            ring[i] = point_on_outline(raw, (double)i / EDGE_POINTS);
        }
        nadir_camera_to_ground(camera, camera->middle_height + side * camera->height_range, ring,
                               4 * EDGE_POINTS);
        nadir_transformer_apply(to_map, ring, G_N_ELEMENTS(ring));
        for (int i = 0; i < 4 * EDGE_POINTS; i++) {
            NadirPosition next = ring[(i + 1) % (4 * EDGE_POINTS)];
            /* The shoelace formula, as the mean over both heights. */
            area += (ring[i].x - next.x) * (ring[i].y + next.y - 2 * ring->y) / 4;
            low = (NadirPosition){fmin(low.x, ring[i].x), fmin(low.y, ring[i].y)};
            high = (NadirPosition){fmax(high.x, ring[i].x), fmax(high.y, ring[i].y)};
        }
    }
    double size = sqrt(fabs(area) / raw->width / raw->height);
    double width = ceil((high.x - low.x) / size);
    double height = ceil((high.y - low.y) / size);
    if (!(width >= 1 && height >= 1 && width <= NADIR_MAX_SIDE && height <= NADIR_MAX_SIDE))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The RPCs or control points lead to no place on the earth."));
    *ground = (NadirGrid){.width = (int)width,
                          .height = (int)height,
                          .has_transform = TRUE,
                          .transform = {low.x, size, 0, high.y, 0, -size},
                          .projection = crs};
    return TRUE;
}

typedef struct {
    const NadirCamera *camera;
    const NadirTransformer *to_camera;
    NadirGrid target;
    double height, scale; /* of the scene's pixels, in a preview */
} ViewGeometry;

static void map_to_raw_pixels(const void *data, NadirPosition *positions, int count)
{
    const ViewGeometry *geometry = data;
    for (int i = 0; i < count; i++) {
        double map[2];
        nadir_grid_to_map(&geometry->target, positions[i].x + 0.5, positions[i].y + 0.5, map);
        positions[i] = (NadirPosition){map[0], map[1]};
    }
    nadir_transformer_apply(geometry->to_camera, positions, count);
    nadir_camera_to_pixels(geometry->camera, geometry->height, positions, count);
    for (int i = 0; i < count; i++)
        positions[i] = (NadirPosition){positions[i].x * geometry->scale - 0.5,
                                       positions[i].y * geometry->scale - 0.5};
}

static NadirPixelTransform mapping_at_height(NadirArena *arena, ViewGeometry geometry,
                                             double height)
{
    geometry.height = height;
    guint64 key =
        nadir_hash_bytes(nadir_hash(geometry.camera->key, nadir_grid_key(&geometry.target)),
                         (double[]){height, geometry.scale}, 2 * sizeof(double));
    key = nadir_hash_bytes(key, geometry.camera->crs, strlen(geometry.camera->crs));
    return (NadirPixelTransform){.apply = map_to_raw_pixels,
                                 .data = nadir_arena_copy(arena, &geometry, sizeof geometry),
                                 .key = key,
                                 .width = geometry.target.width,
                                 .height = geometry.target.height};
}

static void append_range(void *total, const void *partial)
{
    g_byte_array_append(total, partial, sizeof(NadirOffsetRange));
}

static GBytes *find_bounds(const NadirNode *node, NadirRun *run, GError **error)
{
    g_autoptr(GByteArray) ranges = g_byte_array_new();
    NadirReduction reduction = {.kernel = "ortho-bounds",
                                .settings = NULL,
                                .partial_size = sizeof(NadirOffsetRange),
                                .block_size = NADIR_BOUNDS_CELL,
                                .merge = append_range};
    if (!nadir_reduce(run, node, &reduction, nadir_node_bounds(node), ranges, error))
        return NULL;
    return g_byte_array_free_to_bytes(g_steal_pointer(&ranges));
}

static NadirOffsets follow_terrain(const NadirBuild *build, ViewGeometry geometry, NadirAffine map,
                                   NadirSignal dem, double geoid)
{
    static const NadirOperation interpolation = {.name = "ortho-offsets"};
    static const NadirOperation bounds = {.name = "ortho-bounds", .analyse = find_bounds};
    const NadirCamera *camera = geometry.camera;
    NadirSignal inputs[2][4] = {{dem}, {dem}};
    for (int i = 1; i <= 3; i++) {
        NadirPixelTransform way = mapping_at_height(
            build->arena, geometry, camera->middle_height + (i - 2) * camera->height_range);
        way.map = map;
        NadirOffsets level = nadir_offsets_new(build->arena, &way);
        inputs[0][i] = level.planes[0];
        inputs[1][i] = level.planes[1];
    }
    NadirHeightLevels levels = {.middle = (float)(camera->middle_height - geoid),
                                .per_metre = (float)(1 / camera->height_range)};
    NadirOffsets offsets;
    for (int axis = 0; axis < 2; axis++)
        offsets.planes[axis] = nadir_build_node(build, (NadirNode){.operation = &interpolation,
                                                                   .inputs = inputs[axis],
                                                                   .input_count = 4,
                                                                   NADIR_SETTINGS(levels),
                                                                   .encoding = NADIR_VALUES});
    NadirNode bounds_node = {.operation = &bounds, .inputs = offsets.planes, .input_count = 2};
    offsets.bounds = nadir_build_node(build, bounds_node).node;
    return offsets;
}

/* At the scene's middle. A geoid whose grid is not installed is within a few metres of EGM96. */
static gboolean find_geoid(const NadirBuild *build, const ViewGeometry *geometry, double *geoid,
                           GError **error)
{
    *geoid = nadir_build_number(build, "geoid");
    if (!isnan(*geoid))
        return TRUE;
    int code = 0;
    if (nadir_step_get(build->step, "dem") != NULL) {
        const NadirImage *dem = nadir_build_raster(build, "dem", error);
        if (dem == NULL)
            return FALSE;
        code = dem->grid.projection != NULL ? dem->grid.projection->vertical_code : 0;
    }
    const NadirGrid *raw =
        build->exact != NULL ? &build->exact->input->grid : &build->scenes[0]->grid;
    NadirPosition middle = {raw->width / 2.0, raw->height / 2.0};
    nadir_camera_to_ground(geometry->camera, geometry->camera->middle_height, &middle, 1);
    if (code != 0)
        *geoid = code == NADIR_ELLIPSOIDAL ? 0 : nadir_geoid_height(code, middle);
    if (isnan(*geoid))
        *geoid = nadir_geoid_height(EPSG_EGM96_HEIGHT, middle);
    return !isnan(*geoid) ||
           nadir_fail(
               error, NADIR_ERROR_SCENE,
               _("PROJ has no grid of the EGM96 geoid here. Install its data, or give --geoid "
                 "in metres."));
}

static gboolean align(NadirBuild *build, ViewGeometry geometry, NadirAlignment *alignment,
                      GError **error)
{
    const NadirValue *flat = nadir_step_get(build->step, "height");
    gboolean has_dem = nadir_step_get(build->step, "dem") != NULL;
    gboolean is_flat = !geometry.camera->has_rpc || (flat != NULL && !has_dem);
    if (!geometry.camera->has_rpc && (has_dem || flat != NULL))
        nadir_build_note(build, _("The scene has no RPCs, so it is placed by its control points, "
                                  "and heights have no effect."));
    Detail *detail = nadir_arena_copy(build->arena, &(Detail){.geoid = NAN}, sizeof(Detail));
    build->detail = detail;
    if (geometry.camera->has_rpc && !find_geoid(build, &geometry, &detail->geoid, error))
        return FALSE;
    double height = geometry.camera->has_rpc && is_flat ? flat->numbers[0] + detail->geoid
                                                        : geometry.camera->middle_height;
    if (geometry.to_camera == NULL ||
        !nadir_alignment_fit(alignment, build->arena,
                             mapping_at_height(build->arena, geometry, height)))
        return nadir_fail(error, NADIR_ERROR_SCENE, _("%s cannot show the ground of this scene."),
                          nadir_grid_crs(&geometry.target));
    if (is_flat)
        return TRUE;
    const NadirImage *dem = nadir_build_dem(build, &geometry.target, error);
    if (dem == NULL)
        return FALSE;
    alignment->offsets =
        follow_terrain(build, geometry, alignment->map, *dem->signals, detail->geoid);
    detail->coverage = nadir_regression_node(
        build->arena, *dem->signals, *dem->signals,
        (NadirSampling){.area = nadir_grid_bounds(&geometry.target), .max_pixels = MAX_SAMPLES},
        build->position);
    return TRUE;
}

static const NadirImage *build_ortho(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirGrid *raw = build->exact != NULL ? &build->exact->input->grid : &input->grid;
    ViewGeometry geometry = {.camera = nadir_camera_new(build->arena, raw, error),
                             .scale = ldexp(1, -build->level)};
    NadirGrid ground;
    if (geometry.camera == NULL ||
        !find_ground_grid(build->arena, geometry.camera, raw, &ground, error) ||
        !nadir_build_target(build, &ground, &geometry.target, error))
        return NULL;
    const char *crs = nadir_grid_definition(&geometry.target);
    geometry.to_camera = nadir_transformer_find(crs != NULL ? crs : ground.projection->definition,
                                                geometry.camera->crs);
    NadirAlignment alignment = {.step = build->position};
    if (!align(build, geometry, &alignment, error))
        return NULL;
    NadirImage *output = nadir_image_copy(build->arena, input);
    output->grid = geometry.target;
    output->side_band_count = 0;
    for (int i = 0; i < input->band_count; i++)
        output->signals[i] =
            nadir_alignment_apply(&alignment, build->arena, &output->bands[i], input->signals[i],
                                  nadir_build_choice(build, "resample"));
    return output;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    insight->parameter = "geoid";
    insight->automatic_value = detail->geoid;
    if (detail->coverage == NULL)
        return TRUE;
    const NadirRegression *coverage = nadir_run_analyse(run, detail->coverage, error);
    if (coverage == NULL)
        return FALSE;
    if (coverage->count == 0)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The model has no heights under the scene. Give one that covers it."));
    if (coverage->count < 0.995 * coverage->sampled)
        insight->summary =
            nadir_arena_printf(insight->arena,
                               _("The heights cover only %.0f %% of the scene, and the rest "
                                 "becomes no data. Give a model that covers all of it."),
                               floor(100 * coverage->count / coverage->sampled));
    return TRUE;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirInsight insight = {arena};
    if (!explain(stage, run, &insight, error))
        return FALSE;
    if (insight.summary != NULL)
        nadir_stage_note(stage, "%s", insight.summary);
    nadir_json_set_number(result, "geoid", ((const Detail *)stage->detail)->geoid);
    json_object_set_string_member(result, "model",
                                  stage->input->grid.rpc != NULL ? "rpc" : "control points");
    return TRUE;
}

const NadirModule nadir_module_ortho = {
    .name = "ortho",
    .title = N_("Orthorectification"),
    .help = N_("Orthorectifies a raw scene by its RPCs and a DEM, or rectifies it by its ground "
               "control points."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_target_parameters, NULL},
    .examples =
        (const char *const[]){"--dem heights.tif --geoid 20", "--height 300 --crs EPSG:4326", NULL},
    .build = build_ortho,
    .report = report,
    .explain = explain,
};
