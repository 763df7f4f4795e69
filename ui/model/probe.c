#include "ui/model/probe.h"

#include "engine/sweep.h"

static gboolean read_pixel(NadirRun *run, const NadirImage *image, NadirPixel pixel, float *values,
                           GError **error)
{
    for (int i = 0; i < image->band_count; i++)
        values[i] = NAN;
    if (pixel.x >= image->grid.width || pixel.y >= image->grid.height)
        return TRUE;
    g_autofree float *read = nadir_read_values(run, image->signals, image->band_count,
                                               (NadirRect){pixel.x, pixel.y, 1, 1}, error);
    if (read == NULL)
        return FALSE;
    memcpy(values, read, image->band_count * sizeof *values);
    return TRUE;
}

static gboolean read_pixels(gpointer job, NadirRun *run, GError **error)
{
    NadirProbe *probe = job;
    size_t count = probe->image->band_count;
    float *values = nadir_arena_alloc(probe->arena, float, count * probe->pixel_count);
    if (probe->classes != NULL &&
        !read_pixel(run, probe->classes, probe->pixels[0], &probe->code, error))
        return FALSE;
    for (int i = 0; i < probe->pixel_count; i++)
        if (!read_pixel(run, probe->image, probe->pixels[i], values + i * count, error))
            return FALSE;
    probe->values = values;
    return TRUE;
}

NadirBackgroundTask *nadir_probe_task_new(gpointer owner, NadirDocument *document,
                                          NadirBackgroundDone done)
{
    return nadir_background_task_new(owner, nadir_document_engine(document), read_pixels, done);
}

void nadir_probe_start(NadirBackgroundTask *task, const NadirFrame *frame, const NadirImage *image,
                       const NadirImage *classes, const NadirPixel *pixels, int pixel_count)
{
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    NadirProbe probe = {.arena = arena,
                        .image = image,
                        .classes = classes,
                        .pixels = nadir_arena_copy(arena, pixels, pixel_count * sizeof *pixels),
                        .pixel_count = pixel_count,
                        .code = NAN};
    nadir_background_task_start(task, arena, nadir_arena_copy(arena, &probe, sizeof probe));
}
