/* Dates as decimal years, and as the regressors of a harmonic model. */
#pragma once

#include "methods/time/harmonics-maths.h"
#include "methods/time/series.h"

/* The year + (the day of the year − 1) / 365, where 29 February counts as 1 March. `days` are from
 * 1970. */
double nadir_decimal_year(double days);

/* Its trend counts from `origin`. It has no neighbours in season. */
NadirHarmonicDate nadir_harmonic_date(double decimal_year, double origin);

void nadir_list_harmonic_dates(const NadirDate *const *dates, int count, double origin,
                               NadirHarmonicDate *list);

/* A model with the series' dates that are within the step's limits, and else empty. */
NadirSeriesModel *nadir_series_model_new(NadirArena *arena, const NadirSeries *series);

/* Curves for each of the model's bands, all gaps as yet, with a point every few days. */
NadirCurve *nadir_series_model_new_curves(const NadirSeriesModel *model, NadirArena *arena);
