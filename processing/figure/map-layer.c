/* A layer's colours and its exact pixels, for a map. Classes are opaque, so that they are the
 * colours of their legend. */
#include "base/error.h"
#include "engine/sweep.h"
#include "figure/page-private.h"
#include "raster/areas.h"
#include "raster/operations/picture.h"
#include "raster/operations/pyramid.h"

enum {
    MAX_SIDE = 16000, /* pixels */
    MAX_PIXELS = 1 << 27,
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
    const NadirLook *saved = NULL;
    if (view_state != NULL)
        saved = g_hash_table_lookup(view_state->looks, GUINT_TO_POINTER(frame->layer->id));
    nadir_look_restore(&look, saved);
    nadir_look_to_paint(&look, &layer->paint);
    return TRUE;
}

NadirMapLayer *nadir_map_layer_new(NadirPage *page, guint id, NadirRun *run, GError **error)
{
    const NadirPageRequest *request = page->request;
    NadirMapLayer *layer = nadir_arena_alloc(page->arena, NadirMapLayer, 1);
    NadirFrame *frame = nadir_frame_new_exact(request->project, id, run);
    layer->frame = frame;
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
    if (layer->imagery != NULL && !find_paint(layer, request->view_state, run, error))
        return NULL;
    return layer;
}

gboolean nadir_map_layers_are_alike(const NadirMapLayer *a, const NadirMapLayer *b)
{
    if (a->classes != NULL || b->classes != NULL ||
        a->imagery->band_count != b->imagery->band_count)
        return FALSE;
    for (int i = 0; i < a->imagery->band_count; i++) {
        const NadirBand *own = &a->imagery->bands[i];
        const NadirBand *other = &b->imagery->bands[i];
        if (own->quantity != other->quantity || own->role != other->role ||
            !g_str_equal(own->unit, other->unit) ||
            (own->role == NADIR_ROLE_NONE && !g_str_equal(own->name, other->name)))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_over_something(const NadirMapLayer *layer, const NadirPage *page)
{
    if (layer->imagery != NULL)
        return TRUE;
    for (const NadirMap *map = page->maps; map < page->maps + page->map_count; map++)
        for (int i = 1; i < map->layer_count; i++)
            if (map->layers[i] == layer)
                return TRUE;
    return FALSE;
}

/* Keeps the classes that occur in the area and are not transparent. */
static gboolean list_classes(NadirMapLayer *layer, const NadirPage *page, const NadirImage *classes,
                             NadirRect area, NadirRun *run, GError **error)
{
    const NadirLegend *all = nadir_image_legend(layer->classes);
    const NadirViewState *view_state = page->request->view_state;
    const gboolean is_selected = layer->frame->layer->id == page->request->project->selected;
    nadir_palette_from_legend(&layer->palette, all, is_over_something(layer, page),
                              view_state != NULL && is_selected ? view_state->options.isolated_class
                                                                : -1);
    const NadirEncoding encoding = layer->classes->signals->node->encoding;
    if (encoding.has_fill)
        layer->palette.rgba[encoding.fill][3] = 0;
    NadirClassAreas areas;
    if (!nadir_measure_classes(run, classes, area, &areas, error))
        return FALSE;
    NadirClass *seen = nadir_arena_alloc(page->arena, NadirClass, all->count);
    NadirLegend legend = {.classes = seen, .original_codes = all->original_codes};
    for (int i = 0; i < all->count; i++) {
        const NadirClass *class = &all->classes[i];
        if (areas.pixels[class->code] > 0 && layer->palette.rgba[class->code][3] > 0) {
            seen[legend.count] = *class;
            legend.count++;
        }
    }
    layer->legend = nadir_arena_copy(page->arena, &legend, sizeof legend);
    return TRUE;
}

/* Viewers blend a masked pixel's colour into its neighbours, so that is not left black. */
static void store_row(NadirMapLayer *layer, int y, int width, const float *levels,
                      size_t plane_size)
{
    guint32 *pixels = (guint32 *)cairo_image_surface_get_data(layer->pixels) + (ptrdiff_t)y * width;
    guint8 *mask = cairo_image_surface_get_data(layer->mask) +
                   (ptrdiff_t)y * cairo_image_surface_get_stride(layer->mask);
    const guint32 masked_rgb =
        layer->legend != NULL && layer->legend->count == 1 && layer->imagery == NULL
            ? layer->legend->classes->rgb
            : layer->no_data_rgb;
    const float *red = levels;
    const float *green = levels + plane_size;
    const float *blue = levels + 2 * plane_size;
    for (int x = 0; x < width; x++) {
        const gboolean is_seen = !isnan(red[x]);
        /* A layer that covers gaps has its classes as a fourth plane. */
        const gboolean is_gap = layer->covers_gaps ? isnan(levels[3 * plane_size + x]) : !is_seen;
        if (is_gap)
            pixels[x] = layer->no_data_rgb;
        else if (is_seen)
            pixels[x] = (guint32)red[x] << 16 | (guint32)green[x] << 8 | (guint32)blue[x];
        else
            pixels[x] = masked_rgb;
        mask[x] = is_seen || (is_gap && layer->covers_gaps) ? NADIR_OPAQUE : 0;
        layer->has_gaps |= is_gap;
    }
}

static gboolean read_picture(NadirMapLayer *layer, const NadirImage *picture,
                             const NadirImage *classes, NadirRect area, NadirRun *run,
                             GError **error)
{
    const NadirImage *gap_source = classes != NULL ? classes : picture;
    const NadirSignal signals[] = {picture->signals[0], picture->signals[1], picture->signals[2],
                                   gap_source->signals[0]};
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
static int choose_level(const NadirPage *page, double columns, double rows)
{
    const double dots = page->map_width / NADIR_POINTS_PER_INCH * page->request->dpi;
    int level = 0;
    while (ldexp(columns, -level - 1) >= dots || ldexp(fmax(columns, rows), -level) > MAX_SIDE ||
           ldexp(columns * rows, -2 * level) > MAX_PIXELS)
        level++;
    return level;
}

static gboolean reduce_and_place(const NadirPage *page, const NadirLayerPlacement *placement,
                                 int level, const NadirImage **image, GError **error)
{
    if (*image == NULL)
        return TRUE;
    *image =
        nadir_layer_placement_apply(placement, page->grid, page->arena,
                                    nadir_image_reduce(page->arena, *image, level), level, error);
    return *image != NULL;
}

/* The placed layer's pixels at a level that cover `seen`, which is in the page's grid. */
static NadirRect find_area_at_level(const NadirLayerPlacement *placement, NadirRect seen, int level)
{
    const double side = ldexp(placement->scale, level);
    const NadirPosition corner = placement->corner;
    const NadirRect bounds = {0, 0, nadir_level_size(placement->width, level),
                              nadir_level_size(placement->height, level)};
    const int left = (int)floor((seen.x - corner.x) / side);
    const int top = (int)floor((seen.y - corner.y) / side);
    const int right = (int)ceil((nadir_rect_right(seen) - corner.x) / side);
    const int bottom = (int)ceil((nadir_rect_bottom(seen) - corner.y) / side);
    return nadir_rect_intersect(bounds, nadir_rect_between(left, top, right, bottom));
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
    const NadirImage *imagery = layer->imagery;
    const NadirImage *classes = layer->classes;
    if (!reduce_and_place(page, &placement, level, &imagery, error) ||
        !reduce_and_place(page, &placement, level, &classes, error))
        return FALSE;

    const double side = ldexp(placement.scale, level);
    layer->pixel_side = side;
    layer->no_data_rgb = page->no_data_rgb;
    const NadirRect area = find_area_at_level(&placement, seen, level);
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
    const NadirImage *picture =
        nadir_picture_new(page->arena, imagery, &layer->paint, classes, &layer->palette, 1);
    return read_picture(layer, picture, classes, area, run, error);
}
