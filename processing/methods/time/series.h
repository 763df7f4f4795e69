/* A series is a list of observations, each a date and its bands, however they are stored: as
 * scenes, as bands named by date, or along a CF time axis. All are on one grid, and have the same
 * bands, legends and calibration. A series lives in the build's arena.
 *
 * A module sets `takes_scenes` and `takes_series`, lists nadir_series_parameters, calls
 * nadir_build_series, and then needs only `used` and nadir_series_band. */
#pragma once

#include "methods/time/series-scenes.h"

enum {
    NADIR_MAX_DATES = 1000
};

/* An observation: the scenes of one solar day, merged by taking each pixel from the first that has
 * data there. A scene without a date is one by itself. */
typedef struct {
    const char *name; /* of its first scene */
    const char *date; /* YYYY-MM-DD, or NULL */
    double days;      /* from 1970, or NaN */
    gboolean is_skipped, is_used;
    const NadirImage *image; /* on the series' grid */
    const NadirImage *after; /* its first scene on its own grid, after the earlier steps */

    const NadirSeriesScene *scenes; /* the latest processing first, and else as they were given */
    int scene_count;
} NadirDate;

/* What a step has fitted to the values of one place. */
typedef struct {
    const NadirCurve *curves; /* one for each band of the model; x is in days from 1970 */
    const double *breaks;     /* rising, in days from 1970 */
    int break_count;
} NadirSeriesFit;

typedef struct NadirSeriesModel NadirSeriesModel;

/* How a step fits a model through time, for a plot. Any thread may call `fit`. */
struct NadirSeriesModel {
    const NadirDate *const *dates; /* that count, even while --date shows one alone */
    int date_count;
    const int *bands;
    int band_count;
    guint64 key; /* equal for models that fit alike */

    /* `values` has a row of those dates for each of those bands, with NaN for no data. */
    NadirSeriesFit (*fit)(const NadirSeriesModel *model, const double *values, NadirArena *arena);
    const void *data;
};

/* The `detail` of a step that takes a series. */
typedef struct {
    NadirGrid grid;
    NadirDate *dates; /* all of them: rising, or as they were given if one has no date */
    int count, used_count;
    const NadirDate **used;        /* those that the step's parameters leave; at least one */
    const NadirSeriesModel *model; /* or NULL */
} NadirSeries;

/* --from, --to, --months, --skip, --date and --extent. */
extern const NadirParameter nadir_series_parameters[];

/* It becomes the build's detail. If it `needs_dates`, a scene without a date is refused. */
const NadirSeries *nadir_build_series(NadirBuild *build, gboolean needs_dates, GError **error);

/* One band of each date that is used, in the arena. */
NadirSignal *nadir_series_band(const NadirSeries *series, NadirArena *arena, int band);

/* Sets "dates" to those that are used. */
gboolean nadir_report_series(const NadirStage *stage, NadirRun *run, JsonObject *result,
                             GError **error);
