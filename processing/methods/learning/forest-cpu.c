/* The CPU kernel of the forest. It is bit-sliced: a group of pixels goes down the trees together,
 * as a bit for each pixel, and their votes are counted in planes of binary digits. Pixels are first
 * sorted into groups of similar spectra, each of which reaches only a small part of a tree. */
#include "methods/learning/model-maths.h"
#include "raster/operations/row.h"

enum {
    BLOCK_SIDE = 256, /* so that a pixel's index in its block has 16 bits */
    GROUP_SIZE = NADIR_LANES < 16 ? 512 : 1024,
    ALL_LANES = (1 << NADIR_LANES) - 1,
    GROUP_VECTORS = GROUP_SIZE / 32 / NADIR_LANES,
    BIN_COUNT = 256,
    COUNT_DIGITS = 10,
    BYTE_DIGITS = 8,
    TREES_AT_ONCE = 8,
    MAX_VISITS = 2 * TREES_AT_ONCE * GROUP_SIZE, /* at one depth, since each parent has a pixel */
    SORT_BRANCHES = 4,
    SPREAD_SAMPLES = 128,
    MIN_SORTED_SPLITS = 1000, /* a smaller forest is walked sooner than its pixels are sorted */
};

/* A set of the pixels of a group. */
typedef union {
    NadirMask vectors[GROUP_VECTORS];
    uint8_t bytes[GROUP_SIZE / 8];
    uint32_t words[GROUP_SIZE / 32];
} Bits;

#define EACH_VECTOR NADIR_UNROLL for (int v = 0; v < GROUP_VECTORS; v++)

/* A number for each pixel of a group, with the lowest digit first. */
typedef struct {
    Bits digits[COUNT_DIGITS];
} Counts;

/* The children of the splits that were reached at one depth of some trees, in pairs. */
typedef struct {
    Bits pixels[MAX_VISITS];
    _Alignas(64) int32_t children[MAX_VISITS];
    _Alignas(64) int32_t empty_lanes[MAX_VISITS]; /* of the pixels */
    int first_choices[MAX_VISITS / 2];            /* of each pair's tree, in `choices` */
} Frontier;

typedef struct {
    const NadirClassifier *model;
    int digit_count; /* of the number of trees */
    uint8_t *bins;   /* of the block, band after band */
    ptrdiff_t band_pitch;
    Bits *cuts;    /* for each band and bin, the pixels up to that bin */
    Bits *choices; /* for each of the trees at once and each class, the pixels that get its vote */
    Counts *votes; /* for each class */
    Frontier *frontiers; /* two */
} Workspace;

/* The class with the most votes, or the first of several, and the two highest counts. */
typedef struct {
    Counts best, second;
    Bits winner[BYTE_DIGITS];
} Standings;

NADIR_INLINE int find_empty_lanes(const Bits *bits)
{
    NadirMask any = {0};
    EACH_VECTOR any |= bits->vectors[v];
    return (int)nadir_mask_bits(any == 0);
}

NADIR_INLINE bool has_pixels(const Bits *bits)
{
    return find_empty_lanes(bits) != ALL_LANES;
}

static int count_digits(int number)
{
    return 32 - __builtin_clz((unsigned)number | 1);
}

static void bin_row(const NadirBinning *binning, const float *values, int count,
                    uint8_t *restrict bins, uint8_t *restrict is_missing)
{
    const float low = binning->low;
    const float scale = binning->scale;
    int levels[BLOCK_SIDE] = {0};
    for (int i = 0; i < count; i++)
        levels[i] = nadir_level_of(low, scale, values[i]);
    for (int i = 0; i < count; i++)
        is_missing[i] |= nadir_is_missing(values[i]);
    for (int i = 0; i < count; i++)
        bins[i] = binning->bins[levels[i]];
}

/* Lists the pixels that have data, and gives their number. */
static int bin_block(const NadirTask *task, const Workspace *space, NadirRect block,
                     uint16_t *pixels)
{
    int count = 0;
    for (ptrdiff_t row = 0; row < block.height; row++) {
        uint8_t is_missing[BLOCK_SIDE] = {0};
        for (int band = 0; band < task->input_count; band++) {
            float buffer[BLOCK_SIDE];
            const float *values = nadir_row_values(&task->inputs[band], block.x, block.y + (int)row,
                                                   block.width, buffer);
            bin_row(nadir_model_binnings(space->model) + band, values, block.width,
                    space->bins + band * space->band_pitch + row * BLOCK_SIDE, is_missing);
        }
        for (int column = 0; column < block.width; column++) {
            pixels[count] = (uint16_t)(row * BLOCK_SIDE + column);
            count += !is_missing[column];
        }
    }
    return count;
}

