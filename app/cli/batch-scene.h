/* The job of one scene in a batch. Any rank may do it, so its outcome is text. */
#pragma once

#include "cli/job-options.h"

/* `output` is NULL if only the table is wanted. The outcome has three parts, of which the first two
 * end with NADIR_OUTCOME_SEPARATOR:
 *
 * - JSON with the scene's "index", "status", "warnings", and perhaps "error", "backend" and the
 *   table's "columns";
 * - its entry in the report, if one is wanted;
 * - its lines of the table. */
char *nadir_batch_process_scene(const NadirJobOptions *options, int index, const char *scene,
                                const char *output);

/* JSON never holds this character. */
#define NADIR_OUTCOME_SEPARATOR '\f'
