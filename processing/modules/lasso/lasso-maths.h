/* The even-odd test of a point against a polygon. */
#pragma once

#include "engine/sample.h"

enum {
    NADIR_MAX_LASSO_CORNERS = 100
};

/* An edge from (x, y) that ends at the height `end_y`. */
typedef struct {
    float x, y, end_y, dx_per_dy;
} NadirLassoEdge;

typedef struct {
    int count;
    NadirLassoEdge edges[NADIR_MAX_LASSO_CORNERS];
} NadirLasso;

/* Whether a ray from the point to the right crosses the edge. None from NaN does. */
NADIR_INLINE int nadir_lasso_crosses(NadirLassoEdge edge, float x, float y)
{
    return ((edge.y > y) != (edge.end_y > y)) & (x < edge.x + (y - edge.y) * edge.dx_per_dy);
}
