#include "methods/registration/warp.h"

const NadirChoice nadir_resampling_choices[] = {{"nearest", N_("Nearest neighbour")},
                                                {"bilinear", N_("Bilinear")},
                                                {"cubic", N_("Cubic")},
                                                {"lanczos", N_("Lanczos")},
                                                {0}};

static gboolean changes_nothing(const NadirNode *source, const NadirWarpRequest *request)
{
    const NadirAffine *map = &request->map;
    return request->analysis == NULL && nadir_affine_is_shift(map) &&
           map->x[0] + request->area.x == 0 && map->y[0] + request->area.y == 0 &&
           request->area.width == source->width && request->area.height == source->height;
}

NadirSignal nadir_build_warp(const NadirBuild *build, NadirSignal band, NadirWarpRequest request)
{
    static const NadirOperation warp = {
        .name = "warp", .exact_area = nadir_warp_input_area, .takes_tiled_planes = TRUE};
    if (build->level == 0 && changes_nothing(band.node, &request))
        return band;

    NadirWarping warping = {.map = request.map,
                            .index = request.index,
                            .level = build->level,
                            .x = request.area.x,
                            .y = request.area.y,
                            .method = request.is_classes ? NADIR_RESAMPLE_NEAREST : request.method};
    const gboolean has_byte_codes = request.is_classes && band.node->encoding.type == NADIR_UINT8;
    double scale = sqrt(fabs(nadir_affine_determinant(&request.map)));
    return nadir_build_node(build, (NadirNode){
                                       .operation = &warp,
                                       .inputs = &band,
                                       .input_count = 1,
                                       .analysis = request.analysis,
                                       NADIR_SETTINGS(warping),
                                       .encoding = has_byte_codes ? NADIR_CLASSES : NADIR_VALUES,
                                       .width = request.area.width,
                                       .height = request.area.height,
                                       .shrink = (int)CLAMP(round(scale), 1, NADIR_TILE),
                                   });
}
