/* The warp kernel. It works in squares, within which positions are floats, a vector at a time. */
#include "raster/operations/row.h"
#include "raster/resample/averaging-maths.h"

/* The source as floats, with its edges mirrored. A vector may be loaded around any of them. */
typedef struct {
    const float *values;
    NadirRect area;
    int grid_width, grid_height;
    NadirWideSource inner; /* without the mirrored edges */
} Source;

/* Lanes whose pixels lie side by side in the source are interpolated together. Unless the warp
 * turns or scales much, that is all of them at once. */
NADIR_INLINE NadirVector resample(NadirResampling method, const Source *source,
                                  const NadirWarpSquare *square, NadirAxisPosition x,
                                  NadirAxisPosition y, NadirMask is_wanted)
{
    const NadirTapWeights across = nadir_tap_weights(method, x.fraction);
    const NadirTapWeights down = nadir_tap_weights(method, y.fraction);
    const NadirVector first_x = x.pixel - nadir_vector_columns(0);
    const ptrdiff_t pitch = source->area.width;
    NadirVector values = nadir_vector_of(NAN);
    is_wanted &= x.is_inside & y.is_inside;
    for (unsigned lanes = nadir_mask_bits(is_wanted); lanes != 0;
         lanes = nadir_mask_bits(is_wanted)) {
        int lane = __builtin_ctz(lanes);
        float left = first_x[lane];
        float top = y.pixel[lane];
        ptrdiff_t row = square->origin[1] - source->area.y + (int)top;
        const float *pixels =
            source->values + row * pitch + (square->origin[0] - source->area.x + (int)left);
        NadirMask is_adjacent = is_wanted & (first_x == left) & (y.pixel == top);
        values = nadir_vector_select(
            is_adjacent, nadir_interpolate(method, pixels, pitch, &across, &down), values);
        is_wanted &= ~is_adjacent;
    }
    return values;
}

static NadirVector average(const NadirWarping *warping, const Source *source,
                           const NadirWarpSquare *square, NadirAxisPosition x, NadirAxisPosition y,
                           NadirMask is_wanted)
{
    NadirVector values = nadir_vector_of(NAN);
    is_wanted &= (nadir_vector_abs(x.pixel) < 1e8F) & (nadir_vector_abs(y.pixel) < 1e8F);
    for (int lane = 0; lane < NADIR_LANES; lane++)
        if (is_wanted[lane])
            values[lane] = nadir_resample_averaged(warping, &source->inner,
                                                   square->origin[0] + (int)x.pixel[lane],
                                                   square->origin[1] + (int)y.pixel[lane],
                                                   (float[]){x.fraction[lane], y.fraction[lane]});
    return values;
}

/* What is added to the positions of a row of the square, which begins at column `x`. */
NADIR_INLINE void find_drift(const NadirTask *task, const NadirWarp *warp,
                             const NadirWarpSquare *square, int x, NadirRect row,
                             float drift[2][NADIR_WARP_SQUARE])
{
    for (int axis = 0; axis < 2; axis++) {
        if (task->input_count > 1)
            nadir_row_copy(&task->inputs[1 + axis], row.x, row.y, row.width,
                           &drift[axis][row.x - x]);
        else if (warp->drift.along_x)
            memcpy(drift[axis], square->drift[axis], sizeof drift[axis]);
        else
            for (int i = 0; i < NADIR_WARP_SQUARE; i++)
                drift[axis][i] = square->drift[axis][row.y % NADIR_WARP_SQUARE];
    }
}

