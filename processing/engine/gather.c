#include "engine/gather.h"

#include "engine/engine-private.h"
#include "engine/sweep.h"

enum {
    SIGNALS_AT_ONCE = 16,
    STRIP_BYTES = 16 << 20,
    SHARED_STRIP_BYTES = 64 << 20, /* which ranks divide by rows of tiles */
};

/* The part of a run that lies in one tile. */
typedef struct {
    gint64 tile;
    int x, y, length;
    size_t place; /* among the values of a signal */
} Piece;

typedef struct {
    NadirEngine *engine;
    int signal_count, tile_side;
    GArray *pieces, *tiles, *firsts; /* each tile's first piece, and last their number */
    size_t total;
    float *values;
    guint first_tile; /* of this rank */
    guint next_piece; /* to be unpacked */
} Gathering;

static int compare_pieces(gconstpointer a, gconstpointer b)
{
    const gint64 first = ((const Piece *)a)->tile;
    const gint64 second = ((const Piece *)b)->tile;
    return (first > second) - (first < second);
}

static void cut_into_pieces(Gathering *self, int width, const NadirRunOfPixels *runs,
                            size_t run_count)
{
    const int side = self->tile_side;
    for (const NadirRunOfPixels *run = runs; run < runs + run_count; run++) {
        for (int x = run->x, end = run->x + run->length; x < end;) {
            Piece piece = {.tile = (gint64)run->y / side * nadir_divide_up(width, side) + x / side,
                           .x = x,
                           .y = run->y,
                           .length = MIN(end - x, side - x % side),
                           .place = self->total};
            g_array_append_val(self->pieces, piece);
            self->total += piece.length;
            x += piece.length;
        }
    }
    g_array_sort(self->pieces, compare_pieces);
    for (guint i = 0; i < self->pieces->len; i++) {
        const Piece *piece = &g_array_index(self->pieces, Piece, i);
        NadirRect area = {piece->x, piece->y, piece->length, 1};
        if (i == 0 || piece[-1].tile != piece->tile) {
            g_array_append_val(self->tiles, area);
            g_array_append_val(self->firsts, i);
        }
        NadirRect *tile = &g_array_index(self->tiles, NadirRect, self->tiles->len - 1);
        *tile = nadir_rect_union(*tile, area);
    }
    g_array_append_val(self->firsts, self->pieces->len);
}

static gboolean take_pieces(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    const Gathering *self = data;
    int parts = nadir_divide_up(self->signal_count, SIGNALS_AT_ONCE);
    int first = index % parts * SIGNALS_AT_ONCE;
    const guint *range = &g_array_index(self->firsts, guint, self->first_tile + index / parts);
    NadirRect area = planes->area;
    g_autofree float *tile = g_new(float, (size_t)area.width *area.height);
    for (int signal = first; signal < MIN(first + SIGNALS_AT_ONCE, self->signal_count); signal++) {
        nadir_engine_load_values(self->engine, &planes[signal - first], tile, area.width);
        for (guint i = range[0]; i < range[1]; i++) {
            const Piece *piece = &g_array_index(self->pieces, Piece, i);
            memcpy(self->values + signal * self->total + piece->place,
                   tile + (size_t)(piece->y - area.y) * area.width + (piece->x - area.x),
                   piece->length * sizeof *tile);
        }
    }
    return TRUE;
}

static void unpack(const void *part, size_t size, gpointer data)
{
    Gathering *self = data;
    for (const float *from = part; from < (const float *)part + size / sizeof(float);) {
        const Piece *piece = &g_array_index(self->pieces, Piece, self->next_piece);
        self->next_piece++;
        for (int signal = 0; signal < self->signal_count; signal++) {
            memcpy(self->values + signal * self->total + piece->place, from,
                   piece->length * sizeof *from);
            from += piece->length;
        }
    }
}

static gboolean share(Gathering *self, NadirRanks *ranks, guint tile_count, GError **error)
{
    g_autoptr(GArray) mine = g_array_new(FALSE, FALSE, sizeof(float));
    const guint *firsts = &g_array_index(self->firsts, guint, self->first_tile);
    for (guint i = firsts[0]; i < firsts[tile_count]; i++) {
        const Piece *piece = &g_array_index(self->pieces, Piece, i);
        for (int signal = 0; signal < self->signal_count; signal++)
            g_array_append_vals(mine, self->values + signal * self->total + piece->place,
                                piece->length);
    }
    NadirSharing sharing = {.topic = self->total,
                            .data = mine->data,
                            .size = mine->len * sizeof(float),
                            .take = unpack,
                            .taker = self};
    return nadir_ranks_share(ranks, &sharing, error);
}

