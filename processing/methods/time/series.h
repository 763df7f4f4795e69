/* Scenes in the order of their dates, on one grid and with the same bands. A series lives in the
 * build's arena. */
#pragma once

#include "pipeline/build.h"

enum {
    NADIR_MAX_DATES = 1000
};

typedef struct {
    const char *name; /* of its scene or its band */
    const char *date; /* or NULL */
    double days;      /* from 1970, or NaN */
    gboolean is_skipped, is_used;
    const NadirImage *image; /* on the series' grid */

    /* On its own grid: the scene or NULL, and what the earlier steps made of it. */
    const NadirImage *before, *after;
} NadirDate;

/* The `detail` of a step that takes a series. */
typedef struct {
    NadirGrid grid;
    NadirDate *dates;
    int count, used_count;
    const NadirDate **used;
} NadirSeries;

/* --from, --to, --months, --skip, --date and --extent. */
extern const NadirParameter nadir_series_parameters[];

/* Of the build's scenes, or of the bands of its only one if each has a date. It becomes the build's
 * detail. Scenes without a date stay in their order unless it `needs_dates`. */
const NadirSeries *nadir_build_series(NadirBuild *build, gboolean needs_dates, GError **error);

/* One band of each date that is used, in the arena. */
NadirSignal *nadir_series_band(const NadirSeries *series, NadirArena *arena, int band);

/* Sets "dates" to those that are used. */
gboolean nadir_report_series(const NadirStage *stage, NadirRun *run, JsonObject *result,
                             GError **error);
