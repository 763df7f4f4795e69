#include "source/products/assembly.h"

#include "base/error.h"
#include "raster/operations/pyramid.h"
#include "raster/packing.h"
#include "source/products/band-files.h"
#include "source/products/recognition.h"

static gboolean is_north_up(const NadirGrid *grid)
{
    return grid->has_transform && grid->transform[2] == 0 && grid->transform[4] == 0;
}

/* How to take a band that is coarser, or clipped differently, onto the scene's grid. */
static gboolean find_picking(const NadirGrid *scene, const NadirImage *band, NadirPicking *picking)
{
    const NadirGrid *own = &band->grid;
    if (!is_north_up(scene) || !is_north_up(own)) {
        *picking = (NadirPicking){.scale_x = (double)own->width / scene->width,
                                  .scale_y = (double)own->height / scene->height};
        return nadir_band_is_thermal(band->bands) && picking->scale_x <= 0.6;
    }

    const double *to = scene->transform, *from = own->transform;
    *picking = (NadirPicking){to[1] / from[1], (to[0] - from[0]) / from[1], to[5] / from[5],
                              (to[3] - from[3]) / from[5]};
    return g_strcmp0(nadir_grid_crs(scene), nadir_grid_crs(own)) == 0 && picking->scale_x > 0 &&
           picking->scale_y > 0 && MAX(picking->scale_x, picking->scale_y) < 16 &&
           picking->offset_x < own->width && picking->offset_y < own->height &&
           picking->offset_x + picking->scale_x * scene->width > 0 &&
           picking->offset_y + picking->scale_y * scene->height > 0;
}

/* A band that covers the same ground is its own overview. */
static NadirSignal resample_nearest(NadirArena *arena, NadirSignal signal, NadirPicking picking,
                                    const NadirGrid *grid)
{
    NadirSignal picked = nadir_signal_pick(arena, signal, picking, grid->width, grid->height);
    NadirNode node = *picked.node;
    if (signal.node->output_count == 1 && picking.scale_x < 1 && picking.offset_x == 0 &&
        picking.offset_y == 0 && fabs(picking.scale_x * grid->width - signal.node->width) < 0.01 &&
        fabs(picking.scale_y * grid->height - signal.node->height) < 0.01)
        node.overview = signal.node;
    node.key = 0;
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}

static gboolean are_same_acquisition(const NadirAcquisition *a, const NadirAcquisition *b)
{
    return g_strcmp0(a->date, b->date) == 0 && g_strcmp0(a->sensor, b->sensor) == 0 &&
           (a->sun_elevation == b->sun_elevation ||
            (isnan(a->sun_elevation) && isnan(b->sun_elevation)));
}

/* With `keeps_grids`, filters work on a coarser band's own pixels. */
static gboolean add_bands(NadirArena *arena, NadirImage *whole, const NadirRaster *raster,
                          gboolean keeps_grids, GError **error)
{
    const NadirImage *part = raster->image;
    gboolean is_on_grid = nadir_grid_matches(&whole->grid, &part->grid);
    NadirPicking picking = {0};
    if (!is_on_grid && !find_picking(&whole->grid, part, &picking))
        return nadir_fail_file(error, raster->path,
                               _("It does not cover the same ground as the other bands."));
    for (int i = 0; i < part->band_count; i++) {
        NadirBand *band = &whole->bands[whole->band_count];
        *band = part->bands[i];
        if (band->acquisition == NULL &&
            !are_same_acquisition(&whole->acquisition, &part->acquisition))
            band->acquisition = &part->acquisition;
        band->grid = !is_on_grid && keeps_grids && picking.scale_x < 1 ? &part->grid : NULL;
        whole->signals[whole->band_count++] =
            is_on_grid ? part->signals[i]
                       : resample_nearest(arena, part->signals[i], picking, &whole->grid);
    }
    return TRUE;
}

/* The first of the finest, preferring reflective bands to thermal ones. */
static const NadirImage *choose_grid(const NadirRasterMatch *matches, int count)
{
    const NadirImage *best = matches->raster->image;
    for (int i = 1; i < count; i++) {
        const NadirImage *image = matches[i].raster->image;
        int thermal_difference =
            nadir_band_is_thermal(image->bands) - nadir_band_is_thermal(best->bands);
        if (!nadir_grid_matches(&image->grid, &best->grid) &&
            (thermal_difference != 0
                 ? thermal_difference < 0
                 : nadir_grid_pixel_size(&image->grid) < 0.9 * nadir_grid_pixel_size(&best->grid)))
            best = image;
    }
    return best;
}