/* The bins of the band that varies most among some of the pixels. */
static const uint8_t *find_widest_band(const Workspace *space, const uint16_t *pixels, int count)
{
    const uint8_t *widest = space->bins;
    int widest_spread = 0;
    for (int band = 0; band < space->model->band_count; band++) {
        const uint8_t *bins = space->bins + band * space->band_pitch;
        int sum = 0;
        int squares = 0;
        for (int i = 0; i < SPREAD_SAMPLES; i++) {
            const int bin = bins[pixels[i * (count - 1) / SPREAD_SAMPLES]];
            sum += bin;
            squares += bin * bin;
        }
        const int spread = SPREAD_SAMPLES * squares - sum * sum;
        if (spread > widest_spread) {
            widest_spread = spread;
            widest = bins;
        }
    }
    return widest;
}

/* Puts the pixels in the order of a k-d tree whose leaves are the groups, by counting sorts. */
// NOLINTNEXTLINE(misc-no-recursion): each level has a quarter of the pixels
static void sort_pixels(const Workspace *space, uint16_t *pixels, uint16_t *spare, int count)
{
    if (count <= GROUP_SIZE)
        return;
    const uint8_t *bins = find_widest_band(space, pixels, count);
    int places[BIN_COUNT + 1] = {0};
    for (int i = 0; i < count; i++)
        places[bins[pixels[i]] + 1]++;
    for (int bin = 1; bin < BIN_COUNT; bin++)
        places[bin] += places[bin - 1];
    for (int i = 0; i < count; i++)
        spare[places[bins[pixels[i]]]++] = pixels[i];
    memcpy(pixels, spare, count * sizeof *pixels);

    const int branch_size = nadir_divide_up(count, SORT_BRANCHES * GROUP_SIZE) * GROUP_SIZE;
    for (int first = 0; first < count; first += branch_size)
        sort_pixels(space, pixels + first, spare, nadir_min(branch_size, count - first));
}

/* The binary digits of the pixels' bins. */
static void slice_bins(const uint8_t *bins, const uint16_t *pixels, int count,
                       Bits digits[restrict BYTE_DIGITS])
{
    memset(digits, 0, BYTE_DIGITS * sizeof *digits);
    for (int first = 0; first < count; first += 8) {
        uint64_t matrix = 0;
        NADIR_UNROLL
        for (int i = 0; i < 8; i++)
            matrix |= (uint64_t)bins[pixels[nadir_min(first + i, count - 1)]] << 8 * i;
        /* The product gathers the lowest bit of each byte in its highest byte. */
        NADIR_UNROLL
        for (int digit = 0; digit < BYTE_DIGITS; digit++)
            digits[digit].bytes[first / 8] =
                (uint8_t)((matrix >> digit & 0x0101010101010101) * 0x0102040810204080 >> 56);
    }
}

/* For each value of four digits, the pixels that have at most that. */
static void cut_nibble(const Bits digits[4], Bits below[restrict 16])
{
    memset(below, 0xff, sizeof *below);
    for (int digit = 0; digit < 4; digit++) {
        for (int value = 0; value < 1 << digit; value++) {
            EACH_VECTOR
            {
                const NadirMask is_clear = ~digits[digit].vectors[v];
                below[value + (1 << digit)].vectors[v] = below[value].vectors[v] | is_clear;
                below[value].vectors[v] &= is_clear;
            }
        }
    }
}

/* For each cut, the pixels up to it. */
static void cut_band(const uint8_t *bins, const uint16_t *pixels, int count, int cut_count,
                     Bits *restrict below)
{
    Bits digits[BYTE_DIGITS], low[16], high[17];
    slice_bins(bins, pixels, count, digits);
    cut_nibble(digits, low);
    high[0] = (Bits){0};
    cut_nibble(digits + 4, high + 1);
    for (int cut = 0; cut < cut_count; cut++)
        EACH_VECTOR below[cut].vectors[v] =
            high[cut / 16].vectors[v] | (high[cut / 16 + 1].vectors[v] & low[cut % 16].vectors[v]);
}

