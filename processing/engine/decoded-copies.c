#include "engine/decoded-copies.h"

#include <sys/statvfs.h>

/* The limits of the copies. The output may need the same disk. */
static const double max_share_of_free_disk = 1.0 / 8, max_multiple_of_budget = 16;

/* The rest of the cache goes to what is computed. */
static const double share_of_cache_for_sources = 0.75;

/* To write a byte and read it back. Threads take turns at that, but decode side by side. */
static const double copy_nanoseconds_per_byte = 0.75;

static double count_source_bytes(const NadirSignal *signals, int count)
{
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(signals, count);
    double bytes = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *node = nodes->pdata[i];
        if (node->operation->read != NULL)
            bytes += nadir_node_count_bytes(node);
    }
    return bytes;
}

static double count_free_disk_bytes(void)
{
    struct statvfs disk;
    if (statvfs(g_get_tmp_dir(), &disk) != 0)
        return 0;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}

gboolean nadir_decoded_copies_reserve(const NadirRun *run, const NadirSignal *signals, int count)
{
    if (run->is_live)
        return FALSE;
    NadirBackend *cpu = run->engine->cpu;
    const double all_bytes = count_source_bytes(signals, count);
    const double own_bytes = all_bytes / nadir_ranks_count(run->ranks);
    const double budgets = own_bytes / (double)cpu->budget;
    if (budgets <= share_of_cache_for_sources || budgets > max_multiple_of_budget ||
        all_bytes > max_share_of_free_disk * count_free_disk_bytes())
        return FALSE;
    /* Rows are padded, and a rank's halos reach into its neighbours' strips. */
    const double slack = 1.25;
    nadir_cache_raise_budget(cpu->decoded, (size_t)(slack * own_bytes));
    return TRUE;
}

/* A copy only saves time, so a failure to write it is no error. */
static void write_copy(NadirBackend *cpu, guint64 key, const NadirPlane *planes, int count,
                       size_t bytes)
{
    if (!nadir_cache_try_claim(cpu->decoded, key))
        return;
    g_autoptr(GBytes) copy = nadir_spill_write(cpu->spill, planes, count, NULL);
    nadir_cache_complete(cpu->decoded, key, copy, (NadirCacheEntryInfo){.bytes = bytes});
}

static gboolean read_copy(GBytes *copy, const NadirPlane *planes, int count, GError **error)
{
    for (int i = 0; i < count; i++)
        if (!nadir_spill_read(copy, i, &planes[i], error))
            return FALSE;
    return TRUE;
}

gboolean nadir_decoded_copies_read(const NadirEvaluator *evaluator, const NadirSlot *slot,
                                   const NadirPlane *planes, GError **error)
{
    NadirRun *run = evaluator->run;
    NadirBackend *cpu = evaluator->backend;
    const int count = slot->node->output_count;
    const guint64 key = nadir_slot_block_key(slot, planes->area);
    g_autoptr(GBytes) copy = nadir_cache_peek(cpu->decoded, key);
    if (copy != NULL)
        return read_copy(copy, planes, count, error);

    const gint64 start = g_get_monotonic_time();
    if (!nadir_read_ahead_read(evaluator->read_ahead, run, slot, planes, error))
        return FALSE;
    const double decode_nanoseconds = 1e3 * (double)(g_get_monotonic_time() - start);
    const size_t bytes = (size_t)count * planes->pitch * planes->area.height;
    const double copy_nanoseconds =
        copy_nanoseconds_per_byte * (double)bytes * run->engine->thread_count;
    if (run->copies_decoded_blocks && slot->store == NADIR_STORE_IN_MEMORY &&
        decode_nanoseconds > copy_nanoseconds)
        write_copy(cpu, key, planes, count, bytes);
    return TRUE;
}
