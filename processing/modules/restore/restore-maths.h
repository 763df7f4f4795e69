/* The iteration y ← y + λ (A∗x − B∗y), as y ← drive + feedback∗y with drive = λ A∗x. */
#pragma once

#include "raster/operations/gaps-maths.h"

typedef struct {
    float centre, edge, corner;
} NadirStencil;

typedef struct {
    NadirStencil drive, feedback;
    NadirReach reach; /* its pixels are the iterations */
} NadirRestoration;

/* What three samples, one above the other, add to the pixel in their middle and to each of the
 * pixels beside that. */
typedef struct {
    NadirVector own, beside;
} NadirStencilColumn;

NADIR_INLINE NadirStencilColumn nadir_stencil_column(NadirStencil stencil, NadirVector above,
                                                     NadirVector middle, NadirVector below,
                                                     NadirVector base)
{
    NadirVector outer = above + below;
    NadirStencilColumn column = {
        nadir_vector_fma(outer, nadir_vector_of(stencil.edge),
                         nadir_vector_fma(middle, nadir_vector_of(stencil.centre), base)),
        nadir_vector_fma(outer, nadir_vector_of(stencil.corner), middle * stencil.edge)};
    return column;
}

NADIR_INLINE NadirVector nadir_stencil_sum(NadirVector from_left, NadirVector own,
                                           NadirVector from_right)
{
    return own + (from_left + from_right);
}
