#include "cluster/placement.h"

#include "core/hash.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <glob.h>

static const char visible_gpus[] = "CUDA_VISIBLE_DEVICES";

/* Asking CUDA would start it, and fix its list. It numbers the cards that can be opened, which
 * under a scheduler are not all that the node has. */
static char **list_gpus(guint64 *hash)
{
    const char *chosen = g_getenv(visible_gpus);
    *hash = chosen != NULL ? g_str_hash(chosen) : 0;
    g_autoptr(GStrvBuilder) numbers = g_strv_builder_new();
    glob_t cards = {0};
    glob("/dev/nvidia[0-9]*", 0, NULL, &cards);
    for (size_t i = 0, found = 0; i < cards.gl_pathc; i++) {
        int descriptor = g_open(cards.gl_pathv[i], O_RDONLY | O_CLOEXEC, 0);
        if (descriptor < 0)
            continue;
        g_close(descriptor, NULL);
        g_autofree char *number = g_strdup_printf("%zu", found++);
        g_strv_builder_add(numbers, number);
        *hash = nadir_hash(*hash, i);
    }
    globfree(&cards);
    return chosen != NULL ? g_strsplit(chosen, ",", -1) : g_strv_builder_end(numbers);
}

NadirAllowance nadir_allowance_get(void)
{
    NadirAllowance allowance = {0};
    sched_getaffinity(0, sizeof allowance.cores, &allowance.cores);
    g_strfreev(list_gpus(&allowance.gpus));
    return allowance;
}

int nadir_placement_count_threads(const NadirAllowance *all, int count, int mine)
{
    int sharers = 1;
    for (int i = 0; i < count; i++) {
        cpu_set_t common;
        CPU_AND(&common, &all[i].cores, &all[mine].cores);
        sharers += i != mine && CPU_COUNT(&common) > 0;
    }
    return MAX(CPU_COUNT(&all[mine].cores) / sharers, 1);
}

int nadir_placement_take_gpu(const NadirAllowance *all, int count, int mine)
{
    guint64 hash;
    g_auto(GStrv) gpus = list_gpus(&hash);
    int gpu_count = (int)g_strv_length(gpus);
    if (gpu_count == 0)
        return 1;

    int before = 0, alike = 0;
    for (int i = 0; i < count; i++) {
        before += all[i].gpus == hash && i < mine;
        alike += all[i].gpus == hash;
    }
    int taken = before % gpu_count;
    g_setenv(visible_gpus, gpus[taken], TRUE);
    return nadir_divide_up(alike - taken, gpu_count);
}
