/* A module with values for its parameters. A pipeline is a GPtrArray of steps. Both are mutable and
 * belong to one thread; what other threads get is the plan built from them. */
#pragma once

#include "pipeline/module.h"

struct NadirStep {
    const NadirModule *module;
    gboolean enabled;
    int value_count;
    NadirValue **values; /* in the order of the parameters; NULL where unset */
};

NadirStep *nadir_step_new(const NadirModule *module);
NadirStep *nadir_step_copy(const NadirStep *step);
void nadir_step_free(NadirStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirStep, nadir_step_free)

/* A NULL `text` restores the default. On failure the value stays as it was. */
gboolean nadir_step_set(NadirStep *step, const char *name, const char *text, GError **error);
/* Takes its own reference to `value`, which may be NULL. */
void nadir_step_set_value(NadirStep *step, int index, NadirValue *value);

/* The parameter must exist. */
const NadirValue *nadir_step_get(const NadirStep *step, const char *name);

/* Whether a value is unset, or written as its default is. */
gboolean nadir_step_is_default(const NadirStep *step, int index);
/* Of two steps of one module. */
gboolean nadir_steps_have_same_values(const NadirStep *a, const NadirStep *b);
/* Whether a parameter has any effect with the step's present choices. */
gboolean nadir_step_uses(const NadirStep *step, const NadirParameter *parameter);
/* The same in the window, by how the step has worked out on a scene. `stage` may be NULL. */
gboolean nadir_stage_uses(const NadirStage *stage, const NadirStep *step,
                          const NadirParameter *parameter);

GPtrArray *nadir_pipeline_new(void);
GPtrArray *nadir_pipeline_copy(const GPtrArray *pipeline);

/* The step that gets every scene: the last that takes several. NULL if there is none. */
const NadirStep *nadir_pipeline_find_joining(const GPtrArray *pipeline);

/* Appends the steps in "MODULE --parameter VALUE ... ! MODULE ...", given as words up to a NULL. */
gboolean nadir_pipeline_parse(GPtrArray *pipeline, const char *const *words, GError **error);
/* Appends " ! MODULE --parameter VALUE ..." for each step that is on, quoted for a shell. Values
 * that are the default are left out. */
void nadir_pipeline_append_text(const GPtrArray *pipeline, GString *command);
/* Appends a space and the word, quoted if a shell needs that. */
void nadir_command_append_word(GString *command, const char *word);

/* A pipeline from one string, split as a shell would. */
GPtrArray *nadir_pipeline_new_from_text(const char *text, GError **error);
