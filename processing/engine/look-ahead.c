#include "engine/look-ahead.h"

#include "engine/analysis.h"

static void add_reads(GPtrArray *reads, const NadirSignal *inputs, int count)
{
    for (int i = 0; i < count; i++)
        g_ptr_array_add(reads, (gpointer)inputs[i].node);
}

GPtrArray *nadir_list_later_reads(const NadirRun *run, GHashTable *pass)
{
    GPtrArray *reads = g_ptr_array_new();
    add_reads(reads, run->shown, run->shown_count);
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(run->shown, run->shown_count);
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *reader = nodes->pdata[i];
        const gboolean is_in_pass = g_hash_table_contains(pass, reader);
        const gboolean is_finished_analysis = nadir_run_result_of(run, reader) != NULL;
        if (!is_in_pass && !is_finished_analysis)
            add_reads(reads, reader->inputs, reader->input_count);
    }
    return reads;
}
