#include "modules/mosaic/layout.h"

#include "methods/registration/placement.h"
#include "methods/time/harmonise.h"
#include "modules/mosaic/mosaic-maths.h"

enum {
    MAX_PIECES = 1024,
    MAX_EARLIER_OVERLAPS = 12, /* of a piece */
    MAX_SPARSENESS = 100,      /* the mosaic's pixels for each of the scenes' */
};

static const double always_allowed_pixels = 1e8;

static gboolean pair_bands(const NadirBuild *build, int index, NadirPiece *piece, GError **error)
{
    const NadirImage *first = build->scenes[0];
    piece->bands = nadir_arena_alloc(build->arena, int, first->band_count);
    for (int i = 0; i < first->band_count; i++) {
        piece->bands[i] = nadir_find_counterpart(first, i, build->scenes[index]);
        if (piece->bands[i] < 0)
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("Scene %d has no band like %s of scene 1. Put “select” first, with "
                                "the bands that all scenes have."),
                              index + 1, first->bands[i].name);
    }
    return TRUE;
}

/* Sets the pieces' images to the build's scenes, with one legend and one calibration. */
static void take_scenes(const NadirBuild *build, NadirLayout *layout)
{
    g_autofree NadirImage **images = g_new(NadirImage *, layout->piece_count);
    g_autofree const int **partners = g_new(const int *, layout->piece_count);
    for (int i = 0; i < layout->piece_count; i++) {
        images[i] = nadir_image_copy(build->arena, build->scenes[i]);
        partners[i] = layout->pieces[i].bands;
        layout->pieces[i].image = images[i];
    }
    nadir_harmonise_scenes(build, images, partners, layout->piece_count,
                           build->scenes[0]->band_count);
}

static gboolean place_side_by_side(NadirLayout *layout, int overlap, GError **error)
{
    double left = 0;
    for (int i = 0; i < layout->piece_count; i++) {
        int width = layout->pieces[i].image->grid.width;
        if (overlap > width)
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("--overlap is %d, but scene %d is only %d pixels wide."), overlap,
                              i + 1, width);
        layout->pieces[i].map = nadir_affine_shift(-left, 0);
        left += width - overlap;
    }
    return TRUE;
}

/* Sets each piece's map from the first scene's pixels. */
static gboolean place_pieces(const NadirBuild *build, NadirLayout *layout, GError **error)
{
    const NadirValue *overlap = nadir_step_get(build->step, "overlap");
    int first_unreferenced = -1;
    int referenced_count = 0;
    for (int i = layout->piece_count - 1; i >= 0; i--) {
        if (layout->pieces[i].image->grid.has_transform)
            referenced_count++;
        else
            first_unreferenced = i;
    }
    if (first_unreferenced >= 0 && referenced_count > 0 && overlap == NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Scene %d has no georeferencing, though others have. Give --overlap to "
                            "put them all side by side."),
                          first_unreferenced + 1);
    if (first_unreferenced >= 0) {
        if (overlap == NULL)
            nadir_build_note(build,
                             _("The scenes have no georeferencing, so they lie side by side. "
                               "Give --overlap if they overlap."));
        return place_side_by_side(layout, overlap != NULL ? (int)overlap->numbers[0] : 0, error);
    }

    if (overlap != NULL)
        nadir_build_note(build, _("The scenes are georeferenced, so --overlap is not used."));
    layout->pieces[0].map = nadir_affine_shift(0, 0);
    for (int i = 1; i < layout->piece_count; i++) {
        NadirPiece *piece = &layout->pieces[i];
        NadirGrid target_grid;
        if (!nadir_place_on_grid(&build->scenes[0]->grid, &piece->image->grid, i + 1, &piece->map,
                                 &target_grid, error))
            return FALSE;
        piece->image =
            nadir_image_align(build->arena, piece->image, &target_grid,
                              nadir_build_choice(build, "resample"), build->position, error);
        if (piece->image == NULL)
            return FALSE;
    }
    return TRUE;
}

