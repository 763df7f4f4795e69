#include "methods/classes/target-bitmap.h"

#include "engine/gather.h"
#include "methods/classes/proximity-maths.h"

/* The result while it is being made. It grows by a plane whenever codes need another bit. */
typedef struct {
    const NadirTargetSettings *settings;
    NadirTargetsHead head;
    char *bytes;
    int indices[256]; /* of each code among those that have occurred, or -1 */
} Draft;

static size_t reserve(NadirTargetsHead *head, size_t size)
{
    const size_t alignment = sizeof(NadirTargetWord);
    const size_t offset = (head->size + alignment - 1) / alignment * alignment;
    head->size = offset + size;
    return offset;
}

static NadirTargetsHead lay_out(int width, int height)
{
    NadirTargetsHead head = {
        .width = width, .height = height, .first_row = height, .last_row = -1, .size = sizeof head};
    head.codes_at = reserve(&head, 256);
    head.rows_at = reserve(&head, sizeof(NadirRowPlace) * height);
    head.words_at = reserve(&head, sizeof(NadirTargetWord) * nadir_count_words(&head));
    head.bounds_at = reserve(&head, sizeof(int) * width * (nadir_count_distance_bands(&head) + 1));
    head.code_planes_at = reserve(&head, 0);
    return head;
}

static void place_rows(Draft *draft)
{
    const NadirRowSides *sides = &draft->settings->rows;
    NadirTargetsHead *head = &draft->head;
    double total_down = 0;
    for (int y = 0; y < head->height; y++)
        total_down += nadir_sides_of_row(sides, y).down;
    head->across = sides->knots[0].across;
    head->down = (float)(total_down / head->height);

    NadirRowPlace *rows = (NadirRowPlace *)(draft->bytes + head->rows_at);
    double extra = 0;
    head->is_uniform = draft->settings->turn == 0;
    for (int y = 0; y < head->height; y++) {
        const NadirPixelSides own = nadir_sides_of_row(sides, y);
        const double half_extra = ((double)own.down - head->down) / 2;
        rows[y] = (NadirRowPlace){.across = own.across, .extra = (float)(extra + half_extra)};
        extra += 2 * half_extra;
        if (own.across != head->across || own.down != head->down)
            head->is_uniform = FALSE;
    }

    head->turn = INFINITY;
    if (draft->settings->turn > 0) {
        head->turn = fmaxf(draft->settings->turn, (float)head->width);
        head->half_angle = NADIR_PI / draft->settings->turn;
        head->inverse_diameter = (float)(1 / NADIR_EARTH_DIAMETER_METRES);
    }
}

static int index_code(Draft *draft, guint8 code)
{
    NadirTargetsHead *head = &draft->head;
    if (draft->indices[code] >= 0)
        return draft->indices[code];
    if (head->code_count == 1 << head->code_bits) {
        const size_t plane_size = sizeof(guint64) * nadir_count_words(head);
        draft->bytes = g_realloc(draft->bytes, head->size + plane_size);
        memset(draft->bytes + head->size, 0, plane_size);
        head->size += plane_size;
        head->code_bits++;
    }
    draft->bytes[head->codes_at + head->code_count] = (char)code;
    draft->indices[code] = head->code_count++;
    return draft->indices[code];
}

/* `bits` tell which of the `codes` of one word are targets. */
static void keep_codes(Draft *draft, size_t word, guint64 bits, const guint8 *codes)
{
    for (; bits != 0; bits &= bits - 1) {
        const int pixel = nadir_trailing_zeros(bits);
        const int index = index_code(draft, codes[pixel]);
        guint64 *planes = (guint64 *)(draft->bytes + draft->head.code_planes_at);
        for (int bit = 0; index >> bit != 0; bit++)
            planes[bit * nadir_count_words(&draft->head) + word] |= (guint64)(index >> bit & 1)
                                                                    << pixel;
    }
}

static NadirTargetWord *word_at(const Draft *draft, int x, int y)
{
    return (NadirTargetWord *)(draft->bytes + draft->head.words_at) +
           nadir_word_index(&draft->head, x, y);
}

