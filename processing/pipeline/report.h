/* What a plan has to say besides pixels. These may take passes over the scene, and add to the
 * plan's notes. */
#pragma once

#include "pipeline/plan.h"

/* For each step {"module", "milliseconds", "result"}. Results describe `area` of the output. */
JsonArray *nadir_plan_report(const NadirPlan *plan, NadirRun *run, NadirRect area, GError **error);

/* Rows for files/rows.h. Those of points have pixel positions on `grid`, which is else NULL. */
typedef struct {
    JsonArray *rows;
    const NadirGrid *grid;
} NadirResultTable;

void nadir_result_table_clear(NadirResultTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirResultTable, nadir_result_table_clear)

/* A step's own table, or its points. It stays without rows if there is neither. */
gboolean nadir_stage_tabulate(const NadirStage *stage, NadirRun *run, NadirResultTable *table,
                              GError **error);
/* That of the last step that has one, or else the classes of the output. */
gboolean nadir_plan_tabulate(const NadirPlan *plan, NadirRun *run, NadirRect area,
                             NadirResultTable *table, GError **error);

/* GeoJSON for points if `path` ends in .geojson or .json, and else CSV. */
char *nadir_result_table_to_text(const NadirResultTable *table, const char *path, GError **error);
