#include "source/products/request.h"

#include "base/error.h"
#include "source/formats/envi-data.h"
#include "source/formats/envi.h"
#include "source/input-path.h"
#include "source/products/scene-key.h"

enum {
    SAFE_DEPTH = 4 /* GRANULE/NAME/IMG_DATA/R10m */
};

static void add_once(GPtrArray *paths, const char *path)
{
    if (!g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
        g_ptr_array_add(paths, g_strdup(path));
}

/* The top of the SAFE folder that a folder is in, or else that folder itself. */
static char *find_safe_root(const char *folder)
{
    const char *granule = g_strrstr(folder, "/GRANULE/");
    return granule != NULL ? g_strndup(folder, granule - folder) : g_strdup(folder);
}

static void add_granule(GPtrArray *rasters, const char *folder, int depth)
{
    g_autoptr(GPtrArray) paths = nadir_location_list(folder);
    for (guint i = 0; i < paths->len; i++) {
        if (nadir_raster_is_named(paths->pdata[i]))
            g_ptr_array_add(rasters, g_strdup(paths->pdata[i]));
        else if (depth > 1)
            add_granule(rasters, paths->pdata[i], depth - 1);
    }
}

static void add_metadata(GPtrArray *metadata, const char *folder)
{
    g_autoptr(GPtrArray) paths = nadir_location_list(folder);
    for (guint i = 0; i < paths->len; i++)
        if (nadir_product_is_named(paths->pdata[i]))
            g_ptr_array_add(metadata, g_strdup(paths->pdata[i]));
}

/* Gives the only subfolder, if there is exactly one. */
static char *list_folder(NadirRequest *request)
{
    g_autofree char *top = find_safe_root(request->folder);
    add_metadata(request->metadata, top);
    g_autoptr(GPtrArray) paths = nadir_location_list(request->folder);
    const char *subfolder = NULL;
    int subfolder_count = 0;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (nadir_raster_is_named(path))
            g_ptr_array_add(request->rasters, g_strdup(path));
        else if (nadir_path_has_extension(path, "hdr"))
            g_ptr_array_add(request->headers, g_strdup(path));
        else if (g_str_has_suffix(path, "/GRANULE") || g_str_has_suffix(path, "/IMG_DATA") ||
                 g_regex_match_simple("/R[126]0m$", path, G_REGEX_RAW, 0))
            add_granule(request->rasters, path, SAFE_DEPTH);
        else if (nadir_location_is_folder(path) && !g_str_has_suffix(path, "/__MACOSX")) {
            subfolder = path;
            subfolder_count++;
        }
    }
    return subfolder_count == 1 ? g_strdup(subfolder) : NULL;
}

static gboolean is_of_scene(const NadirRequest *request, const char *path)
{
    if (nadir_scene_key_matches(request->key, path))
        return TRUE;
    if (!nadir_product_is_named(path) || nadir_scene_key(request->arena, path) != NULL)
        return FALSE;
    /* Sentinel-2's metadata names its scene only inside. */
    const NadirProduct *product = nadir_product_load(request->arena, path, NULL);
    return product != NULL && g_strcmp0(product->id, request->key) == 0;
}

static void keep_one_scene(const NadirRequest *request, GPtrArray *paths)
{
    for (guint i = paths->len; i-- > 0;)
        if (!is_of_scene(request, paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
}

static void add_named(NadirRequest *request, const char *path, const char *variables,
                      gboolean is_alone)
{
    g_auto(GStrv) names = g_strsplit(variables != NULL ? variables : "", ",", -1);
    for (char **name = names; *name != NULL; name++)
        add_once(request->named, nadir_arena_printf(request->arena, "%s:%s", path, *name));
    if (*names != NULL || g_str_has_suffix(path, "/manifest.safe") ||
        g_str_has_suffix(path, "/MTD_TL.xml"))
        return;
    if (nadir_product_is_named(path) ||
        (is_alone && nadir_path_has_extension(path, "txt|xml|json")))
        add_once(request->named_metadata, path);
    else if (nadir_path_has_extension(path, "hdr"))
        add_once(request->named, nadir_envi_follow_header(request->arena, path));
    else
        add_once(request->named, path);
}

/* A header or a sidecar that is given along with its file is not a second raster. */
static void drop_companions(GPtrArray *paths)
{
    g_autoptr(GPtrArray) companions = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; paths->len > 1 && i < paths->len; i++) {
        if (nadir_path_has_extension(paths->pdata[i], "aux.xml|ovr|tfw|prj|cmr.xml"))
            g_ptr_array_add(companions, g_strdup(paths->pdata[i]));
        else if (!nadir_path_has_extension(paths->pdata[i], "hdr"))
            g_ptr_array_add(companions, nadir_envi_find_header(paths->pdata[i]));
    }
    guint index;
    for (guint i = 0; i < companions->len; i++)
        if (companions->pdata[i] != NULL && paths->len > 1 &&
            g_ptr_array_find_with_equal_func(paths, companions->pdata[i], g_str_equal, &index))
            g_ptr_array_remove_index(paths, index);
}

NadirRequest *nadir_request_new_empty(NadirArena *arena)
{
    NadirRequest request = {
        .arena = arena,
        .named = nadir_arena_string_list(arena),
        .named_metadata = nadir_arena_string_list(arena),
        .metadata = nadir_arena_string_list(arena),
        .rasters = nadir_arena_string_list(arena),
        .headers = nadir_arena_string_list(arena),
        .products = nadir_arena_keep(arena,
                                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                           (GDestroyNotify)g_ptr_array_unref),
                                     (GDestroyNotify)g_hash_table_unref)};
    return nadir_arena_copy(arena, &request, sizeof request);
}

