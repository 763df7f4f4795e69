/* The warp kernel. It works in squares, within which positions are floats, a vector at a time. */
#include "raster/operations/row.h"
#include "raster/resample/averaging-cpu.h"

/* Lanes whose pixels lie side by side in the source are interpolated together. Unless the warp
 * turns or scales much, that is all of them at once. */
NADIR_INLINE NadirVector resample(NadirResampling method, const NadirWarpSource *source,
                                  const NadirWarpSquare *square, NadirAxisPosition x,
                                  NadirAxisPosition y, NadirMask is_wanted)
{
    const NadirTapWeights across = nadir_tap_weights(method, x.fraction);
    const NadirTapWeights down = nadir_tap_weights(method, y.fraction);
    const NadirVector first_x = x.pixel - nadir_vector_columns(0);
    const ptrdiff_t pitch = source->pixels.pitch;
    NadirVector values = nadir_vector_of(NAN);
    is_wanted &= x.is_inside & y.is_inside;
    for (unsigned lanes = nadir_mask_bits(is_wanted); lanes != 0;
         lanes = nadir_mask_bits(is_wanted)) {
        int lane = __builtin_ctz(lanes);
        float left = first_x[lane];
        float top = y.pixel[lane];
        const float *pixels = nadir_wide_at(&source->pixels, square->origin[0] + (int)left,
                                            square->origin[1] + (int)top);
        NadirMask is_adjacent = is_wanted & (first_x == left) & (y.pixel == top);
        values = nadir_vector_select(
            is_adjacent, nadir_interpolate(method, pixels, pitch, &across, &down), values);
        is_wanted &= ~is_adjacent;
    }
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
NADIR_INLINE void warp_square(NadirResampling method, bool is_widened, const NadirTask *task,
                              const NadirWarp *warp, const NadirWarpSource *source, int x, int y,
                              NadirRect part)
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
                is_widened ? nadir_average_lanes(method, source, &square, across, down, is_wanted)
                           : resample(method, source, &square, across, down, is_wanted));
        }
        if (part.width == NADIR_WARP_SQUARE) /* a constant length makes the copy a few stores */
            nadir_plane_store_row(task->outputs, x, y + row, NADIR_WARP_SQUARE, values);
        else
            nadir_plane_store_row(task->outputs, part.x, y + row, part.width, values + left);
    }
}

NADIR_INLINE void warp_squares(NadirResampling method, bool is_widened, const NadirTask *task,
                               const NadirWarp *warp, const NadirWarpSource *source)
{
    const int side = NADIR_WARP_SQUARE;
    for (int y = task->area.y / side * side; y < nadir_rect_bottom(task->area); y += side)
        for (int x = task->area.x / side * side; x < nadir_rect_right(task->area); x += side)
            warp_square(method, is_widened, task, warp, source, x, y,
                        nadir_rect_intersect((NadirRect){x, y, side, side}, task->area));
}

static void fill(float *values, ptrdiff_t count, float value)
{
    for (ptrdiff_t i = 0; i < count; i++)
        values[i] = value;
}

/* A source of no size stands for an input that the area does not touch. */
static bool load_source(const NadirTask *task, NadirWarpSource *source)
{
    const NadirPlane *input = task->inputs;
    const NadirWarping *warping = task->settings;
    *source = (NadirWarpSource){0};
    if (nadir_rect_is_empty(input->area))
        return true;
    const bool is_widened = warping->widths[0] > 0;
    int border = NADIR_MIRRORED_BORDER;
    if (is_widened) {
        source->kernels[0] = nadir_wide_kernel(warping, 0);
        source->kernels[1] = nadir_wide_kernel(warping, 1);
        border = nadir_max(source->kernels[0].tap_count, source->kernels[1].tap_count);
    }
    const NadirRect area =
        nadir_warp_add_border(input->area, border, input->grid_width, input->grid_height);
    const ptrdiff_t count = (ptrdiff_t)area.width * area.height;
    float *values = task->scratch(task, sizeof(float) * (NADIR_LANES + count + NADIR_WINDOW));
    if (values == NULL)
        return false;
    fill(values, NADIR_LANES, 0);
    values += NADIR_LANES;
    fill(values + count, NADIR_WINDOW, 0);

    const NadirRect copied = is_widened ? input->area : area;
    if (copied.width < area.width || copied.height < area.height)
        fill(values, count, NAN);
    for (int y = copied.y; y < nadir_rect_bottom(copied); y++)
        nadir_row_copy(input, copied.x, y, copied.width,
                       values + (ptrdiff_t)(y - area.y) * area.width + (copied.x - area.x));
    source->pixels = (NadirWideSource){.values = values, .pitch = area.width, .area = area};
    source->grid_width = input->grid_width;
    source->grid_height = input->grid_height;
    return true;
}

/* A constant method gives each call a loop of its own, here and in `warp`. */
static void warp_widened(NadirResampling method, const NadirTask *task, const NadirWarp *warp,
                         const NadirWarpSource *source)
{
    if (method == NADIR_RESAMPLE_BILINEAR)
        warp_squares(NADIR_RESAMPLE_BILINEAR, true, task, warp, source);
    else if (method == NADIR_RESAMPLE_CUBIC)
        warp_squares(NADIR_RESAMPLE_CUBIC, true, task, warp, source);
    else if (method == NADIR_RESAMPLE_LANCZOS)
        warp_squares(NADIR_RESAMPLE_LANCZOS, true, task, warp, source);
    else if (method == NADIR_RESAMPLE_AVERAGE)
        warp_squares(NADIR_RESAMPLE_AVERAGE, true, task, warp, source);
    else
        warp_squares(NADIR_RESAMPLE_MODE, true, task, warp, source);
}

static void warp(const NadirTask *task)
{
    const NadirWarping *warping = task->settings;
    const NadirWarp own = nadir_warp_of(warping, task->analysis);
    NadirResampling method = nadir_warp_method(&own, warping);
    NadirWarpSource source;
    if (!load_source(task, &source))
        return;
    if (warping->widths[0] > 0)
        warp_widened(warping->method, task, &own, &source);
    else if (method == NADIR_RESAMPLE_NEAREST)
        warp_squares(NADIR_RESAMPLE_NEAREST, false, task, &own, &source);
    else if (method == NADIR_RESAMPLE_BILINEAR)
        warp_squares(NADIR_RESAMPLE_BILINEAR, false, task, &own, &source);
    else if (method == NADIR_RESAMPLE_CUBIC)
        warp_squares(NADIR_RESAMPLE_CUBIC, false, task, &own, &source);
    else
        warp_squares(NADIR_RESAMPLE_LANCZOS, false, task, &own, &source);
}

NADIR_KERNELS(warp, {"warp", warp});
