#include "source/catalogue/item-scene.h"

#include "base/number.h"
#include "raster/resample/align.h"
#include "source/catalogue/picked-source.h"
#include "source/formats/pixel-sample.h"
#include "source/formats/projection.h"
#include "source/formats/validity.h"

enum {
    EGM2008_CODE = 3855,
    MAX_PADDING = 16,      /* times a scene's own pixels */
    RESAMPLING_MARGIN = 2, /* pixels */
    ENOUGH_VALUES = 10000,
    MIN_SAMPLED_SIDE = 256, /* of the overview in which dark pixels are sought */
};

/* With its offset Sentinel-2 stores 1000 for black, and little less where haze was overcorrected.
 */
static const double darkest_with_offset = 700;

NadirItemOpening *nadir_item_opening_new(NadirScene *scene, const NadirItem *item, GError **error)
{
    NadirArena *arena = scene->arena;
    NadirItemProduct *product = nadir_item_describe(arena, item, error);
    if (product == NULL)
        return NULL;
    if (product->left_out != NULL)
        nadir_scene_note(
            scene, _("These assets were not downloaded with the others, and are left out: %s."),
            product->left_out);
    NadirItemOpening opening = {
        .scene = scene,
        .item = item,
        .product = product,
        .files = nadir_arena_alloc(arena, NadirAssetFile *, product->part_count)};
    for (int i = 0; i < product->part_count; i++)
        opening.files[i] = nadir_asset_file_new(scene, item, &product->parts[i]);
    return nadir_arena_copy(arena, &opening, sizeof opening);
}

static gboolean are_same_acquisition(const NadirAssetFile *a, const NadirAssetFile *b)
{
    return a->remote != NULL && b->remote != NULL && a->part->layout != NULL &&
           g_strcmp0(a->part->layout, b->part->layout) == 0;
}

/* The one of several like files whose header stands for all. Red is the likeliest to be read. */
static gboolean is_leader(const NadirItemOpening *opening, int index)
{
    const NadirAssetFile *file = opening->files[index];
    if (file->part->bands->role == NADIR_ROLE_RED)
        return TRUE;
    for (int i = 0; i < opening->product->part_count; i++) {
        const NadirAssetFile *other = opening->files[i];
        if (are_same_acquisition(file, other) &&
            (i < index || other->part->bands->role == NADIR_ROLE_RED))
            return FALSE;
    }
    return TRUE;
}

void nadir_item_opening_list_headers(const NadirItemOpening *opening, GPtrArray *files)
{
    for (int i = 0; i < opening->product->part_count; i++)
        if (opening->files[i]->remote != NULL && is_leader(opening, i))
            g_ptr_array_add(files, opening->files[i]->remote);
}

static const NadirImage *find_model(const NadirItemOpening *opening, NadirImage *const *images,
                                    int index)
{
    for (int i = 0; i < opening->product->part_count; i++)
        if (images[i] != NULL && are_same_acquisition(opening->files[i], opening->files[index]) &&
            nadir_image_can_be_model(images[i]))
            return images[i];
    return NULL;
}

