/* Samples of the layers' imagery, from which their stretches are made. */
#pragma once

#include "display/distribution.h"
#include "project/frame.h"

typedef struct {
    guint layer;
    guint64 look_key;
    gboolean is_derived, restretches;
    const NadirImage *image;
    NadirRect area;

    NadirDistribution distributions[3];
    const char *error; /* or NULL */
} NadirStretchSample;

/* The job of a background task. */
typedef struct {
    NadirArena *arena;
    GArray *samples;
    gboolean is_draft; /* its only sample is of the selected layer's draft */
} NadirStretchSampling;

NadirStretchSampling *nadir_sampling_new(void);
/* Adds a sample of the imagery within `area`, or of all of it if the area misses it. */
NadirStretchSample *nadir_sampling_add(NadirStretchSampling *sampling, NadirFrame *frame,
                                       NadirRect area);
gboolean nadir_sampling_run(gpointer job, NadirRun *run, GError **error);

/* The key is equal for two frames whose imagery should have one look: the same bands, made in the
 * same way but for sliders. Unless it `is_shared` they must be of one layer and scene too. */
guint64 nadir_imagery_look_key(NadirFrame *frame, gboolean is_shared);