static NadirImage *stack_rasters(NadirScene *scene, const NadirRasterMatch *matches, int count,
                                 GError **error)
{
    int band_count = 0;
    for (int i = 0; i < count; i++)
        band_count += matches[i].raster->image->band_count;
    if (band_count > NADIR_MAX_BANDS) {
        nadir_set_file_error(error, matches[count - 1].raster->path,
                             _("It has more than the limit of %d bands."), NADIR_MAX_BANDS);
        return NULL;
    }
    NadirImage *whole = nadir_image_new(scene->arena, matches->raster->image, band_count);
    whole->grid = choose_grid(matches, count)->grid;
    whole->band_count = 0;
    for (int i = 0; i < count; i++)
        if (!add_bands(scene->arena, whole, matches[i].raster,
                       !g_str_equal(scene->format, "landsat"), error))
            return NULL;
    return whole;
}

/* Sentinel-2's mask has more bands, of which the first is that of clouds. */
static gboolean open_part(NadirScene *scene, const NadirProduct *product,
                          const NadirProductBand *entry, NadirRasterMatch *match, GError **error)
{
    NadirRaster *raster = nadir_raster_open(scene, entry->path, error);
    if (raster == NULL)
        return FALSE;
    int count = product->is_cube && entry == product->bands ? product->band_count - 1 : 1;
    if (entry->band.role == NADIR_ROLE_QUALITY) {
        raster->image->band_count = 1;
        raster->image->bands->legend = NULL;
    }
    if (raster->image->band_count != count)
        return nadir_fail_file(error, entry->path,
                               g_dngettext(GETTEXT_PACKAGE, "It should hold %d band, but holds %d.",
                                           "It should hold %d bands, but holds %d.", count),
                               count, raster->image->band_count);
    *match = (NadirRasterMatch){raster, product,
                                nadir_arena_alloc(scene->arena, const NadirProductBand *, count),
                                nadir_product_delivers(product, entry, entry->path)};
    for (int i = 0; i < count; i++)
        match->entries[i] = entry + i;
    return TRUE;
}

/* A band still answers to the name that it would have in a stack. */
static void apply_product_names(const NadirRasterMatch *match)
{
    for (int i = 0; i < match->raster->image->band_count; i++) {
        NadirBand *band = &match->raster->image->bands[i];
        band->alias = match->raster->has_names ? band->name : match->raster->title;
        band->name = match->entries[i]->band.name;
    }
}

static void note_missing(NadirScene *scene, const NadirProduct *product)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; !product->is_cube && i < product->band_count; i++) {
        const NadirProductBand *entry = &product->bands[i];
        if (entry->path == NULL && entry->is_listed && !nadir_product_band_is_side(entry))
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", entry->band.name);
    }
    if (names->len > 0)
        nadir_scene_note(scene, _("No file was found for %s."), names->str);
}

/* The one place where a scene gets its image, and so where stored numbers become physical values.
 */
static void set_scene_image(NadirScene *scene, NadirImage *image)
{
    nadir_scene_complete_bands(scene, image);
    scene->image = nadir_image_unpack(scene->arena, image);
}

static void describe_from_metadata(NadirScene *scene, const NadirProduct *product)
{
    NadirImage *image = nadir_image_new(
        scene->arena, &(NadirImage){.grid = product->grid, .acquisition = product->acquisition},
        product->band_count);
    image->acquisition.evidence = product->evidence;
    image->band_count = 0;
    for (int i = 0; i < product->band_count; i++) {
        NadirBand band = product->bands[i].band;
        band.role_evidence = band.value_evidence = product->evidence;
        if (product->bands[i].is_listed && !nadir_product_band_is_side(&product->bands[i]))
            image->bands[image->band_count++] = band;
    }
    nadir_scene_note(
        scene,
        _("None of the band files is in the folder, so this is only what the metadata says."));
    set_scene_image(scene, image);
}

