#include "methods/clouds/footprints.h"

#include "engine/gather.h"
#include "methods/clouds/bitmap.h"
#include "methods/clouds/shadow-maths.h"

enum {
    CELL = 64, /* A cloud is slid in pieces of this side, since a wide one has several heights. */
    MAX_ROWS = 16, /* of a piece, that are counted */
    DARK_LEVEL = NADIR_USUAL_LIGHT * 7 / 10,
    SAMPLE_CELLS = 96,    /* from which the direction is found */
    SAMPLE_STRIDES = 100, /* and how far from them */
};

typedef struct {
    NadirShadowSearch settings;
    NadirRun *run;
    NadirBitmap cloud, seen, dark, footprints;
    double dx, dy; /* of a step of one pixel away from the sun */
} Search;

static void clear_search(Search *search)
{
    nadir_bitmap_clear(&search->cloud);
    nadir_bitmap_clear(&search->seen);
    nadir_bitmap_clear(&search->dark);
    nadir_bitmap_clear(&search->footprints);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

/* Cloudy pixels within a cell. */
typedef struct {
    int x, y;       /* of the cell */
    int first, end; /* of the rows that hold any */
    guint64 rows[CELL];
} Piece;

typedef struct {
    const Search *search;
    NadirRect area;
    const guint8 *levels;
} Strip;

static void pack_rows(int index, gpointer data)
{
    const Strip *strip = data;
    const int width = strip->area.width;
    for (int row = index * CELL; row < MIN((index + 1) * CELL, strip->area.height); row++) {
        const guint8 *levels = strip->levels + (size_t)row * width;
        int y = strip->area.y + row;
        nadir_bitmap_pack(&strip->search->cloud, y, levels, width, NADIR_LIGHT_CLOUD,
                          NADIR_LIGHT_CLOUD + 1);
        nadir_bitmap_pack(&strip->search->seen, y, levels, width, 0, NADIR_BRIGHTEST + 1);
        nadir_bitmap_pack(&strip->search->dark, y, levels, width, 0, DARK_LEVEL);
    }
}

/* If the run is cancelled here, the next strip or pass says so. */
static void pack_strip(NadirRect area, const guint8 *levels, gpointer data)
{
    const Search *search = data;
    nadir_run_each(search->run, nadir_divide_up(area.height, CELL), pack_rows,
                   &(Strip){.search = search, .area = area, .levels = levels}, NULL);
}

static Piece read_cell(const Search *search, int column, int row)
{
    Piece cell = {.x = column * CELL,
                  .y = row * CELL,
                  .first = 0,
                  .end = MIN(CELL, search->cloud.height - row * CELL)};
    for (int i = 0; i < cell.end; i++)
        cell.rows[i] = nadir_bitmap_row(&search->cloud, cell.y + i)[column];
    return cell;
}

static guint64 dilate(guint64 bits)
{
    return bits | bits << 1 | bits >> 1;
}

/* Moves what touches `near` from a row of the cell into the piece. */
static gboolean absorb(Piece *piece, Piece *cell, int row, guint64 near)
{
    guint64 found = cell->rows[row] & near;
    if (found == 0)
        return FALSE;
    while ((dilate(found) & cell->rows[row]) != found)
        found = dilate(found) & cell->rows[row];
    cell->rows[row] &= ~found;
    piece->rows[row] |= found;
    piece->end = MAX(piece->end, row + 1);
    return TRUE;
}

/* Takes the next piece whose pixels touch by sides or corners out of the cell. */
static gboolean take_piece(Piece *cell, Piece *piece)
{
    while (cell->first < cell->end && cell->rows[cell->first] == 0)
        cell->first++;
    if (cell->first == cell->end)
        return FALSE;
    *piece = (Piece){.x = cell->x, .y = cell->y, .first = cell->first};
    /* A flood fill from the leftmost pixel of the top row, down and up until nothing is added. */
    const guint64 top = cell->rows[cell->first];
    absorb(piece, cell, cell->first, top & -top);
    for (gboolean grows = TRUE; grows;) {
        grows = FALSE;
        for (int i = piece->first + 1; i <= MIN(piece->end, CELL - 1); i++)
            absorb(piece, cell, i, dilate(piece->rows[i - 1]));
        for (int i = piece->end - 2; i >= piece->first; i--)
            grows |= absorb(piece, cell, i, dilate(piece->rows[i + 1]));
    }
    return TRUE;
}

/* The pixels of a bitmap under a piece that has been moved, in every `stride`th row. */
static int count_under(const NadirBitmap *bitmap, const Piece *piece, int dx, int dy, int stride)
{
    int count = 0;
    for (int i = piece->first; i < piece->end; i += stride)
        count += nadir_count_bits(piece->rows[i] &
                                  nadir_bitmap_read(bitmap, piece->x + dx, piece->y + dy + i));
    return count;
}

/* For a piece that has been moved by some steps away from the sun. */
static int count_at(const Search *search, const NadirBitmap *bitmap, const Piece *piece, int step)
{
    const double distance = step * search->settings.stride;
    return count_under(bitmap, piece, (int)lrint(distance * search->dx),
                       (int)lrint(distance * search->dy),
                       nadir_divide_up(piece->end - piece->first, MAX_ROWS));
}

/* The dark share of the ground that can be seen under it, less for a small or a hidden piece. */
static double score_at(const Search *search, const Piece *piece, int size, int step)
{
    int dark = count_at(search, &search->dark, piece, step);
    double penalty = 0.1 * size + 3.0 / nadir_divide_up(piece->end - piece->first, MAX_ROWS);
    return dark > 0 ? dark / (count_at(search, &search->seen, piece, step) + penalty) : 0;
}

static void mark_footprint(const Search *search, const Piece *piece, int step)
{
    const double distance = step * search->settings.stride;
    const int x = piece->x + (int)lrint(distance * search->dx);
    const int y = piece->y + (int)lrint(distance * search->dy);
    for (int i = piece->first; i < piece->end; i++)
        nadir_bitmap_mark(&search->footprints, x, y + i, piece->rows[i]);
}

/* The first clear peak of the score wins, since lakes lie farther on. */
static void match_shadow(const Search *search, const Piece *piece)
{
    const double min_score = 0.2;
    const double clear_score = 0.3;
    const double past_peak = 0.8; /* of the best score */
    const double near_peak = 0.9;
    const int size = count_at(search, &search->cloud, piece, 0);
    const int last = (int)(search->settings.farthest / search->settings.stride);
    double best = min_score;
    int peak = 0;
    for (int step = 1; step <= last; step++) {
        double score = score_at(search, piece, size, step);
        if (best > clear_score && score < past_peak * best)
            break;
        if (score > best) {
            best = score;
            peak = step;
        }
    }
    if (peak == 0)
        return;
    mark_footprint(search, piece, peak);

    /* A piece first meets the shadow of the cloud behind it, and its own lies as much farther. */
    for (int more = 1; more <= last; more++) {
        gboolean has_cloud_behind = 2 * count_at(search, &search->cloud, piece, -more) > size;
        if (!has_cloud_behind || score_at(search, piece, size, peak + more) <= near_peak * best)
            break;
        mark_footprint(search, piece, peak + more);
    }
}

static void match_row_of_cells(int row, gpointer data)
{
    const Search *search = data;
    for (int column = 0; column < search->cloud.pitch; column++) {
        Piece cell = read_cell(search, column, row);
        Piece piece;
        while (take_piece(&cell, &piece))
            match_shadow(search, &piece);
    }
}

/* How much more of the ground under the moved cells is dark than `usual`. */
static double correlate(const Search *search, const GArray *cells, double usual, int dx, int dy,
                        int stride)
{
    double sum = 0;
    for (guint i = 0; i < cells->len; i++) {
        const Piece *cell = &g_array_index(cells, Piece, i);
        sum += count_under(&search->dark, cell, dx, dy, stride) -
               usual * count_under(&search->seen, cell, dx, dy, stride);
    }
    return sum;
}

/* Cells that hold the edge of a cloud, from all over the scene. */
static GArray *sample_cells(const Search *search)
{
    const int columns = search->cloud.pitch;
    const int count = columns * nadir_divide_up(search->cloud.height, CELL);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < count; i++) {
        Piece cell = read_cell(search, i % columns, i / columns);
        int size = count_under(&search->cloud, &cell, 0, 0, 1);
        if (size > 0 && size < CELL * CELL)
            g_array_append_val(indices, i);
    }
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (guint i = 0; i < indices->len; i += 1 + (indices->len - 1) / SAMPLE_CELLS) {
        int index = g_array_index(indices, int, i);
        Piece cell = read_cell(search, index % columns, index / columns);
        g_array_append_val(cells, cell);
    }
    return cells;
}