/* Extends the first scene's grid over all pieces, and moves their maps to its new corner. */
static gboolean extend_grid(NadirLayout *layout, GError **error)
{
    const NadirGrid *first = &layout->pieces[0].image->grid;
    NadirRect bounds = nadir_grid_bounds(first);
    double filled = 0;
    for (int i = 0; i < layout->piece_count; i++) {
        NadirPiece *piece = &layout->pieces[i];
        piece->extent = nadir_map_extent(&piece->map, &piece->image->grid);
        bounds = nadir_rect_union(bounds, piece->extent);
        filled += (double)piece->extent.width * piece->extent.height;
    }
    gboolean is_sparse =
        (double)bounds.width * bounds.height > MAX(MAX_SPARSENESS * filled, always_allowed_pixels);
    if (is_sparse)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The scenes do not overlap, and lie so far apart that their mosaic of "
                            "%d × %d pixels would be almost empty."),
                          bounds.width, bounds.height);
    if (MAX(bounds.width, bounds.height) > NADIR_MAX_SIDE)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The mosaic would be %d × %d pixels, and a side has at most %d."),
                          bounds.width, bounds.height, NADIR_MAX_SIDE);

    layout->grid = *first;
    layout->grid.width = bounds.width;
    layout->grid.height = bounds.height;
    if (first->has_transform) {
        double corner[2];
        nadir_grid_to_map(first, bounds.x, bounds.y, corner);
        layout->grid.transform[0] = corner[0];
        layout->grid.transform[3] = corner[1];
    }
    for (int i = 0; i < layout->piece_count; i++) {
        NadirPiece *piece = &layout->pieces[i];
        piece->map = nadir_affine_chain(nadir_affine_shift(bounds.x, bounds.y), piece->map);
        piece->extent.x -= bounds.x;
        piece->extent.y -= bounds.y;
    }
    return TRUE;
}

static int compare_pieces(gconstpointer a, gconstpointer b)
{
    const int *first = ((const NadirOverlap *)a)->pieces;
    const int *second = ((const NadirOverlap *)b)->pieces;
    return first[1] != second[1] ? first[1] - second[1] : first[0] - second[0];
}

/* The largest comes first, and of equal ones that with the later scenes. */
static int compare_sizes(gconstpointer a, gconstpointer b)
{
    const NadirRect *first = &((const NadirOverlap *)a)->area;
    const NadirRect *second = &((const NadirOverlap *)b)->area;
    const gint64 first_pixels = (gint64)first->width * first->height;
    const gint64 second_pixels = (gint64)second->width * second->height;
    if (first_pixels == second_pixels)
        return compare_pieces(b, a);
    return first_pixels > second_pixels ? -1 : 1;
}

/* Gives FALSE if the two pieces were in one group already. */
static gboolean merge_groups(int *groups, int piece_count, const int pieces[2])
{
    const int kept = groups[pieces[0]];
    const int merged = groups[pieces[1]];
    if (kept == merged)
        return FALSE;
    for (int i = 0; i < piece_count; i++)
        if (groups[i] == merged)
            groups[i] = kept;
    return TRUE;
}

/* In a deep stack, all the overlaps would cost the square of its depth. Each piece keeps its
 * largest ones, and any that the pieces need to stay connected. */
static GArray *choose_overlaps(GArray *overlaps, int piece_count)
{
    g_autofree int *counts = g_new0(int, piece_count);
    g_autofree int *groups = g_new(int, piece_count);
    for (int i = 0; i < piece_count; i++)
        groups[i] = i;
    g_array_sort(overlaps, compare_sizes);

    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(NadirOverlap));
    for (guint i = 0; i < overlaps->len; i++) {
        const NadirOverlap *overlap = &g_array_index(overlaps, NadirOverlap, i);
        const int later = overlap->pieces[1];
        if (counts[later] == MAX_EARLIER_OVERLAPS)
            continue;
        counts[later]++;
        merge_groups(groups, piece_count, overlap->pieces);
        g_array_append_vals(kept, overlap, 1);
    }
    for (guint i = 0; i < overlaps->len; i++) {
        const NadirOverlap *overlap = &g_array_index(overlaps, NadirOverlap, i);
        if (merge_groups(groups, piece_count, overlap->pieces))
            g_array_append_vals(kept, overlap, 1);
    }
    g_array_sort(kept, compare_pieces);
    return g_steal_pointer(&kept);
}

