/* A layer's colours and its exact pixels, for a map. Classes are opaque, so that they are the
 * colours of their legend. */
#include "base/error.h"
#include "engine/sweep.h"
#include "figure/page-private.h"
#include "raster/areas.h"
#include "raster/operations/picture.h"
#include "raster/operations/pyramid.h"

enum {
    MOST_SIDE = 16000, /* pixels */
    MOST_PIXELS = 1 << 27,
};

static gboolean find_paint(NadirMapLayer *layer, const NadirViewState *view_state, NadirRun *run,
                           GError **error)
{
    NadirFrame *frame = layer->frame;
    NadirRect area = {0};
    const NadirImage *sample = nadir_frame_sample(frame, &area);
    NadirDistribution distributions[3] = {0};
    if (!nadir_distributions_measure(run, sample, area, distributions, error))
        return FALSE;
    NadirLook look = nadir_look_new(sample, nadir_frame_is_derived(frame), distributions);
    nadir_look_restore(
        &look, view_state != NULL
                   ? g_hash_table_lookup(view_state->looks, GUINT_TO_POINTER(frame->layer->id))
                   : NULL);
    nadir_look_to_paint(&look, &layer->paint);
    return TRUE;
}

NadirMapLayer *nadir_map_layer_new(NadirPage *page, guint id, NadirRun *run, GError **error)
{
    const NadirPageRequest *request = page->request;
    NadirMapLayer *layer = nadir_arena_alloc(page->arena, NadirMapLayer, 1);
    NadirFrame *frame = layer->frame = nadir_frame_new_exact(request->project, id, run);
    nadir_arena_keep(page->arena, frame->arena, (GDestroyNotify)nadir_arena_unref);
    if (!nadir_frame_check(frame, error) || !nadir_frame_check_view(frame, error))
        return NULL;
    g_autoptr(GPtrArray) notes = nadir_frame_list_notes(frame);
    for (guint i = 0; i < notes->len; i++)
        nadir_notes_add(page->notes, "%s", (const char *)notes->pdata[i]);

    layer->classes = nadir_frame_render_pass(frame, NADIR_RENDER_PASS_CLASSES);
    layer->imagery = nadir_frame_render_pass(frame, NADIR_RENDER_PASS_IMAGERY);
    if (layer->classes == NULL && layer->imagery == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("The layer “%s” has no picture."),
                    frame->layer->name);
        return NULL;
    }
    return layer->imagery == NULL || find_paint(layer, request->view_state, run, error) ? layer
                                                                                        : NULL;
}