/* `part` is what the task wants of the square whose corner is (x, y). */
NADIR_INLINE void warp_square(NadirResampling method, const NadirTask *task, const NadirWarp *warp,
                              const Source *source, int x, int y, NadirRect part)
{
    NadirWarpSquare square = {0};
    nadir_warp_square_place(&square, warp, x, y);
    for (int line = 0; warp->drift.knot_count > 0 && line < NADIR_WARP_SQUARE; line++)
        nadir_warp_square_drift(&square, warp, x, y, line);

    const int left = part.x - x;
    const int right = left + part.width;
    float drift[2][NADIR_WARP_SQUARE] = {{0}};
    for (int row = part.y - y; row < nadir_rect_bottom(part) - y; row++) {
        float values[NADIR_WARP_SQUARE];
        if (task->input_count > 1 || warp->drift.knot_count > 0)
            find_drift(task, warp, &square, x, (NadirRect){part.x, y + row, part.width, 1}, drift);
        for (int column = left / NADIR_LANES * NADIR_LANES; column < right; column += NADIR_LANES) {
            NadirVector columns = nadir_vector_columns(column);
            NadirAxisPosition across = nadir_warp_square_find(
                &square, 0, columns, row, nadir_vector_load(&drift[0][column]), source->grid_width);
            NadirAxisPosition down =
                nadir_warp_square_find(&square, 1, columns, row,
                                       nadir_vector_load(&drift[1][column]), source->grid_height);
            NadirMask is_wanted = (columns >= (float)left) & (columns < (float)right);
            nadir_vector_store(
                values + column,
                method == NADIR_RESAMPLE_AVERAGE
                    ? average(task->settings, source, &square, across, down, is_wanted)
                    : resample(method, source, &square, across, down, is_wanted));
        }
        if (part.width == NADIR_WARP_SQUARE) /* a constant length makes the copy a few stores */
            nadir_plane_store_row(task->outputs, x, y + row, NADIR_WARP_SQUARE, values);
        else
            nadir_plane_store_row(task->outputs, part.x, y + row, part.width, values + left);
    }
}

NADIR_INLINE void warp_squares(NadirResampling method, const NadirTask *task, const NadirWarp *warp,
                               const Source *source)
{
    const int side = NADIR_WARP_SQUARE;
    for (int y = task->area.y / side * side; y < nadir_rect_bottom(task->area); y += side)
        for (int x = task->area.x / side * side; x < nadir_rect_right(task->area); x += side)
            warp_square(method, task, warp, source, x, y,
                        nadir_rect_intersect((NadirRect){x, y, side, side}, task->area));
}

/* A source of no size stands for an input that the area does not touch. */
static bool load_source(const NadirTask *task, Source *source)
{
    const NadirPlane *input = task->inputs;
    *source = (Source){0};
    if (nadir_rect_is_empty(input->area))
        return true;
    NadirRect area =
        nadir_warp_add_mirrored_edges(input->area, input->grid_width, input->grid_height);
    ptrdiff_t count = (ptrdiff_t)area.width * area.height;
    float *values = task->scratch(task, sizeof(float) * (NADIR_LANES + count + NADIR_LANES));
    if (values == NULL)
        return false;
    nadir_vector_store(values, nadir_vector_of(0));
    values += NADIR_LANES;
    nadir_vector_store(values + count, nadir_vector_of(0));
    for (int row = 0; row < area.height; row++)
        nadir_row_copy(input, area.x, area.y + row, area.width,
                       values + (ptrdiff_t)row * area.width);
    const float *inner =
        values + (ptrdiff_t)(input->area.y - area.y) * area.width + (input->area.x - area.x);
    *source = (Source){.values = values,
                       .area = area,
                       .grid_width = input->grid_width,
                       .grid_height = input->grid_height,
                       .inner = {.values = inner, .pitch = area.width, .area = input->area}};
    return true;
}

static void warp(const NadirTask *task)
{
    const NadirWarping *warping = task->settings;
    const NadirWarp own = nadir_warp_of(warping, task->analysis);
    NadirResampling method = nadir_warp_method(&own, warping);
    Source source;
    if (!load_source(task, &source))
        return;
    /* A constant method gives each call a loop of its own. */
    if (warping->widths[0] > 0)
        warp_squares(NADIR_RESAMPLE_AVERAGE, task, &own, &source);
    else if (method == NADIR_RESAMPLE_NEAREST)
        warp_squares(NADIR_RESAMPLE_NEAREST, task, &own, &source);
    else if (method == NADIR_RESAMPLE_BILINEAR)
        warp_squares(NADIR_RESAMPLE_BILINEAR, task, &own, &source);
    else if (method == NADIR_RESAMPLE_CUBIC)
        warp_squares(NADIR_RESAMPLE_CUBIC, task, &own, &source);
    else
        warp_squares(NADIR_RESAMPLE_LANCZOS, task, &own, &source);
}

NADIR_KERNELS(warp, {"warp", warp});
