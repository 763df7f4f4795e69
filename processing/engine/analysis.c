#include "engine/analysis.h"

#include "base/hash.h"
#include "engine/decoded-copies.h"

const void *nadir_run_result_of(const NadirRun *run, const NadirNode *analysis)
{
    if (analysis == NULL || run->analyses == NULL)
        return NULL;
    GBytes *result = g_hash_table_lookup(run->analyses, &analysis->key);
    return result != NULL ? g_bytes_get_data(result, NULL) : NULL;
}

void nadir_run_remember(NadirRun *run, const NadirNode *analysis, GBytes *result)
{
    if (nadir_run_result_of(run, analysis) != NULL)
        return;
    if (run->analyses == NULL)
        run->analyses = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                              (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(run->analyses, g_memdup2(&analysis->key, sizeof analysis->key),
                        g_bytes_ref(result));
}

typedef struct {
    guint64 of_node; /* first, as the table's key */
    guint64 key;
    guint64 of_result; /* of an analysis */
} Keys;

static const Keys *find_keys(const NadirRun *run, const NadirNode *node)
{
    return run->keys != NULL ? g_hash_table_lookup(run->keys, &node->key) : NULL;
}

guint64 nadir_run_key(const NadirRun *run, const NadirNode *node)
{
    return node->awaits_analysis ? find_keys(run, node)->key : node->key;
}

/* A kernel sees only the result of its analysis. Another analysis may look at the nodes too. */
static guint64 compute_key(const NadirRun *run, const NadirNode *node)
{
    guint64 key = node->own_key;
    for (int i = 0; i < node->input_count; i++) {
        const NadirSignal *input = &node->inputs[i];
        key = nadir_hash(key, nadir_run_key(run, input->node));
        key = nadir_hash(key, input->output);
        key = nadir_hash_bytes(key, &input->transfer, sizeof input->transfer);
    }
    if (node->analysis == NULL)
        return key;
    const Keys *keys = find_keys(run, node->analysis);
    return nadir_hash(key, node->operation->analyse != NULL ? keys->key : keys->of_result);
}

static GBytes *analyse_once(NadirRun *run, const NadirNode *analysis, guint64 key, GError **error)
{
    NadirCache *cache = run->engine->analyses;
    GBytes *result;
    if (run->is_non_blocking && !analysis->operation->is_estimate) {
        result = nadir_cache_peek(cache, key);
        if (result == NULL)
            g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, "not analysed yet");
        return result;
    }
    /* Another run may hold the claim for seconds, and go on after this one is cancelled. */
    while (!nadir_cache_try_claim(cache, key)) {
        result = nadir_cache_peek(cache, key);
        if (result != NULL || !nadir_cache_wait(cache, key, run->cancellable, error))
            return result;
    }
    result = analysis->operation->analyse(analysis, run, error);
    size_t size = result != NULL ? g_bytes_get_size(result) : 0;
    nadir_cache_complete(cache, key, result, (NadirCacheEntryInfo){.bytes = size});
    return result;
}

static gboolean analyse(NadirRun *run, const NadirNode *analysis, Keys *keys, GError **error)
{
    if (nadir_run_result_of(run, analysis) == NULL) {
        /* A rank that found the result in its own cache would miss the others' collective calls. */
        g_autoptr(GBytes) result = run->ranks != NULL
                                       ? analysis->operation->analyse(analysis, run, error)
                                       : analyse_once(run, analysis, keys->key, error);
        if (result == NULL)
            return FALSE;
        nadir_run_remember(run, analysis, result);
    }
    gsize size;
    gconstpointer bytes =
        g_bytes_get_data(g_hash_table_lookup(run->analyses, &analysis->key), &size);
    keys->of_result = nadir_hash_bytes(0, bytes, size);
    return TRUE;
}

static gboolean is_prepared(const NadirRun *run, const NadirNode *node)
{
    return node == NULL || !node->awaits_analysis || find_keys(run, node) != NULL;
}

static gboolean prepare(NadirRun *run, const NadirNode *node, GError **error);

static gboolean prepare_each(NadirRun *run, const NadirSignal *signals, int count, GError **error)
{
    for (int i = 0; i < count; i++)
        if (!prepare(run, signals[i].node, error))
            return FALSE;
    return TRUE;
}

static gboolean prepare(NadirRun *run, const NadirNode *node, GError **error)
{
    if (is_prepared(run, node))
        return TRUE;
    if (!prepare_each(run, node->inputs, node->input_count, error) ||
        !prepare(run, node->analysis, error) || !prepare(run, node->on_cpu, error))
        return FALSE;

    Keys keys = {.of_node = node->key, .key = compute_key(run, node)};
    if (node->operation->analyse != NULL && !analyse(run, node, &keys, error))
        return FALSE;
    if (run->keys == NULL)
        run->keys = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_hash_table_add(run->keys, g_memdup2(&keys, sizeof keys));
    return TRUE;
}

const void *nadir_run_analyse(NadirRun *run, const NadirNode *analysis, GError **error)
{
    const NadirSignal signal = {.node = analysis};
    if (nadir_run_result_of(run, analysis) == NULL && !nadir_run_prepare(run, &signal, 1, error))
        return NULL;
    return nadir_run_result_of(run, analysis);
}

gboolean nadir_run_prepare(NadirRun *run, const NadirSignal *signals, int count, GError **error)
{
    int first = 0;
    while (first < count && is_prepared(run, signals[first].node))
        first++;
    if (first == count || run->is_preparing)
        return prepare_each(run, signals + first, count - first, error);

    /* The caller's own pass follows those of the analyses. */
    run->is_preparing = TRUE;
    run->copies_decoded_blocks = nadir_decoded_copies_reserve(run, signals, count);
    const gboolean done = prepare_each(run, signals, count, error);
    run->is_preparing = FALSE;
    run->copies_decoded_blocks = FALSE;
    return done;
}
