/* Samples of the layers' imagery, from which their stretches are made. */
#pragma once

#include "display/distribution.h"
#include "project/frame.h"

typedef struct {
    guint layer;
    guint64 subject;
    gboolean is_derived, restretches;
    const NadirImage *image;
    NadirRect area;

    NadirDistribution distributions[3];
    const char *error; /* or NULL */
} NadirSample;

/* The job of a background task. */
typedef struct {
    NadirArena *arena;
    GArray *samples;
} NadirSampling;

NadirSampling *nadir_sampling_new(void);
/* Adds a sample of the imagery within `area`, or of all of it if the area misses it. */
NadirSample *nadir_sampling_add(NadirSampling *sampling, NadirFrame *frame, NadirRect area);
gboolean nadir_sampling_run(gpointer job, NadirRun *run, GError **error);

/* Equal for two frames whose imagery should have one look: the same bands, made in the same way but
 * for sliders. Unless it `is_shared` they must be of one layer and scene too. */
guint64 nadir_imagery_subject(NadirFrame *frame, gboolean is_shared);