static double count_all(const NadirBitmap *bitmap)
{
    guint64 count = 0;
    for (size_t i = 0; i < (size_t)bitmap->pitch * bitmap->height; i++)
        count += nadir_count_bits(bitmap->words[i]);
    return (double)count;
}

/* The peak of the correlation between cloud and darkness: first coarsely, then around the best. */
static double find_direction(const Search *search)
{
    g_autoptr(GArray) cells = sample_cells(search);
    const double usual = count_all(&search->dark) / MAX(count_all(&search->seen), 1);
    const int unit = (int)search->settings.stride;
    int peak[2] = {0, 0};
    for (int coarseness = 4; coarseness >= 1; coarseness /= 4) {
        const int x = peak[0];
        const int y = peak[1];
        const int reach = (coarseness > 1 ? SAMPLE_STRIDES : 6) * unit;
        double best = 0;
        for (int dy = y - reach; dy <= y + reach; dy += coarseness * unit) {
            for (int dx = x - reach; dx <= x + reach; dx += coarseness * unit) {
                double score = correlate(search, cells, usual, dx, dy, coarseness);
                if (score > best) {
                    best = score;
                    peak[0] = dx;
                    peak[1] = dy;
                }
            }
        }
    }
    if (peak[0] == 0 && peak[1] == 0)
        return NAN;
    return atan2(peak[0], -peak[1]) * 180 / G_PI;
}

