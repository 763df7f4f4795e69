/* The descriptor of a module, and the registry of them. */
#pragma once

#include "base/lazy-json.h"
#include "base/notes.h"
#include "engine/engine.h"
#include "pipeline/insight.h"
#include "pipeline/parameter.h"
#include "raster/features/result-table.h"

#include <json-glib/json-glib.h>

typedef struct NadirBuild NadirBuild;
typedef struct NadirStep NadirStep;

/* A step as it was built. */
typedef struct {
    const NadirImage *input, *output;
    NadirRect area; /* the part of the output that its result describes */
    const NadirStep *step;
    const void *detail;        /* what the build left in its own `detail` */
    GPtrArray *notes;          /* the plan's warnings */
    guint note_count;          /* how many of those there were once it was built */
    NadirLazyJson *report;     /* for the long lists of its result, or NULL */
    gboolean wants_only_notes; /* nobody reads its result, so a slow one may be left out */

    /* If the scene has settled what the choices mean, the words that count for `only_with`,
     * separated by "|". Otherwise NULL. */
    const char *in_effect;
} NadirStage;

/* A warning for the user about something that only the pixels could tell. */
#define nadir_stage_note(stage, ...) nadir_notes_add((stage)->notes, __VA_ARGS__)

/* Where the window puts a step, and what it shows of it. */
typedef enum {
    NADIR_EFFECT_CORRECTS,   /* the bands stay what they are */
    NADIR_EFFECT_DERIVES,    /* other bands take their place */
    NADIR_EFFECT_CLASSIFIES, /* a class map does */
    NADIR_EFFECT_JOINS,      /* several scenes become one */
    NADIR_EFFECT_MEASURES,   /* the input passes on */
    NADIR_EFFECT_COUNT
} NadirEffect;

typedef struct {
    const char *name, *title, *help; /* title and help are marked with N_() */

    /* Lists of parameters, up to a NULL, so that modules can share some. Each list ends with a
     * parameter that has no name. */
    const NadirParameter *const *parameters;

    /* Flags with which the generic tests and the help run it, up to a NULL. Together they should
     * reach every kernel. */
    const char *const *examples;
    const char *example_input; /* the steps that a scene needs before those, or NULL */

    /* Describes the output, and adds the nodes that compute it. It must be quick, and read no file.
     * Refuses what cannot work with an error that names the cause. */
    const NadirImage *(*build)(NadirBuild *build, const NadirImage *input, GError **error);

    /* Optional: fails for inputs that only their pixels show to be impossible. It is called before
     * anything is written, and by the window. */
    gboolean (*check)(const NadirStage *stage, NadirRun *run, GError **error);

    /* Optional: fills the step's `result` in the report. */
    gboolean (*report)(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error);

    /* Optional: tells the window what to show besides pixels. It is called on a worker, with a live
     * run and a full-resolution stage, after each change to the pipeline up to this step. */
    gboolean (*explain)(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error);

    /* Optional: the step's table. It lasts as long as the arena and the run. */
    const NadirResultTable *(*tabulate)(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                        GError **error);
    gboolean table_has_geometry; /* so that it can go to a vector file */
    gboolean has_points;         /* instead of both: the `points` of its insight are its table */

    /* Optional: what the step has learnt, for the file of its parameter that `is_output`. */
    char *(*store)(const NadirStage *stage, NadirRun *run, GError **error);

    NadirEffect effect;
    gboolean overlays_imagery; /* the window shows its classes over the bands before it */

    /* In the window, a layer's steps of one family share the parameters that they have in common.
     */
    const char *family;

    /* Whether it treats each band by itself. It then gets each at its own resolution, whatever the
     * image's grid says, and is built again for each side band. */
    gboolean is_per_band;

    /* It gives scores or classes for spectra. In the window one such step is on at a time, and the
     * search for targets comes before it. */
    gboolean scores_spectra;

    /* In the window it goes after the step that joins several scenes, unlike others of its effect:
     * its results would not compare between dates, or it is cheaper once. */
    gboolean follows_join;

    gboolean takes_classes; /* its input must be a class map */

    /* Whether it works on several scenes. The last such step of a pipeline gets them all, each
     * after the steps before it. */
    gboolean takes_scenes;
    gboolean takes_series; /* it also has the parameters and detail of methods/time/series.h */

    /* It gets all the scenes as dates if there are several, and no step takes them. */
    gboolean measures_each_date;

    /* `explain` may take a pass over the scene that the result does not need. */
    gboolean is_costly_to_explain;
} NadirModule;

/* Up to a NULL. The list is in processing/modules/meson.build. */
extern const NadirModule *const nadir_modules[];

const NadirModule *nadir_module_find(const char *name, GError **error);

/* The module's parameters as one list; NULL past its end. */
const NadirParameter *nadir_module_parameter(const NadirModule *module, int index);
/* An index for nadir_module_parameter, or -1. */
int nadir_module_find_parameter(const NadirModule *module, const char *name, GError **error);
