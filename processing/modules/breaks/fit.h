/* The fit of `breaks`: its bands, its dates and its node. It does not depend on the limits that
 * choose among the breaks. */
#pragma once

#include "methods/time/harmonics.h"
#include "modules/breaks/breaks-maths.h"

/* In the order of the choices of --method. */
typedef enum {
    NADIR_BREAKS_CONTINUOUS,
    NADIR_BREAKS_MONITOR,
} NadirBreaksMethod;

typedef struct {
    NadirBreaksMethod method;
    const NadirNode *node; /* whose settings are the method's job */
    NadirBreakFilter filter;
    int last_year; /* in which a break can lie; the filter has the first */
} NadirBreaksFit;

/* The decimal year of a date, or of a number. NaN for other text. */
double nadir_parse_decimal_year(const char *text);

/* Sets the model's bands. It refuses too few dates with the number that it needs. */
NadirBreaksFit *nadir_build_breaks_fit(const NadirBuild *build, NadirSeriesModel *model,
                                       GError **error);

/* The `fit` of a model whose data is a NadirBreaksFit. */
NadirSeriesFit nadir_plot_breaks(const NadirSeriesModel *model, const double *values,
                                 NadirArena *arena);
