#include "source/formats/split-export.h"

#include "source/formats/source-area.h"
#include "source/location.h"

enum {
    POSITION_DIGITS = 10
};

static const char all_parts[] = "all-parts";

typedef struct {
    const NadirRaster *raster;
    NadirRect area; /* in the whole image */
} Part;

/* The source of a node of the whole image. Each part has a node of the same bands. */
typedef struct {
    const Part *parts;
    guint part_count;
    int first_band;
} Source;

size_t nadir_split_export_stem_length(const char *path)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new("-?\\d{10}-\\d{10}\\.tiff?$",
                                                G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (g_regex_match(pattern, path, 0, &match))
        g_match_info_fetch_pos(match, 0, &start, NULL);
    return start;
}

/* Those of `paths` that are parts of the same image as `part`. The strings are borrowed. */
static GPtrArray *select_parts(const GPtrArray *paths, const char *part)
{
    size_t length = nadir_split_export_stem_length(part);
    GPtrArray *parts = g_ptr_array_new();
    for (guint i = 0; length > 0 && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (strncmp(path, part, length) == 0 && nadir_split_export_stem_length(path) == length)
            g_ptr_array_add(parts, (gpointer)path);
    }
    return parts;
}

static GPtrArray *list_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return nadir_location_list(folder);
}

static gboolean are_all_parts(const GPtrArray *parts)
{
    if (parts->len < 2)
        return FALSE;
    g_autoptr(GPtrArray) beside = list_folder_of(parts->pdata[0]);
    g_autoptr(GPtrArray) all = select_parts(beside, parts->pdata[0]);
    return all->len == parts->len;
}

const GPtrArray *nadir_split_exports_join(NadirArena *arena, const GPtrArray *locations)
{
    GPtrArray *joined = nadir_arena_string_list(arena);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < locations->len; i++) {
        const char *location = locations->pdata[i];
        if (g_hash_table_contains(done, location))
            continue;
        g_autoptr(GPtrArray) parts = select_parts(locations, location);
        if (!are_all_parts(parts)) {
            g_ptr_array_add(joined, g_strdup(location));
            continue;
        }
        g_ptr_array_add(joined, g_strconcat(location, ":", all_parts, NULL));
        for (guint j = 0; j < parts->len; j++)
            g_hash_table_add(done, parts->pdata[j]);
    }
    return joined;
}

/* Earth Engine can leave out parts that have no data. */
static void fill_with_nodata(const NadirPlane *plane)
{
    NadirEncoding encoding = plane->encoding;
    double nodata = nadir_sample_is_float(encoding.type) ? NAN : (double)encoding.fill;
    for (int y = 0; y < plane->area.height; y++)
        nadir_samples_fill(encoding.type, plane->data + y * plane->pitch, plane->area.width,
                           nodata);
}

static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Source *source = node->source;
    for (int i = 0; i < node->output_count; i++)
        fill_with_nodata(&outputs[i]);

    g_autofree NadirPlane *in_part = g_memdup2(outputs, node->output_count * sizeof *outputs);
    for (const Part *part = source->parts; part < source->parts + source->part_count; part++) {
        for (int i = 0; i < node->output_count; i++) {
            in_part[i].area.x = outputs->area.x - part->area.x;
            in_part[i].area.y = outputs->area.y - part->area.y;
        }
        if (!nadir_source_read_area(part->raster->image->signals[source->first_band].node, in_part,
                                    error))
            return FALSE;
    }
    return TRUE;
}

static int read_position(const char *digits)
{
    g_autofree char *number = g_strndup(digits, POSITION_DIGITS);
    return (int)MIN(g_ascii_strtoull(number, NULL, 10), NADIR_MAX_SIDE);
}

static NadirRect find_area(const NadirRaster *part)
{
    const char *column = strrchr(part->path, '.') - POSITION_DIGITS;
    const char *row = column - strlen("-") - POSITION_DIGITS;
    return (NadirRect){.x = read_position(column),
                       .y = read_position(row),
                       .width = part->image->grid.width,
                       .height = part->image->grid.height};
}

static gboolean are_stored_alike(NadirSignal a, NadirSignal b)
{
    NadirEncoding first = a.node->encoding;
    NadirEncoding second = b.node->encoding;
    return a.node->operation->read != NULL && b.node->operation->read != NULL &&
           a.output == b.output && a.node->output_count == b.node->output_count &&
           first.type == second.type && first.has_fill == second.has_fill &&
           first.fill == second.fill;
}