/* Sends the pixels at a split to its children, which become a pair of `to`. */
NADIR_INLINE void split_pixels(const NadirSplit *splits, const Bits *cuts, int index,
                               const Bits *pixels, Frontier *restrict to, ptrdiff_t pair)
{
    const NadirSplit *split = &splits[index];
    const Bits *below = cuts + (ptrdiff_t)split->band * BIN_COUNT + split->bin;
    Bits left, right;
    EACH_VECTOR left.vectors[v] = pixels->vectors[v] & below->vectors[v];
    EACH_VECTOR right.vectors[v] = pixels->vectors[v] ^ left.vectors[v];
    EACH_VECTOR to->pixels[2 * pair].vectors[v] = left.vectors[v];
    EACH_VECTOR to->pixels[2 * pair + 1].vectors[v] = right.vectors[v];
    to->empty_lanes[2 * pair] = find_empty_lanes(&left);
    to->empty_lanes[2 * pair + 1] = find_empty_lanes(&right);
    to->children[2 * pair] = split->children[0];
    to->children[2 * pair + 1] = split->children[1];
}

/* Takes the pixels one level down, and gives the number of children there. What depends on the
 * trees or the pixels is noted in bits, since the CPU could not predict a branch on it. */
static int descend(const Workspace *space, const Frontier *restrict from, int count,
                   Frontier *restrict to)
{
    const NadirSplit *splits = nadir_model_splits(space->model);
    const Bits *cuts = space->cuts;
    Bits *choices = space->choices;
    ptrdiff_t pairs = 0;
    for (int first = 0; first < count; first += 64) {
        uint64_t reached = 0;
        uint64_t leaves = 0;
        NADIR_UNROLL
        for (int i = 0; i < 64; i += NADIR_LANES) {
            reached |= (uint64_t)nadir_mask_bits(
                           *(const NadirMask *)&from->empty_lanes[first + i] != ALL_LANES)
                       << i;
            leaves |= (uint64_t)nadir_mask_bits(*(const NadirMask *)&from->children[first + i] < 0)
                      << i;
        }
        reached &= UINT64_MAX >> nadir_max(first + 64 - count, 0);
        for (uint64_t rest = reached & leaves; rest != 0; rest &= rest - 1) {
            const size_t i = first + __builtin_ctzll(rest);
            Bits *chosen = choices + from->first_choices[i / 2] + ~from->children[i];
            EACH_VECTOR chosen->vectors[v] |= from->pixels[i].vectors[v];
        }
        for (uint64_t rest = reached & ~leaves; rest != 0; rest &= rest - 1, pairs++) {
            const size_t i = first + __builtin_ctzll(rest);
            split_pixels(splits, cuts, from->children[i], &from->pixels[i], to, pairs);
            to->first_choices[pairs] = from->first_choices[i / 2];
        }
    }
    return (int)(2 * pairs);
}

/* Adds one to the counts of the chosen pixels, which are then none. */
static void add_votes(Counts *restrict counts, int digit_count, Bits *restrict chosen)
{
    for (int digit = 0; digit < digit_count; digit++) {
        Bits *own = &counts->digits[digit];
        EACH_VECTOR
        {
            const NadirMask carry = own->vectors[v] & chosen->vectors[v];
            own->vectors[v] ^= chosen->vectors[v];
            chosen->vectors[v] = carry;
        }
    }
}

/* Adds the votes of some trees. */
static void ask_trees(const Workspace *space, const int32_t *roots, int tree_count,
                      const Bits *pixels)
{
    const int class_count = space->model->class_count;
    Frontier *frontiers = space->frontiers;
    /* Each root stands as a pair, of which all pixels take the first. */
    for (ptrdiff_t tree = 0; tree < tree_count; tree++) {
        frontiers->children[2 * tree] = roots[tree];
        frontiers->children[2 * tree + 1] = roots[tree];
        frontiers->pixels[2 * tree] = *pixels;
        frontiers->empty_lanes[2 * tree] = 0;
        frontiers->empty_lanes[2 * tree + 1] = ALL_LANES;
        frontiers->first_choices[tree] = (int)tree * class_count;
    }
    for (int depth = 0, count = 2 * tree_count; count > 0; depth++)
        count = descend(space, &frontiers[depth % 2], count, &frontiers[1 - depth % 2]);
    Bits *chosen = space->choices;
    for (int tree = 0; tree < tree_count; tree++)
        for (int index = 0; index < class_count; index++, chosen++)
            if (has_pixels(chosen))
                add_votes(&space->votes[index], space->digit_count, chosen);
}

static Bits find_greater(const Counts *a, const Counts *b, int digit_count)
{
    Bits greater = {0};
    for (int digit = 0; digit < digit_count; digit++) {
        EACH_VECTOR
        {
            const NadirMask own = a->digits[digit].vectors[v];
            const NadirMask differs = own ^ b->digits[digit].vectors[v];
            greater.vectors[v] = (greater.vectors[v] & ~differs) | (own & differs);
        }
    }
    return greater;
}

