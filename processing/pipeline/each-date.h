/* Pipelines that measure each date of a series, and do not join them. */
#pragma once

#include "pipeline/step.h"

static inline gboolean nadir_pipeline_measures_each_date(const GPtrArray *pipeline)
{
    for (guint i = 0; i < pipeline->len; i++) {
        const NadirStep *step = pipeline->pdata[i];
        if (step->enabled && step->module->measures_each_date)
            return TRUE;
    }
    return FALSE;
}