/* The ordinary bands come first in `matches`. Without any, a side band takes their place. */
static int open_parts(NadirScene *scene, const NadirProduct *product, GArray *matches,
                      GError **error)
{
    int ordinary = 0;
    for (int is_side = FALSE; is_side <= TRUE; is_side++) {
        ordinary = (int)matches->len;
        for (const NadirProductBand *entry = product->bands;
             entry < product->bands + product->band_count; entry++) {
            if (entry->path == NULL || nadir_product_band_is_side(entry) != is_side)
                continue;
            NadirRasterMatch match;
            g_autoptr(GError) cause = NULL;
            nadir_scene_add_file(scene, entry->path);
            /* A broken side band does not keep the scene from opening. */
            if (open_part(scene, product, entry, &match,
                          is_side && matches->len > 0 ? &cause : error))
                g_array_append_val(matches, match);
            else if (cause != NULL)
                nadir_scene_note(scene, "%s", cause->message);
            else
                return 0;
        }
    }
    return MAX(ordinary, 1);
}

gboolean nadir_assemble_product(NadirScene *scene, NadirProduct *product, GError **error)
{
    scene->format = product->format;
    if (nadir_product_count_files(product) == 0) {
        describe_from_metadata(scene, product);
        return TRUE;
    }
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(NadirRasterMatch));
    int ordinary = open_parts(scene, product, list, error), count = (int)list->len;
    if (ordinary == 0)
        return FALSE;
    const NadirRasterMatch *matches = (const NadirRasterMatch *)list->data;
    nadir_describe_rasters(scene, matches, count);
    for (int i = 0; i < count; i++)
        apply_product_names(&matches[i]);
    NadirImage *whole = stack_rasters(scene, matches, ordinary, error);
    if (whole == NULL)
        return FALSE;
    const NadirImage **sides = nadir_arena_alloc(scene->arena, const NadirImage *, count);
    whole->side_bands = sides;
    for (int i = ordinary; i < count; i++)
        sides[whole->side_band_count++] = matches[i].raster->image;
    note_missing(scene, product);
    set_scene_image(scene, whole);
    return TRUE;
}

/* A file's only band is called after the file in a stack, and alone after what it is. */
static void name_single_band(const NadirRasterMatch *match, gboolean is_stacked)
{
    NadirBand *band = match->raster->image->bands;
    if (match->raster->image->band_count > 1 || !g_str_equal(band->name, "B1"))
        return;
    if (is_stacked) {
        band->name = match->raster->title;
        if (band->role == NADIR_ROLE_NONE &&
            (band->role = nadir_role_from_name(band->name)) != NADIR_ROLE_NONE)
            band->role_evidence = NADIR_EVIDENCE_NAME;
    } else if (band->alias != NULL) {
        band->name = band->alias;
        band->alias = "B1";
    }
}

/* Only the bands of one product may differ in their pixels. */
static gboolean check_grid(const NadirScene *scene, const NadirRasterMatch *first,
                           const NadirRasterMatch *match, GError **error)
{
    const NadirProduct *product = match->product;
    return nadir_grid_matches(&first->raster->image->grid, &match->raster->image->grid) ||
           (product != NULL && first->product != NULL && product->id != NULL &&
            g_strcmp0(product->id, first->product->id) == 0 &&
            nadir_grid_pixel_size(&first->raster->image->grid) !=
                nadir_grid_pixel_size(&match->raster->image->grid)) ||
           nadir_fail_file(error, match->raster->path,
                           _("It does not lie on the grid of %s, so the two are not one scene."),
                           scene->name);
}

gboolean nadir_assemble_stack(NadirScene *scene, NadirRequest *request, const GPtrArray *locations,
                              GError **error)
{
    int count = (int)locations->len;
    NadirRasterMatch *matches = nadir_arena_alloc(scene->arena, NadirRasterMatch, count);
    for (int i = 0; i < count; i++) {
        NadirRaster *raster = nadir_raster_open(scene, locations->pdata[i], error);
        if (raster == NULL || !nadir_recognise(scene, request, raster, &matches[i], error))
            return FALSE;
        if (i == 0) {
            scene->name = nadir_path_title(scene->arena, raster->path);
            scene->format = raster->format;
        }
        if (count == 1 && raster->variable != NULL)
            scene->name = nadir_arena_printf(scene->arena, "%s %s", scene->name, raster->title);
        if (!check_grid(scene, matches, &matches[i], error))
            return FALSE;
    }
    nadir_describe_rasters(scene, matches, count);
    for (int i = 0; i < count; i++)
        name_single_band(&matches[i], count > 1);
    NadirImage *whole = stack_rasters(scene, matches, count, error);
    if (whole != NULL)
        set_scene_image(scene, whole);
    return whole != NULL;
}
