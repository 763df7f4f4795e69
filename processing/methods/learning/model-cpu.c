/* The CPU kernels of the classifiers. The forest is bit-sliced: it takes a block of pixels down
 * each tree at once, as a bit for each pixel, and counts their votes in planes of binary digits. */
#include "methods/learning/model-maths.h"
#include "raster/operations/row.h"

enum {
    BLOCK_WIDTH = 64,
    BLOCK_ROWS = 32,
    COUNT_DIGITS = 10,
    MIN_SKIPPED = 24, /* nodes, for which it pays to look whether any pixel gets there */
};

typedef struct {
    _Alignas(64) uint64_t rows[BLOCK_ROWS];
} Bits;

#define EACH_ROW for (int row = 0; row < BLOCK_ROWS; row++)

static void bins_span(const NadirTask *task, const NadirSpan *span)
{
    const NadirBinning *binning =
        nadir_model_binnings(task->analysis) + *(const int *)task->settings;
    const float *values = span->inputs[0];
    const float low = binning->low;
    const float scale = binning->scale;
    const int count = span->count;
    int levels[NADIR_SPAN] = {0};
    for (int i = 0; i < count; i++)
        levels[i] = nadir_level_of(low, scale, values[i]);
    uint8_t *restrict bins = span->output;
    for (int i = 0; i < count; i++)
        bins[i] = binning->bins[levels[i]];
    for (int i = 0; i < count; i++)
        bins[i] |= nadir_is_missing(values[i]) ? NADIR_NO_CLASS : 0;
}

static void bins(const NadirTask *task)
{
    nadir_map_spans(task, bins_span);
}

/* For each cut the pixels up to it. Those without data leave `valid`. */
static void cut_band(const NadirPlane *plane, NadirRect block, int cut_count, Bits *restrict below,
                     Bits *restrict valid)
{
    memset(below, 0, (cut_count + 1) * sizeof *below);
    for (int row = 0; row < block.height; row++) {
        const uint8_t *own = nadir_plane_at(plane, block.x, block.y + row);
        for (int i = 0; i < block.width; i++)
            below[nadir_min(own[i], cut_count + 1)].rows[row] |= UINT64_C(1) << i;
    }
    for (int cut = 1; cut <= cut_count; cut++)
        EACH_ROW below[cut].rows[row] |= below[cut - 1].rows[row];
    EACH_ROW valid->rows[row] &= below[cut_count].rows[row];
}

static bool is_empty(const Bits *bits)
{
    uint64_t any = 0;
    EACH_ROW any |= bits->rows[row];
    return any == 0;
}

/* The top of the stack holds the pixels at a node, and under it wait those that went right. */
static void descend(const NadirTreeNode *nodes, int root, const Bits *restrict cuts,
                    Bits *restrict stack, Bits *restrict chosen)
{
    for (int at = root, end = nodes[root].end; at < end;) {
        const NadirTreeNode node = nodes[at++];
        if (node.band == NADIR_LEAF) {
            EACH_ROW chosen[node.bin].rows[row] |= stack->rows[row];
            stack--;
        } else if (node.end - at > MIN_SKIPPED && is_empty(stack)) {
            at = node.end;
            stack--;
        } else {
            const Bits *below = cuts + (ptrdiff_t)node.band * 256 + node.bin;
            EACH_ROW
            {
                uint64_t left = stack->rows[row] & below->rows[row];
                stack[1].rows[row] = left;
                stack->rows[row] ^= left;
            }
            stack++;
        }
    }
}

/* Adds one to the binary numbers of the chosen pixels, which are then none. */
static void add_votes(Bits *restrict digits, int digit_count, Bits *restrict chosen)
{
    for (int digit = 0; digit < digit_count; digit++) {
        EACH_ROW
        {
            uint64_t carry = digits[digit].rows[row] & chosen->rows[row];
            digits[digit].rows[row] ^= chosen->rows[row];
            chosen->rows[row] = carry;
        }
    }
}

/* Leaves the most votes in the first class's digits, and the binary digits of its index in
 * `winner`. */
static void find_majority(Bits *counts, int class_count, Bits winner[8])
{
    memset(winner, 0, 8 * sizeof *winner);
    for (ptrdiff_t index = 1; index < class_count; index++) {
        const Bits *own = counts + index * COUNT_DIGITS;
        Bits more = {{0}};
        for (int digit = 0; digit < COUNT_DIGITS; digit++)
            EACH_ROW more.rows[row] ^= (more.rows[row] ^ own[digit].rows[row]) &
                                       (own[digit].rows[row] ^ counts[digit].rows[row]);
        for (int digit = 0; digit < COUNT_DIGITS; digit++)
            EACH_ROW counts[digit].rows[row] ^=
                (counts[digit].rows[row] ^ own[digit].rows[row]) & more.rows[row];
        for (int digit = 0; digit < 8; digit++)
            EACH_ROW winner[digit].rows[row] = (winner[digit].rows[row] & ~more.rows[row]) |
                                               (index >> digit & 1 ? more.rows[row] : 0);
    }
}

