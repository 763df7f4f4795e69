/* What a plan has to say besides pixels. These may take passes over the scene, and add to the
 * plan's notes. */
#pragma once

#include "pipeline/plan.h"

/* Calls the `check` of each step, for every scene. */
gboolean nadir_plan_check(const NadirPlan *plan, NadirRun *run, GError **error);

/* For each step {"module", "milliseconds", "result"}. Results describe `area` of the output. */
JsonArray *nadir_plan_report(const NadirPlan *plan, NadirRun *run, NadirRect area, GError **error);

/* The same, with long lists left to `document`. They last as long as the run. */
JsonArray *nadir_plan_report_lazily(const NadirPlan *plan, NadirRun *run, NadirRect area,
                                    NadirLazyJson *document, GError **error);

/* For when nobody reads the report: only adds the warnings that steps find as they report. */
gboolean nadir_plan_gather_notes(const NadirPlan *plan, NadirRun *run, NadirRect area,
                                 NadirLazyJson *document, GError **error);

/* The table of a step, counted from 1. With 0, it is that of the last step that has one, or else
 * the output's classes. It lasts as long as the plan and the run. */
const NadirResultTable *nadir_plan_tabulate(const NadirPlan *plan, int step, NadirRun *run,
                                            NadirRect area, GError **error);
/* Fails, without computing anything, if there can be no such table. `may_have_geometry` is set to
 * whether it can be written as features. */
gboolean nadir_plan_check_table(const NadirPlan *plan, int step, gboolean *may_have_geometry,
                                GError **error);
