/* The moments from which the straight line between two bands follows, for kernels that apply it. */
#pragma once

/* Over the pixels where both bands have data. The spreads are means, as variances are. */
typedef struct {
    double count, mean_x, mean_y, xx, xy, yy;
    double sampled; /* with and without data */
} NadirRegression;
