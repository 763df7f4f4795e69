#include "base/lapack.h"

#include "base/shared-library.h"

#include <dlfcn.h>
#include <glib.h>

/* OpenBLAS's sums would be rounded differently for each number of cores. The threads that it starts
 * as it loads would also spin for longer than a small run takes. */
static void stop_blas_threads(void *library)
{
    /* These are NULL unless LAPACK is OpenBLAS. */
    void (*set_thread_count)(int count) = dlsym(library, "openblas_set_num_threads");
    int (*end_threads)(void) = dlsym(library, "blas_thread_shutdown_");
    if (set_thread_count != NULL)
        set_thread_count(1);
    if (end_threads != NULL)
        end_threads();
}

static gpointer load(gpointer unused)
{
    static NadirLapack lapack;
#define FUNCTION(name) {"LAPACKE_" #name, &lapack.name},
    static const NadirSharedFunction functions[] = {NADIR_LAPACK_FUNCTIONS(FUNCTION){0}};
    void *library = nadir_shared_library_load(NADIR_LAPACKE_LIBRARY, functions);
    if (library == NULL)
        g_error("%s", dlerror());
    stop_blas_threads(library);
    return &lapack;
}

const NadirLapack *nadir_lapack(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load, NULL);
}
