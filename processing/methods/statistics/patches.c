#include "methods/statistics/patches.h"

#include "base/error.h"

enum {
    MAX_RUNS = 400000000,
    STRIP_ROWS = 64,
    SEGMENT_COLUMNS = 256,
};

/* A row is stored in segments, so that a column fits in a byte. Each segment begins a run. */
typedef struct {
    guint8 column, code;
} StoredRun;

typedef struct {
    NadirPatches *patches;
    NadirRun *run;
    NadirRect area;
    const guint8 *codes;
    size_t run_count;
    GError *error;
} Encoder;

static void encode_row(int index, gpointer data)
{
    const Encoder *encoder = data;
    const int width = encoder->area.width;
    const guint8 *codes = encoder->codes + (size_t)index * width;
    g_autofree StoredRun *runs = g_new(StoredRun, width);
    size_t count = 0;
    for (int start = 0; start < width; start += SEGMENT_COLUMNS) {
        runs[count] = (StoredRun){.column = 0, .code = codes[start]};
        count++;
        /* Every pixel writes a run, which is kept only if the code changes. That spares a branch.
         */
        for (int x = start + 1; x < MIN(start + SEGMENT_COLUMNS, width); x++) {
            runs[count] = (StoredRun){.column = (guint8)x, .code = codes[x]};
            count += codes[x] != codes[x - 1];
        }
    }
    encoder->patches->rows[encoder->area.y + index] = g_bytes_new(runs, count * sizeof *runs);
}

static size_t count_stored_runs(const NadirPatches *patches, int top, int height)
{
    size_t count = 0;
    for (int y = top; y < top + height; y++)
        count += g_bytes_get_size(patches->rows[y]) / sizeof(StoredRun);
    return count;
}

