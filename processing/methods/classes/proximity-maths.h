/* The exact Euclidean distance transform: the nearest target pixel to every pixel, on the ground.
 *
 * A bitmap gives the nearest target within any row. That holds on the globe too, where a row is a
 * parallel. Down a column, the row of the nearest target never goes back up, so its search bisects.
 * The analysis does that for every NADIR_DISTANCE_BAND-th row, and kernels for those between. */
#pragma once

#include "base/arctangent.h"
#include "engine/plane.h"

enum {
    NADIR_DISTANCE_BAND = 128,
    NADIR_WORD_PIXELS = 64,
};

typedef struct {
    uint64_t bits;       /* set for targets, from the lowest on */
    float before, after; /* the columns of the row's nearest targets outside it, or infinite */
} NadirTargetWord;

typedef struct {
    float across; /* the width of its pixels, in metres */
    float extra;  /* its metres from the first row, beyond those of the mean height of a pixel */
} NadirRowPlace;

/* The head of the analysis's result. The arrays of NadirTargets follow, at the given offsets. */
typedef struct {
    int width, height;
    int first_row, last_row; /* with a target; the last is negative if there is none */
    int code_count, code_bits;
    int is_uniform;     /* all pixels have one size, on a plane */
    float across, down; /* the mean size of a pixel, in metres */

    /* Where columns follow meridians: half the radians between two, the inverse of the earth's
     * diameter, and the columns in a full turn. Else 0, 0 and infinity. */
    float half_angle, inverse_diameter, turn;
    size_t codes_at, rows_at, words_at, bounds_at, code_planes_at, size;
} NadirTargetsHead;

/* Words and planes go down each column of words in turn, as the search does. */
typedef struct {
    NadirTargetsHead head;
    const uint8_t *codes; /* of the classes that occur */
    const NadirRowPlace *rows;
    const NadirTargetWord *words;
    const int *bounds;           /* for each column, the nearest row at each edge of a band */
    const uint64_t *code_planes; /* one for each bit of a target's index in `codes` */
} NadirTargets;

typedef struct {
    float reach; /* of a buffer: the square of its chord, in metres */
    float far;   /* the same for a pixel that is too far for any of its band to be reached */
    int fills_nodata;
} NadirDistanceSettings;

/* `copy` holds the result whose head is `head`, in any memory. */
NADIR_INLINE NadirTargets nadir_targets_view(const NadirTargetsHead *head, const char *copy)
{
    NadirTargets targets = {*head,
                            (const uint8_t *)(copy + head->codes_at),
                            (const NadirRowPlace *)(copy + head->rows_at),
                            (const NadirTargetWord *)(copy + head->words_at),
                            (const int *)(copy + head->bounds_at),
                            (const uint64_t *)(copy + head->code_planes_at)};
    return targets;
}

NADIR_INLINE size_t nadir_word_index(const NadirTargetsHead *head, int x, int y)
{
    return (size_t)((unsigned)x / NADIR_WORD_PIXELS) * head->height + y;
}

NADIR_INLINE size_t nadir_count_words(const NadirTargetsHead *head)
{
    return (size_t)nadir_divide_up(head->width, NADIR_WORD_PIXELS) * head->height;
}

NADIR_INLINE int nadir_count_distance_bands(const NadirTargetsHead *head)
{
    return nadir_divide_up(head->height, NADIR_DISTANCE_BAND);
}

/* Neither takes 0. */
NADIR_INLINE int nadir_leading_zeros(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return __clzll((long long)bits);
#else
    return __builtin_clzll(bits);
#endif
}

