#include "formats/landsat.h"

#include "core/error.h"
#include "formats/geotiff.h"
#include "operations/pyramid.h"

static NadirImage *open_band(NadirScene *scene, const NadirLandsatProduct *product,
                             const NadirLandsatBand *entry, GError **error)
{
    gboolean is_quality = entry->kind == NADIR_LANDSAT_QUALITY;
    /* Where no offset keeps counts above it, as in ESPA's reflectance, 0 is a value. */
    gboolean zero_is_fill =
        !is_quality && !(product->is_level_2 && entry->band.calibration.product.offset == 0);
    NadirImage *image = nadir_geotiff_open(scene, entry->path, zero_is_fill, error);
    if (image == NULL)
        return NULL;
    if (image->band_count != 1) {
        nadir_set_file_error(error, entry->path, _("It should hold one band, but holds %d."),
                             image->band_count);
        return NULL;
    }
    NadirBand stored = image->bands[0];
    image->bands[0] = entry->band;
    image->bands[0].has_nodata = stored.has_nodata;
    image->bands[0].nodata = stored.nodata;
    image->acquisition = product->acquisition;
    return image;
}

static gboolean is_upright(const NadirGrid *grid)
{
    return grid->has_transform && grid->transform[2] == 0 && grid->transform[4] == 0;
}

/* How to take a band that is coarser, or clipped differently, onto the scene's grid. */
static gboolean find_picking(const NadirGrid *scene, const NadirImage *band, NadirPicking *picking)
{
    const NadirGrid *own = &band->grid;
    if (!is_upright(scene) || !is_upright(own)) {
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

static gboolean add_band(NadirArena *arena, NadirImage *whole, const NadirImage *band,
                         const char *path, GError **error)
{
    NadirSignal signal = band->signals[0];
    if (!nadir_grid_matches(&whole->grid, &band->grid)) {
        NadirPicking picking;
        if (!find_picking(&whole->grid, band, &picking))
            return nadir_fail_file(error, path,
                                   _("It does not cover the same ground as the other bands."));
        signal = nadir_signal_pick(arena, signal, picking, whole->grid.width, whole->grid.height);
    }
    whole->bands[whole->band_count] = band->bands[0];
    whole->signals[whole->band_count++] = signal;
    return TRUE;
}

static void note_missing(const NadirLandsatProduct *product, GPtrArray *notes)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < product->band_count; i++) {
        const NadirLandsatBand *entry = &product->bands[i];
        if (entry->path == NULL && entry->file_name != NULL && entry->kind == NADIR_LANDSAT_BAND)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", entry->band.name);
    }
    if (names->len > 0)
        g_ptr_array_add(notes, g_strdup_printf(_("No file was found for %s."), names->str));
}

/* The first band whose file is there, preferring reflective to thermal to panchromatic. */
static int choose_grid(const NadirLandsatProduct *product)
{
    int best = 0, best_rank = G_MAXINT;
    for (int i = 0; i < product->band_count; i++) {
        const NadirLandsatBand *entry = &product->bands[i];
        int rank = 2 * (int)entry->kind + nadir_band_is_thermal(&entry->band);
        if (entry->path != NULL && rank < best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

const NadirImage *nadir_landsat_open(NadirScene *scene, const NadirLandsatProduct *product,
                                     GError **error)
{
    NadirArena *arena = scene->arena;
    int first = choose_grid(product);
    const NadirImage *reference = open_band(scene, product, &product->bands[first], error);
    if (reference == NULL)
        return NULL;
    NadirImage *whole = nadir_image_new(arena, reference, product->band_count);
    const NadirImage **side_bands =
        nadir_arena_alloc(arena, const NadirImage *, product->band_count);
    whole->band_count = 0;
    whole->side_bands = side_bands;

    for (int i = 0; i < product->band_count; i++) {
        const NadirLandsatBand *entry = &product->bands[i];
        if (entry->path == NULL)
            continue;
        g_autoptr(GError) cause = NULL;
        const NadirImage *band = i == first ? reference : open_band(scene, product, entry, &cause);
        gboolean is_beside = entry->kind != NADIR_LANDSAT_BAND && i != first;

        /* A broken side band does not keep the scene from opening. */
        if (is_beside && band == NULL) {
            g_ptr_array_add(scene->notes, g_strdup(cause->message));
        } else if (is_beside) {
            side_bands[whole->side_band_count++] = band;
        } else if (band == NULL || !add_band(arena, whole, band, entry->path, &cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
    note_missing(product, scene->notes);
    return whole;
}

const NadirImage *nadir_landsat_outline(NadirArena *arena, const NadirLandsatProduct *product)
{
    NadirImage *image = nadir_image_new(arena, &(NadirImage){product->grid, product->acquisition},
                                        product->band_count);
    image->band_count = 0;
    for (int i = 0; i < product->band_count; i++)
        if (product->bands[i].file_name != NULL && product->bands[i].kind == NADIR_LANDSAT_BAND)
            image->bands[image->band_count++] = product->bands[i].band;
    return image;
}