static void copy_where(Bits *to, const Bits *from, int digit_count, const Bits *where)
{
    for (int digit = 0; digit < digit_count; digit++)
        EACH_VECTOR to[digit].vectors[v] ^=
            (to[digit].vectors[v] ^ from[digit].vectors[v]) & where->vectors[v];
}

/* All pixels, if that digit of the number is set. */
NADIR_INLINE NadirMask spread_digit(int number, int digit)
{
    return (NadirMask){0} - (number >> digit & 1);
}

static void rank_classes(const Workspace *space, Standings *standings)
{
    const int digit_count = space->digit_count;
    memset(standings, 0, sizeof *standings);
    for (int index = 0; index < space->model->class_count; index++) {
        const Counts *own = &space->votes[index];
        const Bits beats_second = find_greater(own, &standings->second, digit_count);
        const Bits beats_best = find_greater(own, &standings->best, digit_count);
        copy_where(standings->second.digits, own->digits, digit_count, &beats_second);
        copy_where(standings->second.digits, standings->best.digits, digit_count, &beats_best);
        copy_where(standings->best.digits, own->digits, digit_count, &beats_best);
        for (int digit = 0; digit < BYTE_DIGITS; digit++) {
            Bits bit;
            EACH_VECTOR bit.vectors[v] = spread_digit(index, digit);
            copy_where(&standings->winner[digit], &bit, 1, &beats_best);
        }
    }
}

/* Takes out the pixels whose leader stays ahead even if all the remaining votes go to the second.
 */
static void drop_settled(const Workspace *space, int remaining, Bits *open)
{
    Standings standings;
    rank_classes(space, &standings);
    Bits carry = {0};
    for (int digit = 0; digit < space->digit_count; digit++) {
        Bits *sum = &standings.second.digits[digit];
        EACH_VECTOR
        {
            const NadirMask added = spread_digit(remaining, digit);
            const NadirMask half_sum = sum->vectors[v] ^ added;
            const NadirMask next_carry = (sum->vectors[v] & added) | (half_sum & carry.vectors[v]);
            sum->vectors[v] = half_sum ^ carry.vectors[v];
            carry.vectors[v] = next_carry;
        }
    }
    const Bits settled = find_greater(&standings.best, &standings.second, space->digit_count);
    EACH_VECTOR open->vectors[v] &= ~settled.vectors[v];
}

static void count_votes(const Workspace *space, const uint16_t *pixels, int count, bool stops_early)
{
    const NadirClassifier *model = space->model;
    for (ptrdiff_t band = 0; band < model->band_count; band++)
        cut_band(space->bins + band * space->band_pitch, pixels, count,
                 nadir_model_binnings(model)[band].cut_count, space->cuts + band * BIN_COUNT);
    memset(space->votes, 0, model->class_count * sizeof *space->votes);
    Bits open = {0};
    memset(open.words, 0xff, count / 32 * sizeof *open.words);
    if (count % 32 != 0)
        open.words[count / 32] = (1U << count % 32) - 1;

    for (int remaining = model->tree_count; remaining > 0 && has_pixels(&open);) {
        const int tree_count = (remaining - 1) % TREES_AT_ONCE + 1;
        ask_trees(space, nadir_model_roots(model) + model->tree_count - remaining, tree_count,
                  &open);
        remaining -= tree_count;
        if (stops_early && remaining > 0 && 2 * remaining < model->tree_count)
            drop_settled(space, remaining, &open);
    }
}

static void read_numbers(const Bits *digits, int digit_count, int numbers[restrict GROUP_SIZE])
{
    memset(numbers, 0, GROUP_SIZE * sizeof *numbers);
    for (int digit = 0; digit < digit_count; digit++)
        for (ptrdiff_t word = 0; word < GROUP_SIZE / 32; word++)
            for (uint32_t bit = 0, bits = digits[digit].words[word]; bit < 32; bit++)
                numbers[32 * word + bit] |= (int)(bits >> bit & 1) << digit;
}

NADIR_INLINE void *address_of(const NadirPlane *plane, NadirRect block, int pixel)
{
    return nadir_plane_at(plane, block.x + pixel % BLOCK_SIDE, block.y + pixel / BLOCK_SIDE);
}

