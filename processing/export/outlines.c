/* Rows are run-length encoded, and runs join into patches by union-find. Wherever an outline turns
 * between two rows, a corner is made and linked to the corners at the other ends of its two edges.
 * Outlines run clockwise on the screen: the patch is on their right. */
#include "export/outlines.h"

enum {
    NONE = -1
};

typedef struct {
    int x, y;
    int next; /* along the outline; also links the free corners */
    int twin; /* the corner of the same code that touches it diagonally, or NONE */
} Corner;

typedef struct Patch Patch;
struct Patch {
    Patch *parent; /* NULL unless it has been merged into that */
    int code;
    int last_row;
    GArray *corners; /* their indices, in any order */
    int top_row;
    int top_corner; /* one in that row, which lies on the outer ring */
    double area;    /* in pixels, or in km² if pixels differ in size */
};

typedef struct {
    int end; /* the column after it */
    int code;
    Patch *patch; /* NULL for fill and beyond the edges */
} Run;

struct NadirTracer {
    NadirRect area;
    int fill;
    const NadirGround *ground;
    NadirOutlineFunc take;
    gpointer data;

    int row;            /* the next, from the area's top */
    Run *above, *below; /* each ends with a run beyond the right edge */
    GPtrArray *patches; /* that are not complete, or were merged in this row */
    GArray *corners;
    int free_corner;

    /* The corners from which edges still lead down, on either side of each column's left border,
     * and those from which edges lead on to the right, on either side of the line between the rows.
     */
    int *open_west, *open_east;
    int open_north, open_south;
};

/* The sides of the four edges that can meet at a point. */
typedef enum {
    NORTH_SIDE,
    SOUTH_SIDE,
    WEST_SIDE,
    EAST_SIDE,
} Side;

static const Run outside = {.end = G_MAXINT, .code = NONE};

static Corner *corner_at(const NadirTracer *self, int index)
{
    return &g_array_index(self->corners, Corner, index);
}

/* The find of union-find, with path compression. */
static Patch *find_root(Patch *patch)
{
    Patch *root = patch;
    while (root->parent != NULL)
        root = root->parent;
    while (patch != root) {
        Patch *parent = patch->parent;
        patch->parent = root;
        patch = parent;
    }
    return root;
}

static void merge(Patch *kept, Patch *other)
{
    if (kept == other)
        return;
    other->parent = kept;
    kept->area += other->area;
    if (other->top_row < kept->top_row) {
        kept->top_row = other->top_row;
        kept->top_corner = other->top_corner;
    }
    /* The shorter list is the one to copy, or a large patch would be copied in every row. */
    if (other->corners->len > kept->corners->len) {
        GArray *longer = other->corners;
        other->corners = kept->corners;
        kept->corners = longer;
    }
    g_array_append_vals(kept->corners, other->corners->data, other->corners->len);
}

static Patch *new_patch(NadirTracer *self, int code)
{
    Patch *patch = g_new(Patch, 1);
    *patch = (Patch){.code = code,
                     .corners = g_array_sized_new(FALSE, FALSE, sizeof(int), 16),
                     .top_row = self->row};
    g_ptr_array_add(self->patches, patch);
    return patch;
}

static void free_patch(gpointer data)
{
    Patch *patch = data;
    g_array_unref(patch->corners);
    g_free(patch);
}

static double measure_run(const NadirTracer *self, int x, int end)
{
    if (self->ground->lattice == NULL)
        return end - x;
    double km2 = 0;
    for (; x < end; x++)
        km2 += nadir_ground_km2_at(self->ground, self->area.x + x, self->area.y + self->row);
    return km2;
}

/* Gives a run the patch of those above it. `above` is the first that it touches. */
static void join_run(NadirTracer *self, Run *run, int x, const Run *above)
{
    for (;; above++) {
        if (above->code == run->code) {
            Patch *root = find_root(above->patch);
            if (run->patch == NULL)
                run->patch = root;
            else
                merge(run->patch, root);
        }
        if (above->end >= run->end)
            break;
    }
    if (run->patch == NULL)
        run->patch = new_patch(self, run->code);
    run->patch->area += measure_run(self, x, run->end);
    run->patch->last_row = self->row;
}

static void encode_row(NadirTracer *self, const guint8 *codes)
{
    const Run *above = self->above;
    Run *run = self->below;
    for (int x = 0; x < self->area.width; run++) {
        int end = x + 1;
        while (end < self->area.width && codes[end] == codes[x])
            end++;
        *run = (Run){.end = end, .code = codes[x] != self->fill ? codes[x] : NONE};
        while (above->end <= x)
            above++;
        if (run->code != NONE)
            join_run(self, run, x, above);
        x = end;
    }
    *run = outside;
}

