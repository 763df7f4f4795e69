/* The median of square windows. Small ones go through a sorting network, many at once. For larger
 * ones a block is sorted once, and the window slides over a set of bits, one for each rank. */
#include "methods/time/sorting.h"
#include "modules/focal/window-cpu.h"

enum {
    MAX_NETWORK_SIZE = 7,
    BLOCK = 64,
    MAX_PADDED = (BLOCK + NADIR_MAX_MEDIAN_SIZE) * (BLOCK + NADIR_MAX_MEDIAN_SIZE),
};

static void median_by_network(const NadirTask *task, NadirFocalSettings settings)
{
    const int size = settings.size;
    const NadirRect area = task->area;
    const NadirRect padded = nadir_rect_grow(area, size / 2);
    const ptrdiff_t pitch = padded.width;
    float *values =
        task->scratch(task, sizeof(float) * (pitch * padded.height + NADIR_SORTED_PIXELS));
    if (values == NULL)
        return;
    nadir_focal_copy(task->inputs, padded, values);
    memset(values + pitch * padded.height, 0, sizeof(NadirSortedRow));
    const int count = size * size;
    ptrdiff_t offsets[MAX_NETWORK_SIZE * MAX_NETWORK_SIZE];
    for (int i = 0; i < count; i++)
        offsets[i] = i / size * pitch + i % size;

    for (int row = 0; row < area.height; row++) {
        for (int x = 0; x < area.width; x += NADIR_SORTED_PIXELS) {
            const float *corner = values + row * pitch + x;
            NadirSortedRow window[MAX_NETWORK_SIZE * MAX_NETWORK_SIZE];
            for (int i = 0; i < count; i++)
                memcpy(&window[i], corner + offsets[i], sizeof *window);
            float medians[NADIR_SORTED_PIXELS];
            nadir_rows_median(window, count, medians);

            const float *centres = corner + size / 2 * (pitch + 1);
            float *restrict output = nadir_plane_at(task->outputs, area.x + x, area.y + row);
            for (int i = 0; i < nadir_min(area.width - x, NADIR_SORTED_PIXELS); i++)
                output[i] = nadir_focal_output(settings, centres[i], medians[i]);
        }
    }
}

typedef struct {
    uint32_t key, pixel;
} Item;

/* A block with its halo. */
typedef struct {
    float values[MAX_PADDED];
    uint16_t ranks[MAX_PADDED];
    Item sorted[MAX_PADDED], spare[MAX_PADDED];
    uint64_t members[MAX_PADDED / 64 + 1]; /* a bit for each rank that is in the window */
    int valid_count;                       /* the pixels with data have the ranks below it */
} Block;

typedef struct {
    int count;       /* of its pixels with data */
    int word, below; /* where the last search ended, and the members in the words before that */
} Window;

/* One pass of a radix sort, by the byte at `shift`. */
static void sort_by_byte(const Item *from, int count, int shift, Item *to)
{
    int starts[256 + 1] = {0};
    for (int i = 0; i < count; i++)
        starts[(from[i].key >> shift & 255) + 1]++;
    for (int byte = 1; byte < 256; byte++)
        starts[byte] += starts[byte - 1];
    for (int i = 0; i < count; i++)
        to[starts[from[i].key >> shift & 255]++] = from[i];
}

static void rank_pixels(Block *block, int count)
{
    block->valid_count = 0;
    for (int i = 0; i < count; i++) {
        block->sorted[i] = (Item){.key = nadir_sort_key(block->values[i]), .pixel = i};
        block->valid_count += !nadir_is_missing(block->values[i]);
    }
    for (int shift = 0; shift < 32; shift += 16) {
        sort_by_byte(block->sorted, count, shift, block->spare);
        sort_by_byte(block->spare, count, shift + 8, block->sorted);
    }
    for (int rank = 0; rank < count; rank++)
        block->ranks[block->sorted[rank].pixel] = (uint16_t)rank;
    memset(block->members, 0, sizeof block->members);
}

/* Adds a row or a column of pixels if `change` is 1, and removes it if that is -1. */
NADIR_INLINE void change_members(Block *block, Window *window, int change, int first, int stride,
                                 int size)
{
    const int valid_count = block->valid_count;
    for (int i = 0; i < size; i++) {
        const int rank = block->ranks[first + i * stride];
        block->members[rank >> 6] ^= UINT64_C(1) << (rank & 63);
        window->count += change * (rank < valid_count);
        window->below += change * (rank >> 6 < window->word);
    }
}

/* The value of the member that has `position` members before it. */
NADIR_INLINE float find_member(const Block *block, Window *window, int position)
{
    while (window->below > position) {
        window->word--;
        window->below -= __builtin_popcountll(block->members[window->word]);
    }
    while (window->below + __builtin_popcountll(block->members[window->word]) <= position) {
        window->below += __builtin_popcountll(block->members[window->word]);
        window->word++;
    }
    uint64_t bits = block->members[window->word];
    for (int skipped = window->below; skipped < position; skipped++)
        bits &= bits - 1; /* clears the lowest */
    return nadir_sort_key_value(block->sorted[window->word * 64 + __builtin_ctzll(bits)].key);
}

NADIR_INLINE float find_median(const Block *block, Window *window)
{
    if (window->count == 0)
        return NAN;
    const float upper = find_member(block, window, window->count / 2);
    if (window->count % 2 == 1)
        return upper;
    return 0.5F * (find_member(block, window, window->count / 2 - 1) + upper);
}

/* The window goes right along even rows and left along odd ones, so each move is of one pixel. */
static void slide_over_block(const NadirTask *task, NadirFocalSettings settings, NadirRect area,
                             Block *block)
{
    const int size = settings.size;
    const NadirRect padded = nadir_rect_grow(area, size / 2);
    const int pitch = padded.width;
    nadir_focal_copy(task->inputs, padded, block->values);
    rank_pixels(block, pitch * padded.height);

    Window window = {0};
    for (int row = 0; row < size - 1; row++)
        change_members(block, &window, 1, row * pitch, 1, size);
    for (int row = 0, x = 0; row < area.height; row++) {
        float *output = nadir_plane_at(task->outputs, area.x, area.y + row);
        const int top = row * pitch;
        const bool goes_right = row % 2 == 0;
        change_members(block, &window, 1, top + (size - 1) * pitch + x, 1, size);
        for (int moves = 0;; moves++) {
            const float centre = block->values[top + x + size / 2 * (pitch + 1)];
            output[x] = nadir_focal_output(settings, centre, find_median(block, &window));
            if (moves == area.width - 1)
                break;
            change_members(block, &window, -1, top + x + (goes_right ? 0 : size - 1), pitch, size);
            change_members(block, &window, 1, top + x + (goes_right ? size : -1), pitch, size);
            x += goes_right ? 1 : -1;
        }
        change_members(block, &window, -1, top + x, 1, size);
    }
}

void nadir_focal_median(const NadirTask *task)
{
    const NadirFocalSettings settings = *(const NadirFocalSettings *)task->settings;
    if (settings.size <= MAX_NETWORK_SIZE) {
        median_by_network(task, settings);
        return;
    }
    Block *block = task->scratch(task, sizeof *block);
    for (int i = 0; block != NULL && i < nadir_rect_count_cells(task->area, BLOCK, BLOCK); i++)
        slide_over_block(task, settings, nadir_rect_cell(task->area, BLOCK, BLOCK, i), block);
}