static void store_probabilities(const NadirTask *task, const Workspace *space, NadirRect block,
                                const uint16_t *pixels, int count)
{
    const NadirClassifier *model = space->model;
    const int tree_count = model->tree_count;
    for (int label = 0, index = 0; label < task->output_count; label++) {
        int levels[GROUP_SIZE] = {0};
        if (index < model->class_count && model->labels[index] == label) {
            read_numbers(space->votes[index].digits, space->digit_count, levels);
            index++;
        }
        for (int i = 0; i < GROUP_SIZE; i++)
            levels[i] = nadir_level_of_votes(levels[i], tree_count);
        const NadirPlane output = task->outputs[label];
        for (int i = 0; i < count; i++)
            *(uint8_t *)address_of(&output, block, pixels[i]) = (uint8_t)levels[i];
    }
}

static void store_winners(const NadirTask *task, const Workspace *space, NadirRect block,
                          const uint16_t *pixels, int count)
{
    const NadirClassifier *model = space->model;
    const NadirPredictionSettings *settings = task->settings;
    const NadirPlane output = task->outputs[0];
    Standings standings;
    rank_classes(space, &standings);
    int numbers[GROUP_SIZE];
    if (settings->output == NADIR_PREDICT_CONFIDENCE) {
        read_numbers(standings.best.digits, space->digit_count, numbers);
        for (int i = 0; i < count; i++)
            *(float *)address_of(&output, block, pixels[i]) =
                (float)numbers[i] / (float)model->tree_count;
        return;
    }
    read_numbers(standings.winner, count_digits(model->class_count - 1), numbers);
    for (int i = 0; i < count; i++)
        *(uint8_t *)address_of(&output, block, pixels[i]) =
            settings->codes[model->labels[numbers[i]]];
}

/* Bytes of 255 are no class, and as a float they are NaN. */
static void fill_with_no_data(const NadirTask *task, NadirRect block)
{
    for (const NadirPlane *plane = task->outputs; plane < task->outputs + task->output_count;
         plane++)
        for (int y = block.y; y < nadir_rect_bottom(block); y++)
            memset(nadir_plane_at(plane, block.x, y), NADIR_NO_CLASS,
                   (size_t)block.width * nadir_sample_size(plane->encoding.type));
}

/* `pixels` has room for two lists of the block's pixels. */
static void classify_block(const NadirTask *task, const Workspace *space, NadirRect block,
                           uint16_t *pixels)
{
    const int output = ((const NadirPredictionSettings *)task->settings)->output;
    const int count = bin_block(task, space, block, pixels);
    if (count < block.width * block.height)
        fill_with_no_data(task, block);
    if (space->model->split_count >= MIN_SORTED_SPLITS)
        sort_pixels(space, pixels, pixels + space->band_pitch, count);
    for (int first = 0; first < count; first += GROUP_SIZE) {
        const int size = nadir_min(GROUP_SIZE, count - first);
        count_votes(space, pixels + first, size, output == NADIR_PREDICT_CLASSES);
        if (output == NADIR_PREDICT_PROBABILITIES)
            store_probabilities(task, space, block, pixels + first, size);
        else
            store_winners(task, space, block, pixels + first, size);
    }
}

static void forest(const NadirTask *task)
{
    const NadirClassifier *model = task->analysis;
    const ptrdiff_t band_pitch = (ptrdiff_t)BLOCK_SIDE * nadir_min(task->area.height, BLOCK_SIDE);
    const size_t choice_bytes = sizeof(Bits) * TREES_AT_ONCE * model->class_count;
    const Workspace space = {.model = model,
                             .digit_count = count_digits(model->tree_count),
                             .bins = task->scratch(task, band_pitch * model->band_count),
                             .band_pitch = band_pitch,
                             .cuts =
                                 task->scratch(task, sizeof(Bits) * BIN_COUNT * model->band_count),
                             .choices = task->scratch(task, choice_bytes),
                             .votes = task->scratch(task, sizeof(Counts) * model->class_count),
                             .frontiers = task->scratch(task, 2 * sizeof(Frontier))};
    uint16_t *pixels = task->scratch(task, 2 * band_pitch * sizeof *pixels);
    if (space.bins == NULL || space.cuts == NULL || space.choices == NULL || space.votes == NULL ||
        space.frontiers == NULL || pixels == NULL)
        return;
    memset(space.choices, 0, choice_bytes);
    for (int i = 0; i < nadir_rect_count_cells(task->area, BLOCK_SIDE, BLOCK_SIDE); i++)
        classify_block(task, &space, nadir_rect_cell(task->area, BLOCK_SIDE, BLOCK_SIDE, i),
                       pixels);
}

NADIR_KERNELS(forest, {"model-forest", forest});