gboolean nadir_map_layers_are_alike(const NadirMapLayer *a, const NadirMapLayer *b)
{
    if (a->classes != NULL || b->classes != NULL ||
        a->imagery->band_count != b->imagery->band_count)
        return FALSE;
    for (int i = 0; i < a->imagery->band_count; i++) {
        const NadirBand *own = &a->imagery->bands[i], *other = &b->imagery->bands[i];
        if (own->quantity != other->quantity || own->role != other->role ||
            !g_str_equal(own->unit, other->unit) ||
            (own->role == NADIR_ROLE_NONE && !g_str_equal(own->name, other->name)))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_over_something(const NadirMapLayer *layer, const NadirPage *page)
{
    gboolean is_over = layer->imagery != NULL;
    for (const NadirMap *map = page->maps; map < page->maps + page->map_count; map++)
        for (int i = 1; i < map->layer_count; i++)
            is_over |= map->layers[i] == layer;
    return is_over;
}

/* Keeps the classes that occur in the area and are not transparent. */
static gboolean list_classes(NadirMapLayer *layer, const NadirPage *page, const NadirImage *classes,
                             NadirRect area, NadirRun *run, GError **error)
{
    const NadirLegend *all = nadir_image_legend(layer->classes);
    const NadirViewState *view_state = page->request->view_state;
    const gboolean is_selected = layer->frame->layer->id == page->request->project->selected;
    nadir_palette_from_legend(&layer->palette, all, is_over_something(layer, page),
                              view_state != NULL && is_selected ? view_state->options.isolated
                                                                : -1);
    const NadirEncoding encoding = layer->classes->signals->node->encoding;
    if (encoding.has_fill)
        layer->palette.rgba[encoding.fill][3] = 0;
    NadirClassAreas areas;
    if (!nadir_measure_classes(run, classes, area, &areas, error))
        return FALSE;
    NadirClass *seen = nadir_arena_alloc(page->arena, NadirClass, all->count);
    NadirLegend legend = {seen};
    for (const NadirClass *class = all->classes; class < all->classes + all->count; class ++)
        if (areas.pixels[class->code] > 0 && layer->palette.rgba[class->code][3] > 0)
            seen[legend.count++] = *class;
    layer->legend = nadir_arena_copy(page->arena, &legend, sizeof legend);
    return TRUE;
}

/* Viewers blend a masked pixel's colour into its neighbours, so that is not left black. */
static void store_row(NadirMapLayer *layer, int y, int width, const float *levels, size_t pitch)
{
    guint32 *pixels = (guint32 *)cairo_image_surface_get_data(layer->pixels) + (ptrdiff_t)y * width;
    guint8 *mask = cairo_image_surface_get_data(layer->mask) +
                   (ptrdiff_t)y * cairo_image_surface_get_stride(layer->mask);
    const guint32 hidden =
        layer->legend != NULL && layer->legend->count == 1 && layer->imagery == NULL
            ? layer->legend->classes->rgb
            : NADIR_NO_DATA_RGB;
    for (int x = 0; x < width; x++, levels++) {
        const gboolean is_seen = !isnan(*levels),
                       is_gap = layer->covers_gaps ? isnan(levels[3 * pitch]) : !is_seen;
        pixels[x] = is_gap     ? NADIR_NO_DATA_RGB
                    : !is_seen ? hidden
                               : (guint32)*levels << 16 | (guint32)levels[pitch] << 8 |
                                     (guint32)levels[2 * pitch];
        mask[x] = is_seen || (is_gap && layer->covers_gaps) ? NADIR_OPAQUE : 0;
        layer->has_gaps |= is_gap;
    }
}

static gboolean read_picture(NadirMapLayer *layer, const NadirImage *picture,
                             const NadirImage *classes, NadirRect area, NadirRun *run,
                             GError **error)
{
    const NadirSignal signals[] = {picture->signals[0], picture->signals[1], picture->signals[2],
                                   *(classes != NULL ? classes : picture)->signals};
    for (int i = 0; i < nadir_rect_count_cells(area, area.width, NADIR_TILE); i++) {
        const NadirRect strip = nadir_rect_cell(area, area.width, NADIR_TILE, i);
        g_autofree float *levels =
            nadir_read_values(run, signals, layer->covers_gaps ? 4 : 3, strip, error);
        if (levels == NULL)
            return FALSE;
        for (int row = 0; row < strip.height; row++)
            store_row(layer, strip.y - area.y + row, area.width,
                      levels + (ptrdiff_t)row * area.width, (size_t)strip.width * strip.height);
    }
    cairo_surface_mark_dirty(layer->pixels);
    cairo_surface_mark_dirty(layer->mask);
    return TRUE;
}

static cairo_surface_t *new_surface(const NadirPage *page, cairo_format_t format, NadirRect area)
{
    return nadir_arena_keep(page->arena,
                            cairo_image_surface_create(format, area.width, area.height),
                            (GDestroyNotify)cairo_surface_destroy);
}

/* The coarsest that still has a pixel for each dot. */
static int choose_level(const NadirPage *page, double across, double down)
{
    const double dots = page->map_width / 72 * page->request->dpi;
    int level = 0;
    while (ldexp(across, -level - 1) >= dots || ldexp(fmax(across, down), -level) > MOST_SIDE ||
           ldexp(across * down, -2 * level) > MOST_PIXELS)
        level++;
    return level;
}

static gboolean place(const NadirPage *page, const NadirLayerPlacement *placement, int level,
                      const NadirImage **image, GError **error)
{
    if (*image == NULL)
        return TRUE;
    *image =
        nadir_layer_placement_apply(placement, page->grid, page->arena,
                                    nadir_image_reduce(page->arena, *image, level), level, error);
    return *image != NULL;
}

gboolean nadir_map_layer_paint(NadirMapLayer *layer, const NadirPage *page, NadirRun *run,
                               GError **error)
{
    const NadirLayerPlacement placement =
        nadir_layer_placement_find(page->grid, &layer->frame->result->output->grid);
    const NadirRect seen =
        nadir_rect_intersect(page->area, nadir_layer_placement_bounds(&placement));
    if (placement.width == 0 || nadir_rect_is_empty(seen))
        return TRUE;
    const int level =
        choose_level(page, page->area.width / placement.scale, page->area.height / placement.scale);
    const NadirImage *imagery = layer->imagery, *classes = layer->classes;
    if (!place(page, &placement, level, &imagery, error) ||
        !place(page, &placement, level, &classes, error))
        return FALSE;

    const double side = layer->pixel_side = ldexp(placement.scale, level);
    const NadirRect area = nadir_rect_intersect(
        (NadirRect){0, 0, nadir_level_size(placement.width, level),
                    nadir_level_size(placement.height, level)},
        nadir_rect_between((int)floor((seen.x - placement.corner.x) / side),
                           (int)floor((seen.y - placement.corner.y) / side),
                           (int)ceil((nadir_rect_right(seen) - placement.corner.x) / side),
                           (int)ceil((nadir_rect_bottom(seen) - placement.corner.y) / side)));
    if (nadir_rect_is_empty(area))
        return TRUE;
    if (classes != NULL && !list_classes(layer, page, classes, area, run, error))
        return FALSE;
    layer->corner =
        (NadirPosition){placement.corner.x + area.x * side, placement.corner.y + area.y * side};
    layer->pixels = new_surface(page, CAIRO_FORMAT_RGB24, area);
    layer->mask = new_surface(page, CAIRO_FORMAT_A8, area);
    if (cairo_surface_status(layer->pixels) != CAIRO_STATUS_SUCCESS ||
        cairo_surface_status(layer->mask) != CAIRO_STATUS_SUCCESS)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("The figure has too many pixels. Lower its width or its resolution."));
    return read_picture(
        layer, nadir_picture_new(page->arena, imagery, &layer->paint, classes, &layer->palette, 1),
        classes, area, run, error);
}
