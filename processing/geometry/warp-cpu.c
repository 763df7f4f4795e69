#include "geometry/warp-maths.h"
#include "operations/row.h"

/* The source as floats, with its edges mirrored. */
typedef struct {
    const float *values;
    NadirRect area;
    int grid_width, grid_height;
} Source;

/* Where the pixels of a span lie in the source. */
typedef struct {
    int count;
    int offsets[NADIR_SPAN]; /* into the source's values, less the place in the span */
    float fx[NADIR_SPAN], fy[NADIR_SPAN];
} Places;

enum {
    OUTSIDE = INT32_MIN
};

NADIR_INLINE void place(const Source *source, NadirPosition at, int i, Places *restrict places)
{
    float fx, fy;
    int x = nadir_split_position(at.x, &fx), y = nadir_split_position(at.y, &fy);
    bool inside = nadir_falls_within(x, fx, source->grid_width) &
                  nadir_falls_within(y, fy, source->grid_height);
    unsigned offset = (unsigned)(y - source->area.y) * source->area.width + x - source->area.x - i;
    places->offsets[i] = inside ? (int)offset : OUTSIDE;
    places->fx[i] = fx;
    places->fy[i] = fy;
}

static void find_places(const NadirWarp *warp, Source source, int x, int y, int count,
                        Places *restrict places)
{
    const NadirAffine map = warp->map;
    NadirPosition drift = nadir_drift_at(&warp->drift, x, y);
    places->count = count;
    if (warp->drift.along_x) {
        for (int i = 0; i < count; i++) {
            drift = nadir_drift_at(&warp->drift, x + i, y);
            place(&source, nadir_affine_apply(&map, x + i + drift.x, y + drift.y), i, places);
        }
    } else {
        for (int i = 0; i < count; i++)
            place(&source, nadir_affine_apply(&map, x + i + drift.x, y + drift.y), i, places);
    }
}

/* Where the run of pixels that lie side by side in the source ends. Most reach the span's end. */
static int end_of_run(const Places *places, int start)
{
    const int stride = 32, offset = places->offsets[start];
    int end = start + 1;
    for (; end + stride <= places->count; end += stride) {
        int differences = 0;
        for (int i = 0; i < stride; i++)
            differences |= places->offsets[end + i] ^ offset;
        if (differences != 0)
            break;
    }
    while (end < places->count && places->offsets[end] == offset)
        end++;
    return end;
}

NADIR_INLINE void resample_as(NadirResampling method, const Source *source, const Places *places,
                              float *restrict values)
{
    const ptrdiff_t pitch = source->area.width;
    for (int start = 0, end; start < places->count; start = end) {
        end = end_of_run(places, start);
        if (source->values == NULL || places->offsets[start] == OUTSIDE) {
            for (int i = start; i < end; i++)
                values[i] = NAN;
            continue;
        }
        const float *pixels = source->values + (places->offsets[start] + start);
        const float *fx = places->fx + start, *fy = places->fy + start;
        int gaps = 0;
        for (int i = 0; i < end - start; i++) {
            float value = nadir_interpolate(method, pixels + i, pitch, fx[i], fy[i]);
            gaps |= !(fabsf(value) < INFINITY);
            values[start + i] = value;
        }
        for (int i = 0; gaps && method != NADIR_RESAMPLE_NEAREST && i < end - start; i++)
            if (!(fabsf(values[start + i]) < INFINITY))
                values[start + i] =
                    nadir_interpolate_by_gaps(method, pixels + i, pitch, fx[i], fy[i]);
    }
}

static void resample(NadirResampling method, const Source *source, const Places *places,
                     float *restrict values)
{
    if (method == NADIR_RESAMPLE_NEAREST)
        resample_as(NADIR_RESAMPLE_NEAREST, source, places, values);
    else if (method == NADIR_RESAMPLE_BILINEAR)
        resample_as(NADIR_RESAMPLE_BILINEAR, source, places, values);
    else if (method == NADIR_RESAMPLE_CUBIC)
        resample_as(NADIR_RESAMPLE_CUBIC, source, places, values);
    else
        resample_as(NADIR_RESAMPLE_LANCZOS, source, places, values);
}

/* A source of no size stands for an input that the area does not touch. */
static bool load_source(const NadirTask *task, Source *source)
{
    const NadirPlane *input = task->inputs;
    *source = (Source){0};
    if (input->data == NULL)
        return true;
    NadirRect area = nadir_warp_unfold(input->area, input->grid_width, input->grid_height);
    float *values = task->scratch(task, sizeof(float) * area.width * area.height);
    for (int row = 0; values != NULL && row < area.height; row++)
        nadir_row_copy(input, area.x, area.y + row, area.width,
                       values + (ptrdiff_t)row * area.width);
    *source = (Source){values, area, input->grid_width, input->grid_height};
    return values != NULL;
}

static void warp(const NadirTask *task)
{
    const NadirWarping *warping = task->settings;
    const NadirWarp own = nadir_warp_of(warping, task->analysis);
    NadirResampling method = nadir_warp_method(&own, warping->method);
    Source source;
    if (!load_source(task, &source))
        return;

    Places places;
    float values[NADIR_SPAN];
    for (int y = task->area.y; y < nadir_rect_bottom(task->area); y++) {
        for (int x = task->area.x; x < nadir_rect_right(task->area); x += NADIR_SPAN) {
            int count = nadir_min(NADIR_SPAN, nadir_rect_right(task->area) - x);
            find_places(&own, source, x, y, count, &places);
            resample(method, &source, &places, values);
            nadir_plane_store_row(task->outputs, x, y, count, values);
        }
    }
}

NADIR_KERNELS(warp, {"warp", warp});
