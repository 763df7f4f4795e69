/* The jobs that the window offers at its start. Each is a project, on simulated data at first. */
#pragma once

#include "project/project.h"
#include "project/view-state.h"

typedef enum {
    NADIR_JOB_VEGETATION,
    NADIR_JOB_LAND_COVER,
    NADIR_JOB_CHANGE,
    NADIR_JOB_FOREST_LOSS,
    NADIR_JOB_MINERALS,
    NADIR_JOB_COUNT
} NadirJobKind;

/* The texts are marked with N_(). The advice says what to do next. */
typedef struct {
    const char *title, *help, *advice;
    const char *picture; /* in resources/images */
} NadirJobText;

extern const NadirJobText nadir_job_texts[NADIR_JOB_COUNT];

/* The job on users' scenes. It sets the options that go with it. */
NadirProject *nadir_job_project_new(NadirJobKind kind, const GPtrArray *scenes,
                                    NadirDisplayOptions *options);
/* The same on scenes that it writes into `folder`, with an area, training or a library to match. */
NadirProject *nadir_job_example_new(NadirJobKind kind, const char *folder, NadirRun *run,
                                    NadirDisplayOptions *options, GError **error);
