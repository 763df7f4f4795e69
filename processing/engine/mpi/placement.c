#include "engine/mpi/placement.h"

#include "base/hash.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <glob.h>

/* Asking CUDA would start it, which a light job never does. It numbers the cards that can be
 * opened, which under a scheduler are not all that the node has. */
static void find_gpus(NadirRankResources *resources)
{
    glob_t cards = {0};
    glob("/dev/nvidia[0-9]*", 0, NULL, &cards);
    for (size_t i = 0; i < cards.gl_pathc; i++) {
        int descriptor = g_open(cards.gl_pathv[i], O_RDONLY | O_CLOEXEC, 0);
        if (descriptor < 0)
            continue;
        g_close(descriptor, NULL);
        resources->gpus = nadir_hash(resources->gpus, i);
        resources->gpu_count++;
    }
    globfree(&cards);

    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    if (visible != NULL) {
        g_auto(GStrv) names = g_strsplit(visible, ",", -1);
        resources->gpus = nadir_hash(resources->gpus, g_str_hash(visible));
        resources->gpu_count = (int)g_strv_length(names);
    }
}

NadirRankResources nadir_rank_resources_get(void)
{
    NadirRankResources resources = {0};
    sched_getaffinity(0, sizeof resources.cores, &resources.cores);
    find_gpus(&resources);
    return resources;
}

int nadir_placement_count_threads(const NadirRankResources *all, int count, int mine)
{
    int sharers = 1;
    for (int i = 0; i < count; i++) {
        cpu_set_t common;
        CPU_AND(&common, &all[i].cores, &all[mine].cores);
        if (i != mine && CPU_COUNT(&common) > 0)
            sharers++;
    }
    return MAX(CPU_COUNT(&all[mine].cores) / sharers, 1);
}

NadirGpuShare nadir_placement_share_gpu(const NadirRankResources *all, int count, int mine)
{
    int gpu_count = all[mine].gpu_count;
    if (gpu_count == 0)
        return (NadirGpuShare){.sharers = 1};

    int before = 0, alike = 0;
    for (int i = 0; i < count; i++) {
        if (all[i].gpus != all[mine].gpus)
            continue;
        alike++;
        if (i < mine)
            before++;
    }
    int index = before % gpu_count;
    return (NadirGpuShare){.index = index, .sharers = nadir_divide_up(alike - index, gpu_count)};
}
