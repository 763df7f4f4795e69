#include "methods/learning/strata.h"

#include "engine/gather.h"
#include "methods/learning/random.h"
#include "methods/statistics/keep-where.h"
#include "raster/operations/tally.h"

/* Half of a 95 % interval, in standard errors. */
static const double z_95 = 1.96;

typedef struct {
    guint64 state;
    double left[256], wanted[256];
    GArray *points;
} Drawing;

/* Knuth's selection sampling: each pixel is taken with the share that is still wanted of those left
 * in its class. It is inserted at a random place, which shuffles the points. */
static void draw_from_strip(NadirRect strip, const guint8 *codes, gpointer data)
{
    Drawing *drawing = data;
    for (int y = strip.y; y < nadir_rect_bottom(strip); y++) {
        for (int x = 0; x < strip.width; x++, codes++) {
            double draw = nadir_random_share(&drawing->state) * drawing->left[*codes];
            drawing->left[*codes]--;
            if (draw >= drawing->wanted[*codes])
                continue;
            drawing->wanted[*codes]--;
            NadirStratifiedPoint point = {.x = x, .y = y, .code = *codes};
            g_array_insert_val(drawing->points,
                               nadir_random_below(&drawing->state, (int)drawing->points->len + 1),
                               point);
        }
    }
}

GArray *nadir_draw_stratified(NadirRun *run, NadirSignal codes, int count, int seed, GError **error)
{
    const NadirTally *tally = nadir_tally(run, codes, nadir_node_bounds(codes.node), error);
    if (tally == NULL)
        return NULL;
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(NadirStratifiedPoint));
    Drawing drawing = {.state = nadir_random_stream(seed, 0), .points = points};
    double all = 0;
    double classes = 0;
    for (int code = 0; code < 256; code++) {
        gboolean is_fill = codes.node->encoding.has_fill && code == codes.node->encoding.fill;
        drawing.left[code] = (double)tally->pixels[code];
        drawing.wanted[code] = is_fill ? 0 : drawing.left[code];
        all += drawing.wanted[code];
        classes += drawing.wanted[code] > 0;
    }
    for (int code = 0; code < 256; code++)
        drawing.wanted[code] =
            fmin(drawing.wanted[code],
                 fmax(round(0.5 * count * (1 / classes + drawing.left[code] / all)), 2));
    if (!nadir_scan_codes(run, codes, draw_from_strip, &drawing, error))
        return NULL;
    return g_steal_pointer(&points);
}

const NadirImage *nadir_map_without_shapes(NadirArena *arena, const NadirImage *map,
                                           const NadirShapes *shapes)
{
    return nadir_image_keep_where(arena, map, nadir_shapes_outside_signal(arena, shapes), 0);
}

const NadirImage *nadir_map_without_training(NadirArena *arena, const NadirImage *map)
{
    if (map->training == NULL)
        return map;
    const NadirShapes *shapes = nadir_features_place(map->training, arena, &map->grid, NULL);
    return shapes != NULL ? nadir_map_without_shapes(arena, map, shapes) : map;
}

/* A sample in which something never occurs has no variance, but proves only that its share is below
 * this: the exact binomial bound, which is about 3 / points. */
static double largest_unseen_share(double points)
{
    return 1 - pow(0.05, 1 / points);
}

NadirEstimate nadir_estimate_share(NadirConfusion confusion, const double *shares, int actual)
{
    double value = 0;
    double variance = 0;
    double unseen = 0;
    for (int row = 0; row < confusion.legend->count; row++) {
        if (shares[row] == 0)
            continue;
        double points = nadir_confusion_sum(confusion, row, -1);
        double part = nadir_confusion_at(confusion, row, actual < 0 ? row : actual) / points;
        value += shares[row] * part;
        variance += shares[row] * shares[row] * part * (1 - part) / (points - 1);
        unseen = fmax(unseen, shares[row] * largest_unseen_share(points));
    }
    return (NadirEstimate){.value = value,
                           .margin = variance == 0 ? unseen : z_95 * sqrt(variance)};
}

double nadir_users_margin(NadirConfusion confusion, int row)
{
    double points = nadir_confusion_sum(confusion, row, -1);
    double users = nadir_confusion_at(confusion, row, row) / points;
    double variance = users * (1 - users) / (points - 1);
    return variance == 0 ? largest_unseen_share(points) : z_95 * sqrt(variance);
}