float *nadir_gather_in_tiles(NadirRun *run, const NadirSignal *signals, int count,
                             const NadirRunOfPixels *runs, size_t run_count, int tile_side,
                             GError **error)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_autoptr(GArray) tiles = g_array_new(FALSE, FALSE, sizeof(NadirRect));
    g_autoptr(GArray) firsts = g_array_new(FALSE, FALSE, sizeof(guint));
    Gathering self = {.engine = run->engine,
                      .signal_count = count,
                      .tile_side = tile_side,
                      .pieces = pieces,
                      .tiles = tiles,
                      .firsts = firsts};
    cut_into_pieces(&self, signals->node->width, runs, run_count);
    size_t value_count = self.total * count;
    g_autofree float *values = g_new(float, value_count + 1);
    self.values = values;
    if (self.total == 0)
        return g_steal_pointer(&values);

    NadirRect mine = nadir_ranks_strip(run->ranks, (NadirRect){0, 0, 1, (int)tiles->len}, 1);
    self.first_tile = MIN((guint)mine.y, tiles->len);
    NadirSweep sweep = {.signals = signals,
                        .signal_count = count,
                        .tiles = &g_array_index(tiles, NadirRect, self.first_tile),
                        .tile_count = mine.height,
                        .take_tile = take_pieces,
                        .data = &self,
                        .part_size = SIGNALS_AT_ONCE};
    if (!nadir_sweep(run, &sweep, error) ||
        (run->ranks != NULL && !share(&self, run->ranks, mine.height, error)))
        return NULL;
    return g_steal_pointer(&values);
}

float *nadir_gather(NadirRun *run, const NadirSignal *signals, int count,
                    const NadirRunOfPixels *runs, size_t run_count, GError **error)
{
    return nadir_gather_in_tiles(run, signals, count, runs, run_count, NADIR_TILE, error);
}

typedef struct {
    NadirRect area;
    guint8 *codes;
    size_t filled; /* from the ranks' strips */
} Codes;

static gboolean store_codes(int index, const NadirPlane *plane, gpointer data, GError **error)
{
    const Codes *strip = data;
    for (int y = plane->area.y; y < nadir_rect_bottom(plane->area); y++)
        memcpy(strip->codes + (size_t)(y - strip->area.y) * strip->area.width + plane->area.x,
               nadir_plane_at(plane, plane->area.x, y), plane->area.width);
    return TRUE;
}

static void append_codes(const void *part, size_t size, gpointer data)
{
    Codes *whole = data;
    memcpy(whole->codes + whole->filled, part, size);
    whole->filled += size;
}

static gboolean read_codes(NadirRun *run, NadirSignal signal, Codes *whole, GError **error)
{
    NadirRect area = nadir_ranks_strip(run->ranks, whole->area, NADIR_TILE);
    size_t size = (size_t)area.width * area.height;
    g_autofree guint8 *own = run->ranks != NULL ? g_malloc(size + 1) : NULL;
    Codes mine = {.area = area, .codes = own != NULL ? own : whole->codes};
    NadirSweep sweep = {.signals = &signal,
                        .signal_count = 1,
                        .take_tile = store_codes,
                        .data = &mine,
                        .is_analysis = TRUE};
    g_autofree NadirRect *tiles = nadir_tiles_new(area, NADIR_TILE, &sweep.tile_count);
    sweep.tiles = tiles;
    NadirSharing sharing = {.topic = (guint64)whole->area.y,
                            .data = own,
                            .size = size,
                            .take = append_codes,
                            .taker = whole};
    return nadir_sweep(run, &sweep, error) &&
           (own == NULL || nadir_ranks_share(run->ranks, &sharing, error));
}

gboolean nadir_scan_codes(NadirRun *run, NadirSignal codes, NadirCodesFunc take, gpointer data,
                          GError **error)
{
    NadirRect all = nadir_node_bounds(codes.node);
    const int bytes = run->ranks != NULL ? SHARED_STRIP_BYTES : STRIP_BYTES;
    int rows = MIN(MAX(bytes / all.width / NADIR_TILE, 1) * NADIR_TILE, all.height);
    g_autofree guint8 *buffer = g_malloc((size_t)rows * all.width);
    for (int i = 0; i < nadir_divide_up(all.height, rows); i++) {
        Codes strip = {.area = nadir_rect_cell(all, all.width, rows, i), .codes = buffer};
        if (!read_codes(run, codes, &strip, error))
            return FALSE;
        take(strip.area, buffer, data);
    }
    return TRUE;
}

typedef struct {
    NadirRun *run;
    void (*job)(int index, gpointer data);
    gpointer data;
} Loop;

static gboolean do_job(int index, gpointer data, GError **error)
{
    const Loop *loop = data;
    if (g_cancellable_set_error_if_cancelled(loop->run->cancellable, error))
        return FALSE;
    loop->job(index, loop->data);
    return TRUE;
}

gboolean nadir_run_each(NadirRun *run, int count, void (*job)(int index, gpointer data),
                        gpointer data, GError **error)
{
    Loop loop = {.run = run, .job = job, .data = data};
    return nadir_workers_run(run->engine->workers, count, do_job, &loop, error);
}
