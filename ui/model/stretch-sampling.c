#include "ui/model/stretch-sampling.h"

#include "base/hash.h"

NadirStretchSampling *nadir_sampling_new(void)
{
    NadirArena *arena = nadir_arena_new();
    NadirStretchSampling sampling = {
        .arena = arena,
        .samples = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(NadirStretchSample)),
                                    (GDestroyNotify)g_array_unref)};
    return nadir_arena_copy(arena, &sampling, sizeof sampling);
}

NadirStretchSample *nadir_sampling_add(NadirStretchSampling *sampling, NadirFrame *frame,
                                       NadirRect area)
{
    NadirStretchSample sample = {
        .layer = frame->layer->id, .is_derived = nadir_frame_is_derived(frame), .area = area};
    sample.image = nadir_frame_sample(frame, &sample.area);
    nadir_arena_depend_on(sampling->arena, frame->arena);
    g_array_append_val(sampling->samples, sample);
    return &g_array_index(sampling->samples, NadirStretchSample, sampling->samples->len - 1);
}

gboolean nadir_sampling_run(gpointer job, NadirRun *run, GError **error)
{
    const NadirStretchSampling *sampling = job;
    run->cpu_only = TRUE;
    for (guint i = 0; i < sampling->samples->len; i++) {
        NadirStretchSample *sample = &g_array_index(sampling->samples, NadirStretchSample, i);
        g_autoptr(GError) cause = NULL;
        if (!nadir_distributions_measure(run, sample->image, sample->area, sample->distributions,
                                         &cause))
            sample->error = nadir_arena_string(sampling->arena, cause->message);
    }
    return TRUE;
}

static guint64 hash_text(guint64 seed, const char *text)
{
    return nadir_hash_bytes(seed, text, strlen(text));
}

/* Hashes the values of a step that choose what it computes, which are all but its numbers. */
static guint64 hash_choices(guint64 key, const NadirStep *step)
{
    for (int i = 0; i < step->value_count; i++) {
        const NadirValue *value = step->values[i];
        /* The dates of a series have one stretch, so that they can be compared. */
        gboolean names_dates =
            step->module->takes_series && nadir_module_parameter(step->module, i)->choices == NULL;
        if (value != NULL && value->numbers == NULL && !names_dates)
            key = hash_text(key, value->text);
    }
    return key;
}

static guint64 hash_bands(guint64 key, const NadirImage *image, gboolean prefers_roles)
{
    for (int i = 0; i < image->band_count; i++) {
        const NadirBand *band = &image->bands[i];
        const char *name = band->name;
        if (prefers_roles && band->role != NADIR_ROLE_NONE)
            name = nadir_role_name(band->role);
        key = hash_text(nadir_hash(key, band->quantity), name);
    }
    return key;
}

guint64 nadir_imagery_look_key(NadirFrame *frame, gboolean is_shared)
{
    const NadirImage *imagery = nadir_frame_render_pass(frame, NADIR_RENDER_PASS_IMAGERY);
    if (is_shared)
        return hash_bands(0, imagery, TRUE);

    const NadirImage *source = nadir_layer_scene(frame->layer)->image;
    guint64 look_key = nadir_hash(frame->layer->id, source != NULL ? nadir_image_key(source) : 0);
    look_key = hash_bands(look_key, imagery, FALSE);
    /* A stretch that takes the haze away would turn surface reflectance dark and yellow. */
    look_key = nadir_hash(look_key, imagery->acquisition.is_dehazed);
    for (guint i = 0; i < frame->bands->stages->len; i++) {
        const NadirStage *stage = nadir_plan_stage(frame->bands, i);
        if (!nadir_stage_keeps_bands(stage))
            look_key = hash_choices(look_key, stage->step);
    }
    return look_key;
}
