#include "source/formats/dataset-pool.h"

#include "source/location.h"

enum {
    MOST_IDLE = 32,
    MOST_CHECKS = 16, /* of a dataset's files after each read; they take turns */
};

struct NadirDatasetPool {
    GPtrArray *files; /* of NadirLocation, the dataset's own first */
    const char *name;
    unsigned flags;
    int next_check;
};

typedef struct {
    NadirDatasetPool *pool;
    NadirDataset *dataset;
} Idle;

static GMutex lock;
static GQueue idle; /* the last used first */

static int compare_pools(gconstpointer entry, gconstpointer pool)
{
    return ((const Idle *)entry)->pool != pool;
}

static NadirDataset *take_idle(const NadirDatasetPool *pool)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    GList *link = g_queue_find_custom(&idle, pool, compare_pools);
    if (link == NULL)
        return NULL;
    g_autofree Idle *entry = link->data;
    g_queue_delete_link(&idle, link);
    return entry->dataset;
}

static void free_pool(gpointer data)
{
    NadirDatasetPool *pool = data;
    for (NadirDataset *dataset = take_idle(pool); dataset != NULL; dataset = take_idle(pool))
        nadir_dataset_close(dataset);
    g_ptr_array_unref(pool->files);
    g_free(pool);
}

NadirDatasetPool *nadir_dataset_pool_new(NadirScene *scene, const char *path, const char *name,
                                         NadirDataset *dataset, unsigned flags, GError **error)
{
    const NadirLocation *file = nadir_location_open(scene->arena, path, error);
    if (file == NULL)
        return NULL;
    NadirDatasetPool *pool = nadir_arena_keep(scene->arena, g_new(NadirDatasetPool, 1), free_pool);
    *pool = (NadirDatasetPool){
        .files = g_ptr_array_new(), .name = nadir_arena_string(scene->arena, name), .flags = flags};
    g_ptr_array_add(pool->files, (gpointer)file);
    nadir_scene_add_file(scene, path);

    char **paths = gdal.GDALGetFileList(dataset);
    for (char **other = paths; other != NULL && *other != NULL; other++) {
        if (g_str_equal(*other, path) || !nadir_scene_add_if_there(scene, *other))
            continue;
        /* Viewers rewrite their statistics at any time. */
        if (nadir_path_has_extension(*other, "aux.xml"))
            continue;
        const NadirLocation *sidecar = nadir_location_open(scene->arena, *other, NULL);
        if (sidecar != NULL)
            g_ptr_array_add(pool->files, (gpointer)sidecar);
    }
    gdal.CSLDestroy(paths);
    return pool;
}

static gboolean check_files(NadirDatasetPool *pool, GError **error)
{
    guint count = MIN(pool->files->len, MOST_CHECKS);
    guint first = g_atomic_int_add(&pool->next_check, count);
    for (guint i = first; i != first + count; i++)
        if (!nadir_location_check_unchanged(pool->files->pdata[i % pool->files->len], error))
            return FALSE;
    return TRUE;
}

static gboolean fail(NadirDatasetPool *pool, GError **error)
{
    return check_files(pool, error) &&
           nadir_gdal_fail(((const NadirLocation *)pool->files->pdata[0])->address,
                           _("Its pixels cannot be read"), error);
}

NadirDataset *nadir_dataset_pool_take(NadirDatasetPool *pool, GError **error)
{
    if (!nadir_gdal_load(error)) /* which prepares this thread */
        return NULL;
    NadirDataset *dataset = take_idle(pool);
    if (dataset == NULL)
        dataset =
            gdal.GDALOpenEx(pool->name, pool->flags | GDAL_OF_VERBOSE_ERROR, NULL, NULL, NULL);
    if (dataset == NULL)
        fail(pool, error);
    nadir_gdal_take_complaint();
    return dataset;
}

gboolean nadir_dataset_pool_give_back(NadirDatasetPool *pool, NadirDataset *dataset,
                                      gboolean is_read, GError **error)
{
    /* A second read of a dataset that has failed may give zeros, and no complaint. One that was
     * opened while cancelling may lack its sidecars. */
    if (!is_read || nadir_gdal_has_failed() || !nadir_check_not_cancelled(NULL)) {
        fail(pool, error);
        nadir_dataset_close(dataset);
        return FALSE;
    }
    g_mutex_lock(&lock);
    g_queue_push_head(&idle, g_memdup2(&(Idle){.pool = pool, .dataset = dataset}, sizeof(Idle)));
    g_autofree Idle *oldest =
        idle.length > nadir_descriptor_allowance(MOST_IDLE) ? g_queue_pop_tail(&idle) : NULL;
    g_mutex_unlock(&lock);
    if (oldest != NULL)
        nadir_dataset_close(oldest->dataset);
    return check_files(pool, error);
}