NADIR_INLINE int nadir_trailing_zeros(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return __ffsll((long long)bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

/* The columns from `x` to the nearest target of a row: negative to the left, infinite if none. */
NADIR_INLINE float nadir_offset_in_row(const NadirTargets *targets, int x, int row)
{
    const NadirTargetWord word = targets->words[nadir_word_index(&targets->head, x, row)];
    const int bit = (int)((unsigned)x % NADIR_WORD_PIXELS);
    const uint64_t to_left = word.bits << (NADIR_WORD_PIXELS - 1 - bit);
    const uint64_t to_right = word.bits >> bit;
    const float left = to_left != 0 ? (float)nadir_leading_zeros(to_left) : (float)x - word.before;
    const float right =
        to_right != 0 ? (float)nadir_trailing_zeros(to_right) : word.after - (float)x;
    return right < left ? right : -left;
}

/* sin(angle) / angle up to a right angle, from its Taylor series. The angle is half that of the
 * arc. */
NADIR_INLINE float nadir_chord_over_arc(float angle)
{
    const float square = angle * angle;
    float sum = 1 - square * (1.0F / 110);
    sum = 1 - square * (1.0F / 72) * sum;
    sum = 1 - square * (1.0F / 42) * sum;
    sum = 1 - square * (1.0F / 20) * sum;
    return 1 - square * (1.0F / 6) * sum;
}

/* The square of a chord is the sum of these two, by the law of haversines. On a plane that is the
 * theorem of Pythagoras. `is_uniform` is apart so that a loop can pass a constant. */
NADIR_INLINE float nadir_square_down(bool is_uniform, const NadirTargets *targets, int y, int row)
{
    float metres = (float)(y - row) * targets->head.down;
    if (!is_uniform) {
        metres += targets->rows[y].extra - targets->rows[row].extra;
        metres *= nadir_chord_over_arc(metres * targets->head.inverse_diameter);
    }
    return metres * metres;
}

NADIR_INLINE float nadir_square_across(bool is_uniform, const NadirTargets *targets, int x, int y,
                                       int row)
{
    float columns = nadir_offset_in_row(targets, x, row);
    if (is_uniform)
        return (columns * targets->head.across) * (columns * targets->head.across);
    columns *= nadir_chord_over_arc(columns * targets->head.half_angle);
    return (columns * targets->rows[y].across) * (columns * targets->rows[row].across);
}

typedef struct {
    int row;
    float square; /* of the chord to it */
} NadirNearest;

/* Goes from `first` towards `end`, away from the pixel, while a row could still be nearer. */
NADIR_INLINE void nadir_search_rows(bool is_uniform, const NadirTargets *targets, int x, int y,
                                    int first, int end, int step, NadirNearest *nearest)
{
    for (int row = first; row != end; row += step) {
        const float down = nadir_square_down(is_uniform, targets, y, row);
        if (down >= nearest->square)
            return;
        const float square = down + nadir_square_across(is_uniform, targets, x, y, row);
        if (square < nearest->square) {
            nearest->row = row;
            nearest->square = square;
        }
    }
}

/* Among the rows from one to the other. A pixel below the raster counts as one of its last row. */
NADIR_INLINE NadirNearest nadir_find_nearest(bool is_uniform, const NadirTargets *targets, int x,
                                             int y, int one_row, int other_row)
{
    y = nadir_min(y, targets->head.height - 1);
    const int top = nadir_min(one_row, other_row);
    const int bottom = nadir_max(one_row, other_row);
    const int start = nadir_min(nadir_max(y, top), bottom);
    NadirNearest nearest = {start, INFINITY};
    nadir_search_rows(is_uniform, targets, x, y, start, top - 1, -1, &nearest);
    nadir_search_rows(is_uniform, targets, x, y, start + 1, bottom + 1, 1, &nearest);
    return nearest;
}

/* Item i is for the pixel (x, y + i × step). Fills those between the first and item `last`. */
NADIR_INLINE void nadir_bisect_column(bool is_uniform, const NadirTargets *targets, int x, int y,
                                      int step, int last, NadirNearest *nearest)
{
    int span = 1;
    while (2 * span < last)
        span *= 2;
    for (; span > 0; span /= 2)
        for (int i = span; i < last; i += 2 * span)
            nearest[i] =
                nadir_find_nearest(is_uniform, targets, x, y + i * step, nearest[i - span].row,
                                   nearest[nadir_min(i + span, last)].row);
}

NADIR_INLINE float nadir_metres_of_chord(bool is_uniform, const NadirTargets *targets, float square)
{
    const float chord = sqrtf(square);
    const float inverse_diameter = targets->head.inverse_diameter;
    if (is_uniform || inverse_diameter == 0)
        return chord;
    const float sine = nadir_clamp(chord * inverse_diameter, 0, 1);
    return nadir_arctangent(sine, sqrtf(1 - sine * sine)) / inverse_diameter;
}

/* The class of the target of a row that is nearest to column `x`. */
NADIR_INLINE uint8_t nadir_nearest_code(const NadirTargets *targets, int x, int row)
{
    const NadirTargetsHead *head = &targets->head;
    if (head->code_bits == 0)
        return targets->codes[0];
    float place = (float)x + nadir_offset_in_row(targets, x, row);
    if (place < 0)
        place += head->turn;
    else if (place >= (float)head->width)
        place -= head->turn;
    const int column = (int)(place + 0.5F);
    const uint64_t *word = targets->code_planes + nadir_word_index(head, column, row);
    int index = 0;
    for (int bit = 0; bit < head->code_bits; bit++)
        index |= (int)(word[bit * nadir_count_words(head)] >> column % NADIR_WORD_PIXELS & 1)
                 << bit;
    return targets->codes[index];
}

/* Finds the nearest targets for a band of a column. False if none lies within `far`. */
NADIR_INLINE bool nadir_search_band(bool is_uniform, const NadirTargets *targets, float far, int x,
                                    int band, NadirNearest *nearest)
{
    if (targets->head.last_row < 0)
        return false;
    const int top = band * NADIR_DISTANCE_BAND;
    const int *bounds =
        targets->bounds + (size_t)x * (nadir_count_distance_bands(&targets->head) + 1) + band;
    nearest[0] = nadir_find_nearest(is_uniform, targets, x, top, bounds[0], bounds[0]);
    if (nearest[0].square > far)
        return false;
    nearest[NADIR_DISTANCE_BAND].row = bounds[1];
    nadir_bisect_column(is_uniform, targets, x, top, 1, NADIR_DISTANCE_BAND, nearest);
    return true;
}

/* What a kernel works on. */
typedef struct {
    NadirTargets targets;
    NadirDistanceSettings settings;
    NadirPlane map, output;
    NadirRect area;
} NadirDistanceJob;

/* Writes the part of a band of a column that lies in the area: classes, or else metres. */
NADIR_INLINE void nadir_distance_column(bool is_buffer, bool is_uniform,
                                        const NadirDistanceJob *job, int x, int band)
{
    NadirNearest nearest[NADIR_DISTANCE_BAND + 1];
    const bool is_near =
        nadir_search_band(is_uniform, &job->targets, job->settings.far, x, band, nearest);
    const int top = band * NADIR_DISTANCE_BAND;
    const int first = nadir_max(top, job->area.y);
    const int end = nadir_min(top + NADIR_DISTANCE_BAND, nadir_rect_bottom(job->area));
    const bool keeps_fill = job->map.encoding.has_fill && !job->settings.fills_nodata;
    const uint8_t *code = (const uint8_t *)nadir_plane_at(&job->map, x, first);
    char *output = (char *)nadir_plane_at(&job->output, x, first);
    for (int i = first - top; i < end - top; i++) {
        const bool is_measured = is_near && !(keeps_fill && *code == job->map.encoding.fill);
        if (!is_buffer)
            *(float *)output =
                is_measured ? nadir_metres_of_chord(is_uniform, &job->targets, nearest[i].square)
                            : NAN;
        else if (is_measured && nearest[i].square <= job->settings.reach)
            *(uint8_t *)output = nadir_nearest_code(&job->targets, x, nearest[i].row);
        else
            *(uint8_t *)output = *code;
        code += job->map.pitch;
        output += job->output.pitch;
    }
}