static gboolean check_readable(const char *address, GError **error)
{
    NadirLocationInfo info = nadir_location_query(address);
    if (info.error_number != 0)
        return nadir_fail_file(error, address, "%s.", g_strerror(info.error_number));
    return TRUE;
}

static gboolean add_folder(NadirRequest *request, const char *address, gboolean is_alone,
                           GError **error)
{
    if (!is_alone)
        return nadir_fail_file(error, address, _("Open one folder at a time."));
    g_autoptr(GPtrArray) names = nadir_location_list_names(address, 0, error);
    request->folder = address;
    return names != NULL;
}

static gboolean add_input(NadirRequest *request, const NadirInputPath *input, gboolean is_alone,
                          GError **error)
{
    if (!check_readable(input->address, error))
        return FALSE;
    if (input->type == NADIR_INPUT_FOLDER) {
        request->key = input->part;
        return add_folder(request, input->address, is_alone, error);
    }
    add_named(request, input->address, input->part, is_alone);
    if (request->folder == NULL || nadir_product_is_named(input->address))
        request->folder =
            nadir_arena_keep(request->arena, g_path_get_dirname(input->address), g_free);
    return TRUE;
}

static gboolean is_empty(const NadirRequest *request)
{
    return request->named->len == 0 && request->named_metadata->len == 0 &&
           request->metadata->len == 0 && request->rasters->len == 0 && request->headers->len == 0;
}

NadirRequest *nadir_request_new(NadirArena *arena, const NadirInputPath *inputs, int count,
                                GError **error)
{
    NadirRequest *request = nadir_request_new_empty(arena);
    for (int i = 0; i < count; i++)
        if (!add_input(request, &inputs[i], count == 1, error))
            return NULL;
    drop_companions(request->named);

    /* Unpacking a download often leaves the scene one folder down. */
    const char *only_subfolder = nadir_arena_keep(arena, list_folder(request), g_free);
    if (only_subfolder != NULL && is_empty(request)) {
        request->folder = only_subfolder;
        g_free(list_folder(request));
    }
    if (request->key == NULL)
        return request;

    keep_one_scene(request, request->metadata);
    keep_one_scene(request, request->rasters);
    keep_one_scene(request, request->headers);
    if (is_empty(request)) {
        nadir_set_file_error(error, request->folder, _("It holds no scene “%s”."), request->key);
        return NULL;
    }
    return request;
}

const GPtrArray *nadir_request_products(NadirRequest *request, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *top = find_safe_root(folder);
    GPtrArray *products = g_hash_table_lookup(request->products, top);
    if (products != NULL)
        return products;
    products = g_ptr_array_new();
    g_autoptr(GPtrArray) beside = g_ptr_array_new_with_free_func(g_free);
    add_metadata(beside, top);
    const GPtrArray *metadata = request->named_metadata->len > 0 ? request->named_metadata : beside;
    for (guint i = 0; i < metadata->len; i++) {
        NadirProduct *product = nadir_product_load(request->arena, metadata->pdata[i], NULL);
        if (product != NULL)
            g_ptr_array_add(products, product);
    }
    g_hash_table_insert(request->products, g_steal_pointer(&top), products);
    return products;
}