static void find_overlaps(const NadirBuild *build, NadirLayout *layout)
{
    g_autoptr(GArray) overlaps = g_array_new(FALSE, FALSE, sizeof(NadirOverlap));
    for (int j = 1; j < layout->piece_count; j++) {
        for (int i = 0; i < j; i++) {
            NadirOverlap overlap = {
                .pieces = {i, j},
                .area = nadir_rect_intersect(layout->pieces[i].extent, layout->pieces[j].extent)};
            if (!nadir_rect_is_empty(overlap.area))
                g_array_append_val(overlaps, overlap);
        }
    }
    g_autoptr(GArray) chosen = choose_overlaps(overlaps, layout->piece_count);
    layout->overlap_count = (int)chosen->len;
    layout->overlaps = nadir_arena_keep(build->arena, g_array_steal(chosen, NULL), g_free);
}

/* Tiles that abut are as they should be, but a scene that touches no other may be a mistake. */
static void warn_of_isolated_scenes(const NadirBuild *build, const NadirLayout *layout)
{
    /* Of two scenes that lie apart, only the second is named. */
    const int first = layout->piece_count == 2 ? 1 : 0;
    for (int i = first; i < layout->piece_count; i++) {
        gboolean touches = FALSE;
        for (int j = 0; j < layout->piece_count && !touches; j++)
            touches = j != i && nadir_rects_touch(nadir_rect_grow(layout->pieces[i].extent, 1),
                                                  layout->pieces[j].extent);
        if (!touches)
            nadir_build_note(build,
                             _("Scene %d and the rest do not overlap. It lies where its "
                               "georeferencing puts it, with no data between them."),
                             i + 1);
    }
}

const NadirLayout *nadir_build_layout(const NadirBuild *build, GError **error)
{
    if (build->scene_count > MAX_PIECES) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("A mosaic joins at most %d scenes, not %d."), MAX_PIECES, build->scene_count);
        return NULL;
    }
    NadirLayout *layout = nadir_arena_alloc(build->arena, NadirLayout, 1);
    layout->piece_count = build->scene_count;
    layout->pieces = nadir_arena_alloc(build->arena, NadirPiece, layout->piece_count);
    for (int i = 0; i < layout->piece_count; i++)
        if (!pair_bands(build, i, &layout->pieces[i], error))
            return NULL;
    take_scenes(build, layout);
    if (!place_pieces(build, layout, error) || !extend_grid(layout, error))
        return NULL;
    find_overlaps(build, layout);
    warn_of_isolated_scenes(build, layout);
    return layout;
}

const NadirLayout *nadir_build_preview_layout(const NadirBuild *build, const NadirLayout *exact,
                                              GError **error)
{
    NadirLayout *layout = nadir_arena_copy(build->arena, exact, sizeof *exact);
    layout->pieces =
        nadir_arena_copy(build->arena, exact->pieces, exact->piece_count * sizeof(NadirPiece));
    take_scenes(build, layout);
    for (int i = 0; i < layout->piece_count; i++) {
        NadirGrid grid = nadir_grid_at_level(&exact->pieces[i].image->grid, build->level);
        layout->pieces[i].image =
            nadir_image_align(build->arena, layout->pieces[i].image, &grid, NADIR_RESAMPLE_BILINEAR,
                              build->position, error);
        if (layout->pieces[i].image == NULL)
            return NULL;
    }
    return layout;
}

NadirSignal nadir_build_piece(const NadirBuild *build, const NadirLayout *layout, int piece,
                              int band, NadirRect area, const NadirNode *alignment)
{
    gboolean is_classes = layout->pieces[0].image->bands[band].legend != NULL;
    NadirWarpRequest request = {.area = area,
                                .map = layout->pieces[piece].map,
                                .analysis = piece > 0 ? alignment : NULL,
                                .index = piece,
                                .method = nadir_build_choice(build, "resample"),
                                .is_classes = is_classes};
    NadirSignal signal = layout->pieces[piece].image->signals[layout->pieces[piece].bands[band]];
    return nadir_build_warp(build, signal, request);
}