/* Tells each word of a row the nearest targets beside it, which may lie around the globe. */
static void link_words(const Draft *draft, int y, float first, float last)
{
    const int last_start = (draft->head.width - 1) / NADIR_WORD_PIXELS * NADIR_WORD_PIXELS;
    float before = last - draft->head.turn;
    for (int x = 0; x <= last_start; x += NADIR_WORD_PIXELS) {
        NadirTargetWord *word = word_at(draft, x, y);
        word->before = before;
        if (word->bits != 0)
            before = (float)(x + NADIR_WORD_PIXELS - 1 - nadir_leading_zeros(word->bits));
    }
    float after = first + draft->head.turn;
    for (int x = last_start; x >= 0; x -= NADIR_WORD_PIXELS) {
        NadirTargetWord *word = word_at(draft, x, y);
        word->after = after;
        if (word->bits != 0)
            after = (float)(x + nadir_trailing_zeros(word->bits));
    }
}

static void add_row(Draft *draft, const guint8 *codes, int y)
{
    NadirTargetsHead *head = &draft->head;
    const guint8 *is_target = draft->settings->is_target;
    float first = INFINITY;
    float last = -INFINITY;
    for (int x = 0; x < head->width; x += NADIR_WORD_PIXELS) {
        guint64 bits = 0;
        for (int i = MIN(NADIR_WORD_PIXELS, head->width - x) - 1; i >= 0; i--)
            bits = 2 * bits + is_target[codes[x + i]];
        if (bits == 0)
            continue;
        word_at(draft, x, y)->bits = bits;
        first = fminf(first, (float)(x + nadir_trailing_zeros(bits)));
        last = (float)(x + NADIR_WORD_PIXELS - 1 - nadir_leading_zeros(bits));
        head->first_row = MIN(head->first_row, y);
        head->last_row = y;
        if (draft->settings->keeps_codes)
            keep_codes(draft, nadir_word_index(head, x, y), bits, codes + x);
    }
    link_words(draft, y, first, last);
}

static void add_strip(NadirRect strip, const guint8 *codes, gpointer data)
{
    for (int y = 0; y < strip.height; y++)
        add_row(data, codes + (size_t)y * strip.width, strip.y + y);
}

NADIR_INLINE void bound_column(bool is_uniform, const NadirTargets *targets, int x,
                               NadirNearest *nearest)
{
    const NadirTargetsHead *head = &targets->head;
    const int last = nadir_count_distance_bands(head);
    nearest[0] = nadir_find_nearest(is_uniform, targets, x, 0, head->first_row, head->last_row);
    nearest[last] =
        nadir_find_nearest(is_uniform, targets, x, head->height, nearest[0].row, head->last_row);
    nadir_bisect_column(is_uniform, targets, x, 0, NADIR_DISTANCE_BAND, last, nearest);
}

/* Takes the columns of one column of words. */
static void find_bounds(int index, gpointer data)
{
    const Draft *draft = data;
    const NadirTargets targets = nadir_targets_view(&draft->head, draft->bytes);
    const int count = nadir_count_distance_bands(&targets.head) + 1;
    const int end = MIN((index + 1) * NADIR_WORD_PIXELS, targets.head.width);
    g_autofree NadirNearest *nearest = g_new0(NadirNearest, count);
    for (int x = index * NADIR_WORD_PIXELS; x < end; x++) {
        if (targets.head.is_uniform)
            bound_column(true, &targets, x, nearest);
        else
            bound_column(false, &targets, x, nearest);
        int *bounds = (int *)(draft->bytes + targets.head.bounds_at) + (size_t)x * count;
        for (int i = 0; i < count; i++)
            bounds[i] = nearest[i].row;
    }
}

static gboolean fill_draft(Draft *draft, NadirSignal codes, NadirRun *run, GError **error)
{
    place_rows(draft);
    if (!nadir_scan_codes(run, codes, add_strip, draft, error))
        return FALSE;
    return draft->head.last_row < 0 ||
           nadir_run_each(run, nadir_divide_up(draft->head.width, NADIR_WORD_PIXELS), find_bounds,
                          draft, error);
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    Draft draft = {.settings = node->settings, .head = lay_out(node->width, node->height)};
    draft.bytes = g_malloc0(draft.head.size);
    for (guint code = 0; code < G_N_ELEMENTS(draft.indices); code++)
        draft.indices[code] = -1;
    if (!fill_draft(&draft, *node->inputs, run, error)) {
        g_free(draft.bytes);
        return NULL;
    }
    memcpy(draft.bytes, &draft.head, sizeof draft.head);
    return g_bytes_new_take(draft.bytes, draft.head.size);
}

const NadirOperation nadir_find_targets = {.name = "find-targets", .analyse = analyse};