static int new_corner(NadirTracer *self, Patch *patch, int x)
{
    int index = self->free_corner;
    if (index != NONE) {
        self->free_corner = corner_at(self, index)->next;
    } else {
        index = (int)self->corners->len;
        g_array_set_size(self->corners, index + 1);
    }
    *corner_at(self, index) = (Corner){.x = x, .y = self->row, .twin = NONE};
    Patch *root = find_root(patch);
    if (root->corners->len == 0)
        root->top_corner = index;
    g_array_append_val(root->corners, index);
    return index;
}

/* A corner between a horizontal edge, which comes from the west or else leads east, and a vertical
 * one, which comes from the north or else leads south. */
typedef struct {
    gboolean is_from_west;
    Side horizontal_side;
    gboolean is_from_north;
    Side vertical_side;
} Turn;

static int add_corner(NadirTracer *self, const Run *run, int x, Turn turn)
{
    if (run->patch == NULL)
        return NONE;
    int index = new_corner(self, run->patch, x);
    int *horizontal = turn.horizontal_side == NORTH_SIDE ? &self->open_north : &self->open_south;
    if (!turn.is_from_west)
        *horizontal = index;
    else if (turn.horizontal_side == SOUTH_SIDE)
        corner_at(self, *horizontal)->next = index;
    else
        corner_at(self, index)->next = *horizontal;

    int *vertical = turn.vertical_side == WEST_SIDE ? &self->open_west[x] : &self->open_east[x];
    if (!turn.is_from_north)
        *vertical = index;
    else if (turn.vertical_side == WEST_SIDE)
        corner_at(self, *vertical)->next = index;
    else
        corner_at(self, index)->next = *vertical;
    return index;
}

/* `pixels` are the four around a point: north-west, north-east, south-west and south-east. One that
 * differs from both its neighbours has a convex corner. If the other three are alike, they have a
 * concave one around it. */
static void add_corners(NadirTracer *self, int x, const Run *const pixels[4])
{
    int convex[4] = {NONE, NONE, NONE, NONE};
    for (int i = 0; i < 4; i++) {
        /* Bit 0 of an index is its column, and bit 1 its row. */
        const Run *beside = pixels[i ^ 1];
        const Run *across = pixels[i ^ 2];
        const Run *opposite = pixels[i ^ 3];
        if (pixels[i]->code == beside->code || pixels[i]->code == across->code)
            continue;
        gboolean is_west = i % 2 == 0;
        gboolean is_north = i < 2;
        convex[i] = add_corner(self, pixels[i], x,
                               (Turn){.is_from_west = is_west,
                                      .horizontal_side = is_north ? NORTH_SIDE : SOUTH_SIDE,
                                      .is_from_north = is_north,
                                      .vertical_side = is_west ? WEST_SIDE : EAST_SIDE});
        if (opposite->code == beside->code && opposite->code == across->code)
            add_corner(self, opposite, x,
                       (Turn){.is_from_west = is_west,
                              .horizontal_side = is_north ? SOUTH_SIDE : NORTH_SIDE,
                              .is_from_north = is_north,
                              .vertical_side = is_west ? EAST_SIDE : WEST_SIDE});
    }
    for (int i = 0; i < 4; i++)
        if (convex[i] != NONE && pixels[i]->code == pixels[i ^ 3]->code)
            corner_at(self, convex[i])->twin = convex[i ^ 3];
}

static void trace_between_rows(NadirTracer *self)
{
    const Run *above = self->above;
    const Run *below = self->below;
    add_corners(self, 0, (const Run *const[]){&outside, above, &outside, below});
    while (MIN(above->end, below->end) <= self->area.width) {
        int x = MIN(above->end, below->end);
        const Run *next_above = above->end == x ? above + 1 : above;
        const Run *next_below = below->end == x ? below + 1 : below;
        add_corners(self, x, (const Run *const[]){above, next_above, below, next_below});
        above = next_above;
        below = next_below;
    }
}

/* Marks a patch's corners as its own by a negative row.
 *
 * A ring must not touch itself. Where two corners of one patch meet, exchanging their successors
 * makes two rings that touch each other. A twin in another patch may have been freed and reused,
 * and then no longer points back. */
