#include "source/catalogue/asset-file.h"

#include "source/catalogue/picked-source.h"
#include "source/formats/raster.h"
#include "source/formats/validity.h"
#include "source/remote/concurrent.h"
#include "source/remote/url.h"

typedef struct {
    NadirByteSource source; /* first, for its functions */
    const NadirAssetFile *file;
    NadirGrid grid;
    NadirEncoding encoding;

    GMutex lock;
    NadirScene *scene;     /* which holds the opened file */
    const NadirNode *node; /* of that; set once, atomically */
} Deferred;

NadirAssetFile *nadir_asset_file_new(NadirScene *scene, const NadirItem *item,
                                     const NadirItemPart *part)
{
    NadirAssetFile *file = nadir_arena_alloc(scene->arena, NadirAssetFile, 1);
    *file =
        (NadirAssetFile){.part = part, .address = part->asset->href, .oddities = scene->oddities};
    if (nadir_is_url(file->address)) {
        g_autofree char *name = g_strdup_printf("%s (%s)", item->id, part->asset->key);
        file->remote =
            nadir_remote_file_mount(scene->arena, file->address, g_strdelimit(name, "/", '_'));
        file->address = nadir_remote_file_address(file->remote);
    }
    return file;
}

static gboolean check_presence(const NadirAssetFile *file, GError **error)
{
    if (file->remote != NULL)
        return nadir_remote_file_open(file->remote, error);
    if (nadir_location_is_file(file->address))
        return TRUE;
    g_autofree char *name = g_filename_display_name(file->address);
    return nadir_network_fail(error, NADIR_NETWORK_ERROR_MISSING, name, _("It is missing."));
}

NadirImage *nadir_asset_file_open(const NadirAssetFile *file, NadirScene *scene, GError **error)
{
    if (!check_presence(file, error))
        return NULL;
    guint file_count = scene->files->len;
    g_autoptr(GError) failure = NULL;
    NadirRaster *raster = nadir_raster_open(scene, file->address, &failure);
    if (file->remote != NULL && !(nadir_remote_file_check_reads(file->remote, error) &&
                                  nadir_remote_files_check_alone(scene->files, file_count, error)))
        return NULL;
    if (raster == NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    NadirImage *image = raster->image;
    const double nodata = file->part->nodata;
    nadir_image_add_gaps(scene->arena, image, NULL, &nodata, !isnan(nodata));
    return image;
}

gboolean nadir_image_can_be_model(const NadirImage *image)
{
    const NadirNode *node = image->signals->node;
    return image->band_count == 1 && node->operation->read != NULL && node->output_count == 1 &&
           image->bands->legend == NULL;
}

static gboolean is_as_expected(const Deferred *deferred, const NadirImage *image)
{
    NadirEncoding encoding = image->signals->node->encoding;
    return nadir_image_can_be_model(image) && nadir_grid_matches(&image->grid, &deferred->grid) &&
           encoding.type == deferred->encoding.type &&
           encoding.has_fill == deferred->encoding.has_fill &&
           encoding.fill == deferred->encoding.fill;
}

static const NadirNode *open_locked(Deferred *deferred, GError **error)
{
    if (deferred->node != NULL)
        return deferred->node;
    g_autoptr(NadirScene) scene = nadir_scene_new("stac");
    scene->oddities = deferred->file->oddities;
    const NadirImage *image = nadir_asset_file_open(deferred->file, scene, error);
    if (image == NULL)
        return NULL;
    if (!is_as_expected(deferred, image)) {
        nadir_set_file_error(error, deferred->file->address,
                             _("Its size, place or type is not that of the scene's other bands, "
                               "though the item says so. Open it by its own address."));
        return NULL;
    }
    deferred->scene = g_steal_pointer(&scene);
    g_atomic_pointer_set(&deferred->node, image->signals->node);
    return deferred->node;
}

static const NadirNode *open_deferred(Deferred *deferred, GError **error)
{
    const NadirNode *node = g_atomic_pointer_get(&deferred->node);
    if (node != NULL)
        return node;
    if (!nadir_lock_unless_cancelled(&deferred->lock, error))
        return NULL;
    node = open_locked(deferred, error);
    g_mutex_unlock(&deferred->lock);
    return node;
}

static gboolean open_for_io_pool(const NadirByteSource *source, NadirByteRange range, void *bytes,
                                 GError **error)
{
    return open_deferred((Deferred *)source, error) != NULL;
}

/* A format that GDAL reads has no source of its own, and lists no ranges. */
static const NadirByteSource *find_opened(const NadirByteSource *source)
{
    const NadirNode *node = g_atomic_pointer_get(&((const Deferred *)source)->node);
    if (node == NULL)
        return NULL;
    return node->has_slow_source ? node->slow_source : source;
}

/* `level` is the deferred node, or one of its overviews. */
static NadirPickedSource pick_for(const NadirNode *level, const NadirNode *opened)
{
    NadirPickedSource full = {.node = opened, .picking = {.scale_x = 1, .scale_y = 1}};
    if (level->width == opened->width && level->height == opened->height)
        return full;
    return nadir_picked_source_reduce(full, (double)opened->width / level->width,
                                      (double)opened->height / level->height);
}

static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const NadirNode *opened = open_deferred(node->source, error);
    return opened != NULL && nadir_picked_source_read(pick_for(node, opened), outputs, error);
}

static void list_ranges(const NadirNode *node, NadirRect block, GArray *ranges)
{
    const NadirNode *opened = g_atomic_pointer_get(&((const Deferred *)node->source)->node);
    if (opened != NULL)
        nadir_picked_source_list_ranges(pick_for(node, opened), block, ranges);
}

static const NadirNode *imitate(NadirArena *arena, Deferred *deferred, const NadirNode *model)
{
    static const NadirOperation operation = {
        .name = "asset", .read = read_block, .list_ranges = list_ranges};
    NadirNode node = {.operation = &operation,
                      .encoding = deferred->encoding,
                      .width = model->width,
                      .height = model->height,
                      .block_width = model->block_width,
                      .block_height = model->block_height,
                      .source = deferred,
                      .slow_source = &deferred->source,
                      .key = nadir_node_new_identity()};
    if (model->overview != NULL)
        node.overview = imitate(arena, deferred, model->overview);
    return nadir_node_new(arena, &node);
}

static void free_deferred(gpointer data)
{
    Deferred *deferred = data;
    g_clear_pointer(&deferred->scene, nadir_scene_unref);
    g_mutex_clear(&deferred->lock);
    g_free(deferred);
}

NadirImage *nadir_asset_file_defer(const NadirAssetFile *file, NadirArena *arena,
                                   const NadirGrid *grid, const NadirNode *model)
{
    Deferred *deferred = nadir_arena_keep(arena, g_new(Deferred, 1), free_deferred);
    *deferred = (Deferred){.source = {.read = open_for_io_pool, .find_opened = find_opened},
                           .file = file,
                           .grid = *grid,
                           .encoding = model->encoding};
    g_mutex_init(&deferred->lock);
    NadirSignal signal = nadir_node_output(imitate(arena, deferred, model), 0);
    NadirRaster raster = {0};
    nadir_raster_begin(arena, &raster, *grid, &signal, 1);
    return raster.image;
}