static gboolean fits(NadirArena *arena, const Part *part, const Part *first)
{
    const NadirImage *image = part->raster->image;
    const NadirImage *model = first->raster->image;
    if (image->band_count != model->band_count)
        return FALSE;
    for (int i = 0; i < image->band_count; i++)
        if (!are_stored_alike(image->signals[i], model->signals[i]))
            return FALSE;
    NadirRect on_first = part->area;
    on_first.x -= first->area.x;
    on_first.y -= first->area.y;
    NadirGrid expected = nadir_grid_crop(arena, &model->grid, on_first);
    return nadir_grid_matches(&expected, &image->grid);
}

/* The areas are those that the files' names give. */
static Part *open_parts(NadirScene *scene, const GPtrArray *paths, GError **error)
{
    Part *parts = nadir_arena_alloc(scene->arena, Part, paths->len);
    for (guint i = 0; i < paths->len; i++) {
        const NadirRaster *raster = nadir_raster_open(scene, paths->pdata[i], error);
        if (raster == NULL)
            return NULL;
        parts[i] = (Part){.raster = raster, .area = find_area(raster)};
        if (!fits(scene->arena, &parts[i], &parts[0])) {
            nadir_set_file_error(error, raster->path,
                                 _("It is named as a part of one image with %s, but does not fit "
                                   "that. Name the files, and join them with “mosaic”."),
                                 parts[0].raster->title);
            return NULL;
        }
    }
    return parts;
}

static void join_signals(NadirArena *arena, Source source, NadirImage *whole)
{
    static const NadirOperation operation = {.name = "split-export", .read = read_block};
    const NadirSignal *stored = source.parts->raster->image->signals;
    const NadirNode *joined = NULL;
    for (int band = 0; band < whole->band_count; band++) {
        const NadirNode *model = stored[band].node;
        if (band == 0 || model != stored[band - 1].node) {
            source.first_band = band;
            joined = nadir_node_new(
                arena, &(NadirNode){.operation = &operation,
                                    .encoding = model->encoding,
                                    .output_count = model->output_count,
                                    .width = whole->grid.width,
                                    .height = whole->grid.height,
                                    .block_width = model->block_width,
                                    .block_height = model->block_height,
                                    .row_step = model->row_step,
                                    .source = nadir_arena_copy(arena, &source, sizeof source),
                                    .key = nadir_node_new_identity()});
        }
        whole->signals[band] = nadir_node_output(joined, stored[band].output);
    }
}

gboolean nadir_split_export_probe(const NadirRaster *raster)
{
    return g_strcmp0(raster->variable, all_parts) == 0 &&
           nadir_split_export_stem_length(raster->path) > 0;
}

gboolean nadir_split_export_open(NadirScene *scene, NadirRaster *raster, GError **error)
{
    g_autoptr(GPtrArray) beside = list_folder_of(raster->path);
    g_autoptr(GPtrArray) paths = select_parts(beside, raster->path);
    if (paths->len == 0)
        g_ptr_array_add(paths, (gpointer)raster->path); /* a hidden file is not listed */
    Part *parts = open_parts(scene, paths, error);
    if (parts == NULL)
        return FALSE;
    NadirRect extent = parts[0].area;
    for (guint i = 1; i < paths->len; i++)
        extent = nadir_rect_union(extent, parts[i].area);
    if (MAX(extent.width, extent.height) > NADIR_MAX_SIDE)
        return nadir_fail_file(error, raster->path,
                               _("It has more than the limit of %d pixels a side."),
                               NADIR_MAX_SIDE);
    for (guint i = 0; i < paths->len; i++) {
        parts[i].area.x -= extent.x;
        parts[i].area.y -= extent.y;
    }

    *raster = *parts[0].raster;
    g_autofree char *stem = g_strndup(raster->path, nadir_split_export_stem_length(raster->path));
    raster->title = nadir_arena_keep(scene->arena, g_filename_display_basename(stem), g_free);
    raster->image = nadir_image_copy(scene->arena, raster->image);
    NadirRect on_first = {.x = -parts[0].area.x,
                          .y = -parts[0].area.y,
                          .width = extent.width,
                          .height = extent.height};
    raster->image->grid = nadir_grid_crop(scene->arena, &raster->image->grid, on_first);
    join_signals(scene->arena, (Source){.parts = parts, .part_count = paths->len}, raster->image);
    return TRUE;
}
