#include "methods/time/sorting.h"
#include "modules/season/season-maths.h"

static void season_rows(const NadirTask *task, NadirSortedRow *rows, float *outputs)
{
    const NadirSeasonJob *job = task->settings;
    const int usual_term_count = 5;
    const float *values = (float *)rows;
    float *curve = (float *)(rows + job->date_count);
    for (int i = 0; i < NADIR_SORTED_PIXELS; i += NADIR_LANES) {
        if (job->term_count == usual_term_count)
            nadir_describe_season(job, usual_term_count, values + i, NADIR_SORTED_PIXELS, curve + i,
                                  outputs + i);
        else
            nadir_describe_season(job, job->term_count, values + i, NADIR_SORTED_PIXELS, curve + i,
                                  outputs + i);
    }
}

static void season(const NadirTask *task)
{
    nadir_map_rows(task, NADIR_DAYS_PER_YEAR, season_rows);
}

NADIR_KERNELS(season, {"season", season});
