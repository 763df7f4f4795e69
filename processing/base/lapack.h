/* LAPACK's functions, looked up on first use. Most runs need none, and loading OpenBLAS would be
 * half of a program's start. */
#pragma once

#include <lapacke.h>

#define NADIR_LAPACK_FUNCTIONS(X) X(dgels) X(dgesv) X(dgetrf) X(dgetri) X(dposv) X(dsyevd)

typedef struct {
#define NADIR_LAPACK_POINTER(name) __typeof__(LAPACKE_##name) *(name);
    NADIR_LAPACK_FUNCTIONS(NADIR_LAPACK_POINTER)
} NadirLapack;

/* Ends the program if the library is not installed, as the dynamic linker would. */
const NadirLapack *nadir_lapack(void);
