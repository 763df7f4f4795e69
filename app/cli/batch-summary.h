/* The files that sum up a batch: its table, its report and its recipe. Each scene's part waits in a
 * temporary file, so that any number of scenes take little memory. */
#pragma once

#include "cli/batch-items.h"
#include "cli/job-options.h"

#include <json-glib/json-glib.h>

typedef struct NadirBatchSummary NadirBatchSummary;

/* Checks the destinations, and saves the recipe. Without --overwrite they may exist only as an
 * earlier run of the same steps left them. */
NadirBatchSummary *nadir_batch_summary_new(const NadirJobOptions *options, const GArray *items,
                                           GError **error);
void nadir_batch_summary_free(NadirBatchSummary *summary);

/* `entry` is the scene's JSON text for the report. `rows` are CSV lines under `columns`, which may
 * be NULL. A failure is kept for the end. */
void nadir_batch_summary_add(NadirBatchSummary *summary, guint index, const char *entry,
                             JsonArray *columns, const char *rows);

gboolean nadir_batch_summary_write_report(NadirBatchSummary *summary, guint count,
                                          const char *backend, GError **error);
gboolean nadir_batch_summary_write_table(NadirBatchSummary *summary, guint count, GError **error);