/* The image stays NULL if the file is missing. */
static gboolean open_part(const NadirItemOpening *opening, NadirImage **images, int index,
                          GError **error)
{
    NadirScene *scene = opening->scene;
    const NadirAssetFile *file = opening->files[index];
    const NadirImage *model = find_model(opening, images, index);
    g_autoptr(GError) failure = NULL;
    if (model != NULL)
        images[index] =
            nadir_asset_file_defer(file, scene->arena, &model->grid, model->signals->node);
    else
        images[index] = nadir_asset_file_open(file, scene, &failure);
    if (failure == NULL || nadir_is_network_error(failure, NADIR_NETWORK_ERROR_MISSING))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* For a file of `width` by `height` pixels, which may be a reduced copy. */
static void take_stated_position(NadirArena *arena, const NadirAsset *asset, NadirGrid *grid)
{
    if (asset->width == 0 || asset->height == 0 || asset->epsg_code == 0)
        return;
    double across = (double)asset->width / grid->width;
    double down = (double)asset->height / grid->height;
    const double *stated = asset->transform;
    nadir_grid_set_transform(grid, (double[]){stated[0], stated[1] * across, stated[2] * down,
                                              stated[3], stated[4] * across, stated[5] * down});
    if (grid->has_transform)
        grid->projection =
            nadir_projection_from_text(arena, nadir_number_text(asset->epsg_code).text);
}

/* A band whose file is missing on its server, and which fails when it is read. So other bands can
 * be used, and a series can skip the date. NULL if nothing tells its grid. */
static NadirImage *stand_in(const NadirItemOpening *opening, NadirImage *const *images, int index)
{
    NadirArena *arena = opening->scene->arena;
    const NadirAssetFile *file = opening->files[index];
    const NadirAsset *asset = file->part->asset;
    NadirGrid grid = {.width = asset->width, .height = asset->height};
    take_stated_position(arena, asset, &grid);
    for (int i = 0; i < opening->product->part_count; i++)
        if (images[i] != NULL &&
            (!grid.has_transform || are_same_acquisition(opening->files[i], file)))
            grid = images[i]->grid;
    if (grid.width == 0 || grid.height == 0)
        return NULL;
    NadirNode model = {.encoding = {.type = NADIR_UINT16, .has_fill = TRUE},
                       .width = grid.width,
                       .height = grid.height};
    return nadir_asset_file_defer(file, arena, &grid, &model);
}

/* Local files that are missing are left out, as when only some bands of a product were downloaded.
 */
static gboolean open_parts(const NadirItemOpening *opening, NadirImage **images, GError **error)
{
    const int count = opening->product->part_count;
    for (int wants_leader = TRUE; wants_leader >= FALSE; wants_leader--)
        for (int i = 0; i < count; i++)
            if (is_leader(opening, i) == wants_leader && !open_part(opening, images, i, error))
                return FALSE;

    g_autoptr(GString) missing = g_string_new(NULL);
    gboolean has_any = FALSE;
    for (int i = 0; i < count; i++) {
        const NadirAssetFile *file = opening->files[i];
        if (images[i] == NULL)
            g_string_append_printf(missing, "%s%s", missing->len > 0 ? ", " : "",
                                   file->part->asset->key);
        if (images[i] == NULL && file->remote != NULL)
            images[i] = stand_in(opening, images, i);
        has_any = has_any || images[i] != NULL;
    }
    if (!has_any)
        return nadir_fail(error, NADIR_ERROR_FILE, _("%s: No file was found for %s."),
                          opening->item->id, missing->str);
    if (missing->len > 0)
        nadir_scene_note(opening->scene, _("%s: No file was found for %s."), opening->item->id,
                         missing->str);
    return TRUE;
}

/* What the item states comes before what the file says, which a catalogue may have corrected. */
static void describe_band(NadirBand *band, const NadirBand *known)
{
    NadirBand own = *band;
    if (known->quantity != NADIR_QUANTITY_UNKNOWN || known->role == NADIR_ROLE_QUALITY) {
        *band = *known;
        band->has_nodata = own.has_nodata;
        band->nodata = own.nodata;
    }
    if (known->name != NULL)
        band->name = known->name;
    if (known->unit != NULL)
        band->unit = known->unit;
    if (known->wavelength_nm > 0) {
        band->wavelength_nm = known->wavelength_nm;
        band->fwhm_nm = known->fwhm_nm;
    }
    if (known->role != NADIR_ROLE_NONE) {
        band->role = known->role;
        band->role_evidence = NADIR_EVIDENCE_PRODUCT;
    }
    if (known->calibration.product.gain != 0) {
        band->calibration.product = known->calibration.product;
        band->value_evidence = NADIR_EVIDENCE_PRODUCT;
    }
    band->alias = known->alias;
}

/* The file's header decides the position, since some items name the wrong hemisphere. */
static gboolean describe_part(const NadirItemOpening *opening, const NadirAssetFile *file,
                              NadirImage *image, GError **error)
{
    NadirArena *arena = opening->scene->arena;
    const NadirItemPart *part = file->part;
    gboolean is_known = part->bands->quantity != NADIR_QUANTITY_UNKNOWN;
    if (is_known && image->band_count != 1)
        return nadir_fail_file(error, file->address, _("It should hold one band, but holds %d."),
                               image->band_count);
    if (!image->grid.has_transform)
        take_stated_position(arena, part->asset, &image->grid);
    if (opening->product->is_dem && image->grid.projection != NULL) {
        NadirProjection projection = *image->grid.projection;
        projection.vertical_code = EGM2008_CODE;
        image->grid.projection = nadir_arena_copy(arena, &projection, sizeof projection);
    }
    if (part->bands->role == NADIR_ROLE_QUALITY)
        image->band_count = 1;
    for (int i = 0; i < image->band_count; i++) {
        NadirBand *band = &image->bands[i];
        if (image->band_count > 1 && opening->product->part_count > 1)
            band->name = nadir_arena_printf(arena, "%s_%s", part->asset->key, band->name);
        if (image->band_count == part->band_count)
            describe_band(band, &part->bands[i]);
    }
    image->acquisition = opening->product->acquisition;
    return TRUE;
}

static gboolean is_side(const NadirImage *image)
{
    NadirRole role = image->bands->role;
    return image->band_count == 1 && (role == NADIR_ROLE_QUALITY || role == NADIR_ROLE_PAN);
}

static gboolean find_darkest(const NadirItemOpening *opening, NadirImage *const *images,
                             double *darkest, GError **error)
{
    *darkest = NAN;
    for (int i = 0; i < opening->product->part_count; i++) {
        if (images[i] == NULL || images[i]->bands->role != NADIR_ROLE_RED)
            continue;
        NadirSignal signal = nadir_signal_stored(images[i]->signals[0]);
        while (signal.node->overview != NULL && signal.node->overview->width >= MIN_SAMPLED_SIDE)
            signal.node = signal.node->overview;
        g_autoptr(NadirArena) arena = nadir_arena_new();
        *darkest = nadir_sample_pixels(arena, &signal, 1, ENOUGH_VALUES)->low;
        NadirRemoteFile *remote = opening->files[i]->remote;
        return remote == NULL || nadir_remote_file_check_reads(remote, error);
    }
    return TRUE;
}

static gboolean settle_offset(const NadirItemOpening *opening, NadirImage *const *images,
                              GError **error)
{
    double darkest = NAN;
    if (!find_darkest(opening, images, &darkest, error))
        return FALSE;
    if (!(darkest < darkest_with_offset)) {
        if (isnan(darkest) || isnan(opening->item->baseline))
            nadir_scene_note(opening->scene,
                             _("%s is taken to have Sentinel-2's offset, which neither its item "
                               "nor its pixels settle. If it has none, use “describe --offset 0”."),
                             opening->item->id);
        return TRUE;
    }
    nadir_scene_note(opening->scene,
                     _("The counts of %s go far below 1000, so Sentinel-2's offset is taken to "
                       "have been removed, whatever its item says."),
                     opening->item->id);
    for (int i = 0; i < opening->product->part_count; i++) {
        if (images[i] != NULL && !is_side(images[i])) {
            images[i]->bands->calibration.product.offset = 0;
            images[i]->bands->value_evidence = NADIR_EVIDENCE_PIXELS;
        }
    }
    return TRUE;
}

static double count_pixels(NadirRect rect)
{
    return (double)rect.width * rect.height;
}

static int find_stated_code(const NadirItem *item)
{
    return item->asset_count > 0 ? item->assets->epsg_code : 0;
}

static NadirGrid crop_to_area(const NadirItemOpening *opening, const NadirGrid *own,
                              const NadirItemList *list)
{
    NadirScene *scene = opening->scene;
    if (list == NULL || !nadir_area_is_valid(list->area) || nadir_grid_crs(own) == NULL ||
        !own->has_transform)
        return *own;
    NadirGrid area = nadir_area_to_grid(scene->arena, list->area);
    NadirRect extent;
    if (!nadir_grid_find_extent(own, &area, &extent, NULL))
        return *own;
    extent.width = MAX(extent.width, 1);
    extent.height = MAX(extent.height, 1);
    /* A series resamples it to the first item's grid. */
    if (find_stated_code(opening->item) != find_stated_code(list->items->pdata[0]))
        extent = nadir_rect_grow(extent, RESAMPLING_MARGIN);

    const double always_allowed_pixels = 1 << 24;
    NadirRect bounds = nadir_grid_bounds(own);
    if (count_pixels(extent) > MAX(MAX_PADDING * count_pixels(bounds), always_allowed_pixels) ||
        MAX(extent.width, extent.height) > NADIR_MAX_SIDE) {
        nadir_scene_note(scene, _("The area of the search is much larger than a scene, so each "
                                  "keeps its own extent. “--extent union” joins all of them."));
        extent = nadir_rect_intersect(extent, bounds);
    }
    return nadir_rect_is_empty(extent) ? *own : nadir_grid_crop(scene->arena, own, extent);
}

/* On its own pixels, over the ground of the scene's grid. */
static const NadirImage *cover(NadirArena *arena, const NadirImage *image, const NadirGrid *grid,
                               GError **error)
{
    NadirRect extent;
    if (nadir_grid_matches(&image->grid, grid) || !image->grid.has_transform ||
        !nadir_grid_find_extent(&image->grid, grid, &extent, NULL) || nadir_rect_is_empty(extent) ||
        MAX(extent.width, extent.height) > NADIR_MAX_SIDE)
        return image;
    NadirGrid cropped = nadir_grid_crop(arena, &image->grid, extent);
    return nadir_image_place(arena, image, &cropped, error);
}

/* The first of the finest that is no side band, unless there are only those. */
static const NadirImage *choose_main(NadirImage *const *images, int count)
{
    const NadirImage *best = NULL;
    for (int i = 0; i < count; i++) {
        const NadirImage *image = images[i];
        if (image == NULL)
            continue;
        if (best == NULL || (is_side(best) && !is_side(image)) ||
            (!is_side(image) &&
             nadir_grid_pixel_size(&image->grid) < 0.9 * nadir_grid_pixel_size(&best->grid)))
            best = image;
    }
    return best;
}

/* Filters work on a coarser band's own pixels, so it remembers their grid. */
static gboolean add_bands(NadirArena *arena, NadirImage *whole, const NadirImage *image,
                          GError **error)
{
    const NadirImage *placed = nadir_image_place(arena, image, &whole->grid, error);
    if (placed == NULL)
        return FALSE;
    gboolean is_coarser =
        nadir_grid_pixel_size(&image->grid) > 1.1 * nadir_grid_pixel_size(&whole->grid);
    for (int i = 0; i < placed->band_count; i++) {
        whole->bands[whole->band_count] = placed->bands[i];
        whole->bands[whole->band_count].grid = is_coarser ? &image->grid : NULL;
        whole->signals[whole->band_count] = placed->signals[i];
        whole->band_count++;
    }
    return TRUE;
}

static const NadirImage *join(const NadirItemOpening *opening, NadirImage *const *images,
                              const NadirItemList *list, GError **error)
{
    NadirArena *arena = opening->scene->arena;
    const int count = opening->product->part_count;
    int band_count = 0;
    for (int i = 0; i < count; i++)
        band_count += images[i] != NULL ? images[i]->band_count : 0;
    if (band_count > NADIR_MAX_BANDS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE,
                    _("It has more than the limit of %d bands."), NADIR_MAX_BANDS);
        return NULL;
    }
    const NadirImage *main_image = choose_main(images, count);
    const NadirImage **sides = nadir_arena_alloc(arena, const NadirImage *, count);
    NadirImage *whole = nadir_image_new(arena, main_image, band_count);
    whole->grid = crop_to_area(opening, &main_image->grid, list);
    whole->band_count = 0;
    whole->side_bands = sides;
    for (int i = 0; i < count; i++) {
        if (images[i] == NULL)
            continue;
        const NadirImage *covering = cover(arena, images[i], &whole->grid, error);
        if (covering == NULL)
            return NULL;
        if (is_side(images[i]) && images[i] != main_image)
            sides[whole->side_band_count++] = covering;
        else if (!add_bands(arena, whole, covering, error))
            return NULL;
    }
    return whole;
}

const NadirImage *nadir_item_opening_assemble(const NadirItemOpening *opening,
                                              const NadirItemList *list, GError **error)
{
    const NadirItemProduct *product = opening->product;
    g_autofree NadirImage **images = g_new0(NadirImage *, product->part_count);
    if (!open_parts(opening, images, error))
        return NULL;
    for (int i = 0; i < product->part_count; i++)
        if (images[i] != NULL && !describe_part(opening, opening->files[i], images[i], error))
            return NULL;
    if (product->offset_is_doubtful && !settle_offset(opening, images, error))
        return NULL;
    const NadirImage *whole = join(opening, images, list, error);
    if (whole == NULL)
        g_prefix_error(error, "%s: ", opening->item->id);
    return whole;
}