static void store_block(const NadirTask *task, NadirRect block, const Bits *valid,
                        const Bits *digits, int digit_count)
{
    const NadirClassifier *model = task->analysis;
    const NadirPredictionSettings *prediction = task->settings;
    for (int row = 0; row < block.height; row++) {
        uint64_t numbers[BLOCK_WIDTH] = {0};
        for (int digit = 0; digit < digit_count; digit++)
            for (uint64_t i = 0, bits = digits[digit].rows[row]; i < BLOCK_WIDTH; i++)
                numbers[i] |= (bits >> i & 1) << digit;
        void *output = nadir_plane_at(task->outputs, block.x, block.y + row);
        for (int i = 0; i < block.width; i++) {
            bool has_data = (valid->rows[row] >> i & 1) != 0;
            if (prediction->gives_confidence)
                ((float *)output)[i] =
                    has_data ? (float)numbers[i] / (float)model->tree_count : NAN;
            else
                ((uint8_t *)output)[i] =
                    has_data ? prediction->codes[model->labels[numbers[i]]] : NADIR_NO_CLASS;
        }
    }
}

static int count_digits(int number)
{
    return 32 - __builtin_clz((unsigned)number | 1);
}

static void forest(const NadirTask *task)
{
    const NadirClassifier *model = task->analysis;
    const NadirTreeNode *nodes = nadir_model_nodes(model);
    const ptrdiff_t classes = model->class_count;
    const ptrdiff_t vote_size = classes * (1 + COUNT_DIGITS);
    const ptrdiff_t cut_size = (ptrdiff_t)model->band_count * 256;
    Bits *cuts =
        task->scratch(task, (cut_size + vote_size + NADIR_MAX_TREE_DEPTH + 3) * sizeof(Bits));
    if (cuts == NULL)
        return;
    Bits *chosen = cuts + cut_size;
    Bits *counts = chosen + classes;
    Bits *stack = chosen + vote_size + 1;
    for (int i = 0; i < nadir_rect_count_cells(task->area, BLOCK_WIDTH, BLOCK_ROWS); i++) {
        const NadirRect block = nadir_rect_cell(task->area, BLOCK_WIDTH, BLOCK_ROWS, i);
        Bits valid, winner[8];
        memset(&valid, 0xff, sizeof valid);
        for (ptrdiff_t band = 0; band < model->band_count; band++)
            cut_band(&task->inputs[band], block, nadir_model_binnings(model)[band].cut_count,
                     cuts + band * 256, &valid);
        memset(chosen, 0, vote_size * sizeof(Bits));
        for (int root = 0, tree = 1; root < model->node_count && !is_empty(&valid);
             root = nodes[root].end, tree++) {
            *stack = valid;
            descend(nodes, root, cuts, stack, chosen);
            for (ptrdiff_t index = 0; index < classes; index++)
                if (!is_empty(chosen + index))
                    add_votes(counts + index * COUNT_DIGITS, count_digits(tree), chosen + index);
        }
        find_majority(counts, model->class_count, winner);
        if (((const NadirPredictionSettings *)task->settings)->gives_confidence)
            store_block(task, block, &valid, counts, count_digits(model->tree_count));
        else
            store_block(task, block, &valid, winner, count_digits(model->class_count - 1));
    }
}

static void nearest(const NadirTask *task)
{
    const NadirClassifier *model = task->analysis;
    const NadirPredictionSettings *prediction = task->settings;
    const NadirRect area = task->area;
    const ptrdiff_t stride = nadir_whole_vectors(area.width);
    float *values = task->scratch(task, stride * model->band_count * sizeof(float));
    if (values == NULL)
        return;
    memset(values, 0, stride * model->band_count * sizeof(float));
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        for (int band = 0; band < model->band_count; band++)
            nadir_row_copy(&task->inputs[band], area.x, y, area.width, values + band * stride);
        void *output = nadir_plane_at(task->outputs, area.x, y);
        for (int x = 0; x < area.width; x += NADIR_LANES) {
            const NadirClassRanking ranking = nadir_rank_classes(model, values + x, stride);
            for (int lane = 0, i = x; lane < NADIR_LANES && i < area.width; lane++, i++) {
                bool is_missing = nadir_is_missing(ranking.winner[lane]);
                if (prediction->gives_confidence) {
                    float confidence = NAN;
                    if (!is_missing)
                        confidence = nadir_ranking_confidence(model, values + i, stride,
                                                              ranking.best_cost[lane],
                                                              ranking.second_cost[lane]);
                    ((float *)output)[i] = confidence;
                } else {
                    uint8_t code = NADIR_NO_CLASS;
                    if (!is_missing)
                        code = prediction->codes[model->labels[(int)ranking.winner[lane]]];
                    ((uint8_t *)output)[i] = code;
                }
            }
        }
    }
}

NADIR_KERNELS(model, {"model-bins", bins}, {"model-forest", forest}, {"model-nearest", nearest});
