/* How the ranks of a node divide its cores and GPUs. */
#include "engine/mpi/placement.h"

static const char visible_gpus[] = "CUDA_VISIBLE_DEVICES";

static NadirRankResources allow(const char *gpus, int first_core, int core_count)
{
    g_setenv(visible_gpus, gpus, TRUE);
    NadirRankResources allowance = nadir_rank_resources_get();
    CPU_ZERO(&allowance.cores);
    for (int core = first_core; core < first_core + core_count; core++)
        CPU_SET(core, &allowance.cores);
    return allowance;
}

static void test_cores(void)
{
    NadirRankResources shared = allow("", 0, 8);
    NadirRankResources own = allow("", 8, 3);
    NadirRankResources single = allow("", 11, 1);
    const NadirRankResources all[] = {shared, own, shared, single, single};
    const int threads[] = {4, 3, 4, 1, 1};
    for (int rank = 0; rank < 5; rank++)
        g_assert_cmpint(nadir_placement_count_threads(all, 5, rank), ==, threads[rank]);
}

static void test_gpus(void)
{
    const char *const given[] = {"2,5", "7", "2,5", "2,5", ""};
    const int indices[] = {0, 0, 1, 0, 0};
    const int sharers[] = {2, 1, 1, 2, 1};
    NadirRankResources all[5];
    for (int rank = 0; rank < 5; rank++)
        all[rank] = allow(given[rank], 0, 1);
    for (int rank = 0; rank < 5; rank++) {
        NadirGpuShare share = nadir_placement_share_gpu(all, 5, rank);
        g_assert_cmpint(share.index, ==, indices[rank]);
        g_assert_cmpint(share.sharers, ==, sharers[rank]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/placement/cores", test_cores);
    g_test_add_func("/placement/gpus", test_gpus);
    return g_test_run();
}