static void encode_rows(NadirRect area, const guint8 *codes, gpointer data)
{
    Encoder *encoder = data;
    encoder->area = area;
    encoder->codes = codes;
    if (encoder->error != NULL ||
        !nadir_run_each(encoder->run, area.height, encode_row, encoder, &encoder->error))
        return;
    encoder->run_count += count_stored_runs(encoder->patches, area.y, area.height);
    if (encoder->run_count >= MAX_RUNS)
        g_set_error(&encoder->error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The map has too many patches. Clip it to a smaller area."));
}

/* Appends a row's runs and their codes to `count` others, and gives their new number. */
static guint32 decode_row(GBytes *row, NadirPatchRun *runs, guint8 *codes, guint32 count)
{
    gsize size;
    const StoredRun *stored = g_bytes_get_data(row, &size);
    int segment = -1;
    for (size_t i = 0; i < size / sizeof *stored; i++) {
        segment += stored[i].column == 0;
        runs[count] =
            (NadirPatchRun){.x = segment * SEGMENT_COLUMNS + stored[i].column, .patch = count};
        codes[count] = stored[i].code;
        count += i == 0 || stored[i].code != stored[i - 1].code;
    }
    return count;
}

/* Union-find with path halving. Until the patches are numbered, a run's `patch` is its parent. */
static guint32 find_root(NadirPatchRun *runs, guint32 index)
{
    while (runs[index].patch != index) {
        guint32 grandparent = runs[runs[index].patch].patch;
        runs[index].patch = grandparent;
        index = grandparent;
    }
    return index;
}

static void join_runs(NadirPatchRun *runs, guint32 first, guint32 second)
{
    guint32 a = find_root(runs, first);
    guint32 b = find_root(runs, second);
    runs[MAX(a, b)].patch = MIN(a, b);
}

/* Gives their number. A parent comes before its children, so it has its number by then. */
static guint32 number_patches(NadirPatchRun *runs, guint32 run_count)
{
    guint32 count = 0;
    for (guint32 i = 0; i < run_count; i++) {
        const guint32 parent = runs[i].patch;
        runs[i].patch = parent == i ? count : runs[parent].patch;
        count += parent == i;
    }
    return count;
}

static void join_to_row_above(NadirPatchStrip *strip, const guint8 *codes, int y)
{
    guint32 above = strip->rows[y - 1];
    for (guint32 i = strip->rows[y]; i < strip->rows[y + 1]; i++) {
        const guint32 end = nadir_patch_runs_above(strip, i, y, &above);
        for (guint32 other = above; other < end; other++)
            if (codes[other] == codes[i])
                join_runs(strip->runs, i, other);
    }
}

/* Its patches have only the size of their own rows, and are not yet known to be shared. */
static NadirPatchStrip label_strip(const NadirPatches *patches, int index)
{
    NadirPatchStrip strip = {.index = index,
                             .top = MAX(index * STRIP_ROWS - 1, 0),
                             .width = patches->width,
                             .first_own_row = index > 0,
                             .joins_corners = patches->joins_corners};
    strip.height = MIN((index + 1) * STRIP_ROWS, patches->height) - strip.top;
    const size_t max_runs = count_stored_runs(patches, strip.top, strip.height);
    g_autofree guint8 *codes = g_malloc0(max_runs);
    strip.runs = g_new0(NadirPatchRun, max_runs);
    strip.rows = g_new0(guint32, strip.height + 1);
    for (int y = 0; y < strip.height; y++) {
        strip.rows[y + 1] =
            decode_row(patches->rows[strip.top + y], strip.runs, codes, strip.rows[y]);
        if (y > 0)
            join_to_row_above(&strip, codes, y);
    }

    strip.count = number_patches(strip.runs, strip.rows[strip.height]);
    strip.patches = g_new0(NadirPatch, strip.count);
    for (int y = 0; y < strip.height; y++) {
        for (guint32 i = strip.rows[y]; i < strip.rows[y + 1]; i++) {
            NadirPatch *patch = &strip.patches[strip.runs[i].patch];
            patch->code = codes[i];
            patch->shared = NADIR_NOT_SHARED;
            if (y >= strip.first_own_row)
                patch->size += nadir_patch_run_end(&strip, i, y) - strip.runs[i].x;
        }
    }
    return strip;
}

static void clear_strip(NadirPatchStrip *strip)
{
    g_free(strip->runs);
    g_free(strip->rows);
    g_free(strip->patches);
}

/* A strip's runs on one of its seams. */
typedef struct {
    const NadirPatchRun *runs;
    guint32 first; /* among the runs of all seams */
    guint32 count;
} Seam;

/* `side` is 0 for the upper one and 1 for the lower. At the map's edge it has no runs. */
static Seam find_seam(const NadirPatches *patches, const NadirPatchStrip *strip, int side)
{
    const int seam = strip->index - 1 + side;
    if (seam < 0 || seam == patches->strip_count - 1)
        return (Seam){0};
    const int y = side == 0 ? 0 : strip->height - 1;
    return (Seam){.runs = strip->runs + strip->rows[y],
                  .first = patches->seam_starts[seam],
                  .count = strip->rows[y + 1] - strip->rows[y]};
}

/* A union-find over the runs of all seams. Its result does not depend on the order of the strips.
 */
typedef struct {
    const NadirPatches *patches;
    GMutex lock;
    NadirPatchRun *runs;
    guint8 *codes;
    gint64 *sizes; /* that the strips have credited to each run */
} Seams;

static void decode_seams(NadirPatches *patches, Seams *seams)
{
    size_t max_runs = 1;
    for (int i = 1; i < patches->strip_count; i++)
        max_runs += count_stored_runs(patches, i * STRIP_ROWS - 1, 1);
    seams->runs = g_new0(NadirPatchRun, max_runs);
    seams->codes = g_malloc0(max_runs);
    seams->sizes = g_new0(gint64, max_runs);
    patches->seam_starts = g_new0(guint32, patches->strip_count);
    for (int i = 1; i < patches->strip_count; i++)
        patches->seam_starts[i] = decode_row(patches->rows[i * STRIP_ROWS - 1], seams->runs,
                                             seams->codes, patches->seam_starts[i - 1]);
}

static void join_through_strip(int index, gpointer data)
{
    Seams *seams = data;
    NadirPatchStrip strip = label_strip(seams->patches, index);
    g_mutex_lock(&seams->lock);
    for (int side = 0; side < 2; side++) {
        const Seam seam = find_seam(seams->patches, &strip, side);
        for (guint32 i = 0; i < seam.count; i++) {
            /* Here `shared` holds the patch's first run on a seam. */
            NadirPatch *patch = &strip.patches[seam.runs[i].patch];
            if (patch->shared == NADIR_NOT_SHARED) {
                patch->shared = seam.first + i;
                seams->sizes[patch->shared] += patch->size;
            }
            join_runs(seams->runs, seam.first + i, patch->shared);
        }
    }
    g_mutex_unlock(&seams->lock);
    clear_strip(&strip);
}

static void list_shared_patches(NadirPatches *patches, const Seams *seams)
{
    const guint32 run_count = patches->seam_starts[patches->strip_count - 1];
    patches->shared_count = number_patches(seams->runs, run_count);
    patches->shared = g_new0(NadirPatch, patches->shared_count + 1);
    patches->seam_patches = g_new(guint32, run_count + 1);
    for (guint32 i = 0; i < run_count; i++) {
        const guint32 index = seams->runs[i].patch;
        patches->seam_patches[i] = index;
        patches->shared[index].size += seams->sizes[i];
        patches->shared[index].shared = index;
        patches->shared[index].code = seams->codes[i];
    }
}

static gboolean find_shared_patches(NadirPatches *patches, NadirRun *run, GError **error)
{
    Seams seams = {.patches = patches};
    g_mutex_init(&seams.lock);
    decode_seams(patches, &seams);
    gboolean done = nadir_run_each(run, patches->strip_count, join_through_strip, &seams, error);
    if (done)
        list_shared_patches(patches, &seams);
    g_mutex_clear(&seams.lock);
    g_free(seams.runs);
    g_free(seams.codes);
    g_free(seams.sizes);
    return done;
}

gboolean nadir_patches_find(NadirPatches *patches, NadirRun *run, NadirSignal codes, GError **error)
{
    patches->width = codes.node->width;
    patches->height = codes.node->height;
    patches->strip_count = nadir_divide_up(patches->height, STRIP_ROWS);
    patches->rows = g_new0(GBytes *, patches->height);
    Encoder encoder = {.patches = patches, .run = run};
    if (!nadir_scan_codes(run, codes, encode_rows, &encoder, error)) {
        g_clear_error(&encoder.error);
        return FALSE;
    }
    if (encoder.error != NULL) {
        g_propagate_error(error, encoder.error);
        return FALSE;
    }
    return find_shared_patches(patches, run, error);
}

void nadir_patches_clear(NadirPatches *patches)
{
    for (int y = 0; patches->rows != NULL && y < patches->height; y++)
        g_clear_pointer(&patches->rows[y], g_bytes_unref);
    g_clear_pointer(&patches->rows, g_free);
    g_clear_pointer(&patches->shared, g_free);
    g_clear_pointer(&patches->seam_starts, g_free);
    g_clear_pointer(&patches->seam_patches, g_free);
}

typedef struct {
    const NadirPatches *patches;
    NadirPatchStripFunc visit;
    gpointer data;
} Visitor;

static void visit_strip(int index, gpointer data)
{
    const Visitor *visitor = data;
    const NadirPatches *patches = visitor->patches;
    NadirPatchStrip strip = label_strip(patches, index);
    for (int side = 0; side < 2; side++) {
        const Seam seam = find_seam(patches, &strip, side);
        for (guint32 i = 0; i < seam.count; i++)
            strip.patches[seam.runs[i].patch] =
                patches->shared[patches->seam_patches[seam.first + i]];
    }
    visitor->visit(&strip, visitor->data);
    clear_strip(&strip);
}

gboolean nadir_patches_visit(const NadirPatches *patches, NadirRun *run, NadirPatchStripFunc visit,
                             gpointer data, GError **error)
{
    Visitor visitor = {.patches = patches, .visit = visit, .data = data};
    return nadir_run_each(run, patches->strip_count, visit_strip, &visitor, error);
}
