#include "raster/operations/picture-maths.h"
#include "raster/operations/row.h"

static void paint_span(const NadirTask *task, const NadirSpan *span)
{
    for (int channel = 0; channel < 3; channel++) {
        uint8_t *restrict levels = nadir_plane_at(&task->outputs[channel], span->x, span->y);
        for (int i = 0; i < span->count; i++) {
            const float imagery[3] = {span->inputs[0][i], span->inputs[1][i], span->inputs[2][i]};
            levels[i] = nadir_picture_level(task->settings, channel, imagery, span->inputs[3][i]);
        }
    }
}

static void paint(const NadirTask *task)
{
    nadir_map_spans(task, paint_span);
}

NADIR_KERNELS(picture, {"picture", paint});
