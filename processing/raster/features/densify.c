#include "raster/features/densify.h"

/* Shorter edges are as good as straight. Longer ones are always split, since the midpoint of an
 * S-shaped curve can lie on its chord. */
static const double max_straight_metres = 200;
static const double max_edge_metres = 100e3;

enum {
    MAX_HALVINGS = 16
};

typedef struct {
    const NadirTransformer *transformer;
    double source_unit_metres;
    double tolerance; /* in the target's unit */
    GArray *vertices;
} Densifier;

double nadir_longitude_step(double from, double to, double turn)
{
    double step = to - from;
    gboolean is_full_turn = fabs(fabs(step) - turn) <= 1e-9 * turn;
    if (fabs(step) > 0.85 * turn && !is_full_turn)
        return step - copysign(turn, step);
    return step;
}

static double distance_from_line(NadirPosition point, NadirPosition a, NadirPosition b)
{
    double twice_area = (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
    return fabs(twice_area) / hypot(b.x - a.x, b.y - a.y);
}

static gboolean needs_split(const Densifier *self, NadirPosition a, NadirPosition middle,
                            NadirPosition b)
{
    double metres = hypot(b.x - a.x, b.y - a.y) * self->source_unit_metres;
    if (metres <= max_straight_metres)
        return FALSE;
    if (metres > max_edge_metres)
        return TRUE;
    NadirPosition moved[] = {a, middle, b};
    nadir_transformer_apply(self->transformer, moved, G_N_ELEMENTS(moved));
    return distance_from_line(moved[1], moved[0], moved[2]) > self->tolerance;
}

/* Appends the vertices between the two. */
static void split_edge(Densifier *self, NadirPosition a, NadirPosition b, int halvings)
{
    NadirPosition middle = {(a.x + b.x) / 2, (a.y + b.y) / 2};
    if (halvings == MAX_HALVINGS || self->vertices->len >= NADIR_MAX_VERTICES ||
        !needs_split(self, a, middle, b))
        return;
    split_edge(self, a, middle, halvings + 1);
    g_array_append_val(self->vertices, middle);
    split_edge(self, middle, b, halvings + 1);
}

static void densify_ring(Densifier *self, const NadirPosition *vertices, int count,
                         gboolean is_open)
{
    const int edge_count = is_open ? count - 1 : count;
    for (int i = 0; i < edge_count; i++) {
        NadirPosition from = vertices[i];
        NadirPosition to = vertices[(i + 1) % count];
        if (nadir_transformer_takes_degrees(self->transformer))
            to.x = from.x + nadir_longitude_step(from.x, to.x, 360);
        g_array_append_val(self->vertices, from);
        split_edge(self, from, to, 0);
    }
    if (is_open)
        g_array_append_val(self->vertices, vertices[count - 1]);
}

NadirFeature *nadir_feature_densify(NadirFeature *feature, const NadirTransformer *transformer,
                                    double tolerance_metres)
{
    if (feature->ring_count == 0)
        return nadir_feature_ref(feature);
    g_autoptr(GArray) vertices =
        g_array_sized_new(FALSE, FALSE, sizeof(NadirPosition), feature->vertex_count);
    Densifier self = {.transformer = transformer,
                      .source_unit_metres = 1,
                      .tolerance = tolerance_metres,
                      .vertices = vertices};
    if (nadir_transformer_takes_degrees(transformer))
        self.source_unit_metres = NADIR_METRES_PER_DEGREE;
    if (nadir_transformer_gives_degrees(transformer))
        self.tolerance /= NADIR_METRES_PER_DEGREE;

    g_autofree NadirRing *rings = g_memdup2(feature->rings, feature->ring_count * sizeof *rings);
    int first = 0;
    for (int i = 0; i < feature->ring_count; i++) {
        densify_ring(&self, feature->vertices + first, feature->rings[i].end - first,
                     feature->is_line);
        first = feature->rings[i].end;
        rings[i].end = (int)vertices->len;
    }
    if ((int)vertices->len == feature->vertex_count)
        return nadir_feature_ref(feature);
    return nadir_feature_new(&(NadirFeature){.vertices = (NadirPosition *)vertices->data,
                                             .vertex_count = (int)vertices->len,
                                             .rings = rings,
                                             .ring_count = feature->ring_count,
                                             .is_line = feature->is_line,
                                             .values = feature->values});
}