static gboolean cast_shadows(Search *search, double direction, GError **error)
{
    const int margin = (int)lround(search->settings.margin);
    search->dx = sin(direction * G_PI / 180);
    search->dy = -cos(direction * G_PI / 180);
    return nadir_run_each(search->run, nadir_divide_up(search->cloud.height, CELL),
                          match_row_of_cells, search, error) &&
           nadir_bitmap_dilate(&search->footprints, search->run, search->dx, search->dy, 2 * margin,
                               error) &&
           nadir_bitmap_dilate(&search->footprints, search->run, 1, 0, margin, error) &&
           nadir_bitmap_dilate(&search->footprints, search->run, 0, 1, margin, error);
}

GBytes *nadir_find_footprints(const NadirNode *node, NadirRun *run, GError **error)
{
    const int width = node->width;
    const int height = node->height;
    g_auto(Search) search = {.settings = *(const NadirShadowSearch *)node->settings,
                             .run = run,
                             .cloud = nadir_bitmap_new(width, height),
                             .seen = nadir_bitmap_new(width, height),
                             .dark = nadir_bitmap_new(width, height),
                             .footprints = nadir_bitmap_new(width, height)};
    if (!nadir_scan_codes(run, *node->inputs, pack_strip, &search, error) ||
        g_cancellable_set_error_if_cancelled(run->cancellable, error))
        return NULL;
    double direction = search.settings.direction;
    if (isnan(direction))
        direction = find_direction(&search);
    if (!isnan(direction) && !cast_shadows(&search, direction, error))
        return NULL;

    size_t size = (size_t)search.cloud.pitch * height * sizeof(guint64);
    NadirFootprints *result = g_malloc(sizeof *result + size);
    *result = (NadirFootprints){.pitch = search.cloud.pitch, .direction = (float)direction};
    memcpy(result + 1, search.footprints.words, size);
    return g_bytes_new_take(result, sizeof *result + size);
}
