#include "methods/filters/patch.h"
#include "modules/restore/restore-maths.h"

typedef struct {
    const float *above, *middle, *below;
    const float *base; /* is added, unless it is NULL */
} Rows;

NADIR_INLINE NadirStencilColumn load_column(NadirStencil stencil, Rows rows, bool has_base, int x)
{
    return nadir_stencil_column(stencil, nadir_vector_load(rows.above + x),
                                nadir_vector_load(rows.middle + x),
                                nadir_vector_load(rows.below + x),
                                has_base ? nadir_vector_load(rows.base + x) : nadir_vector_of(0));
}

/* Works on the whole vectors that hold columns `start` to `end` - 1, whose outermost pixels come
 * out wrong. `output` may be one of the rows. */
NADIR_INLINE void apply(NadirStencil stencil, Rows rows, bool has_base, int start, int end,
                        float *output)
{
    int x = start / NADIR_LANES * NADIR_LANES;
    NadirVector before = nadir_vector_of(0);
    NadirStencilColumn column = load_column(stencil, rows, has_base, x);
    for (; x < end; x += NADIR_LANES) {
        NadirStencilColumn next = column;
        if (x + NADIR_LANES < end)
            next = load_column(stencil, rows, has_base, x + NADIR_LANES);
        nadir_vector_store(
            output + x,
            nadir_stencil_sum(
                nadir_vector_shuffle(before, column.beside, NADIR_LANE_FROM_LAST), column.own,
                nadir_vector_shuffle(column.beside, next.beside, NADIR_LANE_FROM_SECOND)));
        before = column.beside;
        column = next;
    }
}

/* The first iterate is the drive, which takes the place of the patch, one row up. Each later one
 * keeps only three rows. */
NADIR_INLINE float *iterate_row(const NadirPatch *patch, float *rings, int iteration, unsigned y)
{
    return iteration == 1 ? patch->values + (y - 1) * patch->pitch
                          : rings + (3 * (iteration - 2) + y % 3) * patch->pitch;
}

/* All iterations move down the patch together, each a row behind the one before, so that the rows
 * in use stay in the first-level cache. */
static void restore_patch(const NadirTask *task, const NadirPatch *patch)
{
    const NadirRestoration settings = *(const NadirRestoration *)task->settings;
    int iterations = settings.reach.pixels;
    int width = patch->area.width;
    ptrdiff_t pitch = patch->pitch;
    float *rings = task->scratch(task, sizeof(float) * 3 * iterations * pitch);

    for (int newest = 2; rings != NULL && newest < patch->area.height; newest++) {
        float *top = patch->values + (newest - 2) * pitch;
        apply(settings.drive, (Rows){.above = top, .middle = top + pitch, .below = top + 2 * pitch},
              false, 0, width, top);
        for (int i = 2; i <= nadir_min(iterations, newest / 2); i++) {
            int y = newest - i;
            Rows rows = {.above = iterate_row(patch, rings, i - 1, y - 1),
                         .middle = iterate_row(patch, rings, i - 1, y),
                         .below = iterate_row(patch, rings, i - 1, y + 1),
                         .base = iterate_row(patch, rings, 1, y)};
            apply(settings.feedback, rows, true, i - 1, width - i + 1,
                  iterate_row(patch, rings, i, y));
        }
        int y = newest - iterations;
        if (y >= iterations)
            memcpy(nadir_plane_at(task->outputs, task->area.x, patch->area.y + y),
                   iterate_row(patch, rings, iterations, y) + iterations,
                   sizeof(float) * task->area.width);
    }
}

static void restore(const NadirTask *task)
{
    nadir_patch_filter(task, ((const NadirRestoration *)task->settings)->reach, restore_patch);
}

NADIR_KERNELS(restore, {"restore", restore});