static void separate_rings(NadirTracer *self, const int *indices, int count)
{
    for (int i = 0; i < count; i++) {
        Corner *corner = corner_at(self, indices[i]);
        Corner *twin = corner->twin != NONE ? corner_at(self, corner->twin) : NULL;
        if (twin != NULL && twin->y < 0 && twin->twin == indices[i]) {
            int next = corner->next;
            corner->next = twin->next;
            twin->next = next;
        }
        corner->y = ~corner->y;
    }
}

/* Appends a ring, and frees its corners, without their marks. */
static void walk_ring(NadirTracer *self, int start, NadirFeature *polygon, GArray *rings)
{
    for (int index = start; corner_at(self, index)->y < 0;) {
        Corner *corner = corner_at(self, index);
        corner->y = ~corner->y;
        polygon->vertices[polygon->vertex_count] =
            (NadirPosition){self->area.x + corner->x, self->area.y + corner->y};
        polygon->vertex_count++;
        const int next = corner->next;
        corner->next = self->free_corner;
        self->free_corner = index;
        index = next;
    }
    NadirRing ring = {.end = polygon->vertex_count, .is_hole = rings->len > 0};
    g_array_append_val(rings, ring);
}

static NadirFeature *make_polygon(NadirTracer *self, const Patch *patch)
{
    const int *indices = (const int *)patch->corners->data;
    const int count = (int)patch->corners->len;
    separate_rings(self, indices, count);
    g_autofree NadirPosition *vertices = g_new(NadirPosition, count);
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(NadirRing));
    NadirFeature polygon = {.vertices = vertices};
    walk_ring(self, patch->top_corner, &polygon, rings);
    for (int i = 0; polygon.vertex_count < count; i++)
        if (corner_at(self, indices[i])->y < 0)
            walk_ring(self, indices[i], &polygon, rings);
    polygon.rings = (NadirRing *)rings->data;
    polygon.ring_count = (int)rings->len;
    return nadir_feature_new(&polygon);
}

static void emit_patch(NadirTracer *self, const Patch *patch)
{
    g_autoptr(NadirFeature) polygon = make_polygon(self, patch);
    double km2 = self->ground->lattice != NULL ? patch->area : patch->area * self->ground->km2;
    self->take(&(NadirOutline){.code = patch->code, .km2 = km2, .polygon = polygon}, self->data);
}

/* Drops the patches that were merged, and emits those that the row has not extended. */
static void finish_row(NadirTracer *self)
{
    trace_between_rows(self);
    for (Run *run = self->below; run->end != outside.end; run++)
        if (run->patch != NULL)
            run->patch = find_root(run->patch);
    guint kept = 0;
    for (guint i = 0; i < self->patches->len; i++) {
        Patch *patch = self->patches->pdata[i];
        if (patch->parent == NULL && patch->last_row == self->row) {
            self->patches->pdata[kept] = patch;
            kept++;
            continue;
        }
        if (patch->parent == NULL)
            emit_patch(self, patch);
        free_patch(patch);
    }
    g_ptr_array_set_size(self->patches, (int)kept);

    Run *spare = self->above;
    self->above = self->below;
    self->below = spare;
    self->row++;
}

void nadir_tracer_add_row(NadirTracer *tracer, const guint8 *codes)
{
    encode_row(tracer, codes);
    finish_row(tracer);
    if (tracer->row == tracer->area.height) {
        tracer->below[0] = outside;
        finish_row(tracer);
    }
}

NadirTracer *nadir_tracer_new(NadirRect area, int fill, const NadirGround *ground,
                              NadirOutlineFunc take, gpointer data)
{
    NadirTracer *tracer = g_new(NadirTracer, 1);
    *tracer = (NadirTracer){.area = area,
                            .fill = fill,
                            .ground = ground,
                            .take = take,
                            .data = data,
                            .above = g_new(Run, area.width + 1),
                            .below = g_new(Run, area.width + 1),
                            .patches = g_ptr_array_new(),
                            .corners = g_array_new(FALSE, FALSE, sizeof(Corner)),
                            .free_corner = NONE,
                            .open_west = g_new(int, area.width + 1),
                            .open_east = g_new(int, area.width + 1)};
    tracer->above[0] = outside;
    return tracer;
}

void nadir_tracer_free(NadirTracer *tracer)
{
    g_ptr_array_set_free_func(tracer->patches, free_patch);
    g_ptr_array_unref(tracer->patches);
    g_array_unref(tracer->corners);
    g_free(tracer->above);
    g_free(tracer->below);
    g_free(tracer->open_west);
    g_free(tracer->open_east);
    g_free(tracer);
}
