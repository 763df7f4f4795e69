/* The descriptor of a module, and the registry of them. */
#pragma once

#include "engine/engine.h"
#include "pipeline/parameter.h"

#include <json-glib/json-glib.h>

typedef struct NadirBuild NadirBuild;

/* A step as it was built. */
typedef struct {
    const NadirImage *input, *output;
    NadirRect area; /* the part of the output that its result describes */
} NadirStage;

typedef struct {
    const char *name, *title, *help; /* title and help are marked with N_() */

    /* Lists of parameters, up to a NULL, so that modules can share some. Each list ends with a
     * parameter that has no name. */
    const NadirParameter *const *parameters;

    /* Flags with which the generic tests and the help run it, up to a NULL. Together they should
     * reach every kernel. */
    const char *const *examples;

    /* Describes the output, and adds the nodes that compute it. It must be quick, and read no file.
     * Refuses what cannot work with an error that names the cause. */
    const NadirImage *(*build)(NadirBuild *build, const NadirImage *input, GError **error);

    /* Optional: fills the step's `result` in the report. */
    gboolean (*report)(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error);
} NadirModule;

/* Up to a NULL. The list is in processing/modules/meson.build. */
extern const NadirModule *const nadir_modules[];

const NadirModule *nadir_module_find(const char *name, GError **error);

/* The module's parameters as one list; NULL past its end. */
const NadirParameter *nadir_module_parameter(const NadirModule *module, int index);
/* An index for nadir_module_parameter, or -1. */
int nadir_module_find_parameter(const NadirModule *module, const char *name, GError **error);
