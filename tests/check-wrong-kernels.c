/* Corrupts each kernel of the host executor in turn, and prints whether the GPU check notices.
 * Before that it makes sure that a kernel which no case runs is found. */
#include "gpu-check/gpu-check.h"
#include "open.h"

#include <stdio.h>

static gboolean is_caught(NadirGpuCheck *check, int case_count, const char *kernel)
{
    const GPtrArray *comparisons = nadir_gpu_check_comparisons(check);
    g_setenv("NADIR_HOST_WRONG_KERNEL", kernel, TRUE);
    for (int i = 0; i < case_count; i++) {
        const NadirGpuComparison *correct = comparisons->pdata[i];
        if (!g_ptr_array_find_with_equal_func(correct->kernels, kernel, g_str_equal, NULL))
            continue;
        g_autoptr(GError) error = NULL;
        const NadirGpuComparison *corrupted = nadir_gpu_check_compare(check, i, &error);
        g_assert_no_error(error);
        if (corrupted->mismatch != NULL)
            return TRUE;
    }
    return FALSE;
}

int main(void)
{
    const char *reason;
    const NadirDevice *original = nadir_cuda_open(&reason);
    const NadirKernel *kernels = original->kernels[0]; /* faults.cpp makes one table of them all */
    NadirDevice device = *original;
    device.kernels = (const NadirKernel *const[]){kernels, (NadirKernel[]){{"new"}, {0}}, NULL};

    g_autoptr(NadirGpuCheck) check = nadir_gpu_check_new(&device, NULL);
    int case_count = nadir_gpu_check_count_cases(check);
    for (int i = 0; i < case_count; i++) {
        g_autoptr(GError) error = NULL;
        const NadirGpuComparison *comparison = nadir_gpu_check_compare(check, i, &error);
        g_assert_no_error(error);
        g_assert_cmpstr(comparison->mismatch, ==, NULL);
    }
    g_assert_cmpstr(nadir_gpu_check_find_unchecked(check), ==, "new");

    for (const NadirKernel *kernel = kernels; kernel->name != NULL; kernel++)
        printf("%s %s\n", is_caught(check, case_count, kernel->name) ? "caught" : "missed",
               kernel->name);
    return EXIT_SUCCESS;
}
