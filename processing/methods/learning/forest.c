/* Breiman's random forest: each tree grows to pure leaves on a bootstrap, and splits by Gini's
 * impurity on the best of √bands bands. Each has its own stream of random numbers. */
#include "methods/learning/model.h"
#include "methods/learning/random.h"
#include "methods/statistics/quantile.h"

typedef struct {
    const NadirSamples *samples;
    NadirClassifier header;
    int seed;
    NadirBinning *binnings;
    guint8 *bins, *classes; /* of each sample, and the first band by band */
    GArray **trees;
    double *importances; /* for each tree */
} Forest;

/* Levels span the samples, short of wild ones. Cuts lie halfway between samples, at even shares. */
static void bin_band(int band, gpointer data)
{
    const Forest *forest = data;
    const int count = forest->samples->count;
    g_autofree float *values = g_new(float, count);
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        values[i] = nadir_samples_at(forest->samples, i)->values[band];
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    float first = (float)nadir_quantile_of(values, count, 0.01),
          last = (float)nadir_quantile_of(values, count, 0.99);
    if (last > first) {
        low = MAX(low, first - 4 * (last - first));
        high = MIN(high, last + 4 * (last - first));
    }
    NadirBinning *binning = &forest->binnings[band];
    *binning = (NadirBinning){low, (float)fmin((NADIR_LEVELS - 1) / ((double)high - low), 1e30)};
    int sizes[NADIR_LEVELS] = {0}, cuts[NADIR_MOST_CUTS], cut_count = 0, distinct = 0;
    for (int i = 0; i < count; i++)
        distinct += sizes[nadir_level_of(low, binning->scale, values[i])]++ == 0;
    for (int level = 0, before = -1, taken = 0, seen = 0; level < NADIR_LEVELS; level++) {
        if (sizes[level] == 0)
            continue;
        /* Sparse values count as much as dense ones, so that small classes get cuts too. */
        double share =
            distinct <= NADIR_MOST_CUTS + 1
                ? 1
                : 0.5 * seen / distinct + 0.25 * taken / count + 0.25 * level / NADIR_LEVELS;
        if (before >= 0 && cut_count < NADIR_MOST_CUTS &&
            share * (NADIR_MOST_CUTS + 1) >= cut_count + 1)
            cuts[cut_count++] = (before + level) / 2 + 1;
        before = level;
        taken += sizes[level];
        seen++;
    }
    nadir_binning_set_cuts(binning, cuts, cut_count);
    for (int i = 0; i < count; i++)
        forest->bins[(size_t)band * count + i] =
            nadir_bin_of(binning, nadir_samples_at(forest->samples, i)->values[band]);
}

/* A sample, and how often the bootstrap drew it. */
typedef struct {
    int sample;
    guint16 weight, class;
} Draw;

typedef struct {
    const Forest *forest;
    guint64 state;
    GArray *nodes;
    double *importances;
    int *bands;     /* in the order in which they are tried */
    int *histogram; /* bins × classes; all 0 between splits */
} Tree;

/* The pixels at a node. */
typedef struct {
    Draw *draws;
    int count, weight;
    int totals[NADIR_MOST_CLASSES];
    gint64 squares; /* of those */
} Crowd;

typedef struct {
    int band, bin;
    double purity; /* the squares over the weight, summed for both sides */
} Split;

/* FALSE if the band is constant here. */
static gboolean try_band(const Tree *tree, const Crowd *crowd, int band, Split *best)
{
    const ptrdiff_t classes = tree->forest->header.class_count;
    const guint8 *bins = tree->forest->bins + (size_t)band * tree->forest->samples->count;
    guint64 occupied[4] = {0};
    for (const Draw *draw = crowd->draws; draw < crowd->draws + crowd->count; draw++) {
        int bin = bins[draw->sample];
        tree->histogram[bin * classes + draw->class] += draw->weight;
        occupied[bin / 64] |= UINT64_C(1) << bin % 64;
    }
    int left[NADIR_MOST_CLASSES], weight = 0, before = -1, tried = 0;
    memset(left, 0, classes * sizeof *left);
    gint64 left_squares = 0, right_squares = crowd->squares;
    for (int word = 0; word < 4; word++) {
        for (guint64 bits = occupied[word]; bits != 0; bits &= bits - 1, tried++) {
            const int bin = 64 * word + __builtin_ctzll(bits);
            double purity = before < 0 ? -1
                                       : (double)left_squares / weight +
                                             (double)right_squares / (crowd->weight - weight);
            if (purity > best->purity)
                *best = (Split){band, (before + bin - 1) / 2, purity};
            for (int i = 0, *own = tree->histogram + bin * classes; i < classes; i++) {
                left_squares += (gint64)own[i] * (2 * left[i] + own[i]);
                right_squares -= (gint64)own[i] * (2 * (crowd->totals[i] - left[i]) - own[i]);
                left[i] += own[i];
                weight += own[i];
                own[i] = 0;
            }
            before = bin;
        }
    }
    return tried > 1;
}

static void grow_branch(Tree *tree, Draw *draws, int count,
                        int depth) // NOLINT(misc-no-recursion): its depth is bounded
{
    const NadirClassifier *header = &tree->forest->header;
    Crowd crowd;
    crowd.draws = draws;
    crowd.count = count;
    crowd.weight = 0;
    crowd.squares = 0;
    memset(crowd.totals, 0, header->class_count * sizeof *crowd.totals);
    for (int i = 0; i < count; i++)
        crowd.totals[draws[i].class] += draws[i].weight;
    int commonest = 0;
    for (int i = 0; i < header->class_count; i++) {
        commonest = crowd.totals[i] > crowd.totals[commonest] ? i : commonest;
        crowd.weight += crowd.totals[i];
        crowd.squares += (gint64)crowd.totals[i] * crowd.totals[i];
    }
    Split split = {NADIR_LEAF, commonest, 0};
    gboolean is_mixed = crowd.totals[commonest] < crowd.weight && depth < NADIR_MOST_DEPTH;
    for (int i = 0, wanted = (int)sqrt(header->band_count);
         is_mixed && wanted > 0 && i < header->band_count; i++) {
        int other = i + nadir_random_below(&tree->state, header->band_count - i),
            band = tree->bands[other];
        tree->bands[other] = tree->bands[i];
        tree->bands[i] = band;
        wanted -= try_band(tree, &crowd, band, &split);
    }
    const guint index = tree->nodes->len;
    g_array_append_val(tree->nodes, ((NadirTreeNode){(guint16)split.band, (guint16)split.bin}));
    if (split.band != NADIR_LEAF) {
        tree->importances[split.band] += split.purity - (double)crowd.squares / crowd.weight;
        const guint8 *bins = tree->forest->bins + (size_t)split.band * tree->forest->samples->count;
        int middle = 0;
        for (int i = 0; i < count; i++) {
            Draw draw = draws[i];
            draws[i] = draws[middle];
            draws[middle] = draw;
            middle += bins[draw.sample] <= split.bin;
        }
        grow_branch(tree, draws, middle, depth + 1);
        grow_branch(tree, draws + middle, count - middle, depth + 1);
    }
    g_array_index(tree->nodes, NadirTreeNode, index).end = (int)tree->nodes->len;
}

static void grow_tree(int index, gpointer data)
{
    const Forest *forest = data;
    const int count = forest->samples->count, band_count = forest->header.band_count;
    g_autofree int *numbers = g_new0(int, band_count + (size_t)256 * forest->header.class_count);
    g_autofree Draw *draws = g_new0(Draw, count);
    Tree tree = {forest,
                 nadir_random_stream(forest->seed, index + 1),
                 g_array_new(FALSE, FALSE, sizeof(NadirTreeNode)),
                 forest->importances + (size_t)index * band_count,
                 numbers,
                 numbers + band_count};
    for (int band = 0; band < band_count; band++)
        tree.bands[band] = band;
    for (int i = 0; i < count; i++)
        draws[nadir_random_below(&tree.state, count)].weight++;
    int drawn = 0;
    for (int i = 0; i < count; i++)
        if (draws[i].weight > 0)
            draws[drawn++] = (Draw){i, draws[i].weight, forest->classes[i]};
    grow_branch(&tree, draws, drawn, 0);
    forest->trees[index] = tree.nodes;
}

static NadirClassifier *join_trees(const Forest *forest, double *importances)
{
    NadirClassifier header = forest->header;
    for (int i = 0; i < header.tree_count; i++)
        header.node_count += (int)forest->trees[i]->len;
    NadirClassifier *model = nadir_model_new(&header);
    memcpy(model + 1, forest->binnings, header.band_count * sizeof(NadirBinning));
    NadirTreeNode *nodes = (NadirTreeNode *)nadir_model_nodes(model);
    for (int i = 0, first = 0; i < header.tree_count; first += (int)forest->trees[i++]->len) {
        for (guint j = 0; j < forest->trees[i]->len; j++) {
            nodes[first + j] = g_array_index(forest->trees[i], NadirTreeNode, j);
            nodes[first + j].end += first;
        }
        for (int band = 0; importances != NULL && band < header.band_count; band++)
            importances[band] += forest->importances[i * header.band_count + band];
    }
    return model;
}

NadirClassifier *nadir_forest_grow(NadirRun *run, const NadirSamples *samples,
                                   NadirClassifier header, int seed, double *importances,
                                   GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Forest forest = {
        samples,
        header,
        seed,
        nadir_arena_alloc(arena, NadirBinning, header.band_count),
        nadir_arena_alloc(arena, guint8, (size_t)header.band_count * samples->count),
        nadir_arena_alloc(arena, guint8, samples->count),
        nadir_arena_alloc(arena, GArray *, header.tree_count),
        nadir_arena_alloc(arena, double, (size_t)header.tree_count *header.band_count)};
    guint8 class_of[256] = {0};
    for (int i = 0; i < header.class_count; i++)
        class_of[header.labels[i]] = (guint8)i;
    for (int i = 0; i < samples->count; i++)
        forest.classes[i] = class_of[nadir_samples_at(samples, i)->label];
    NadirClassifier *model =
        nadir_run_each(run, header.band_count, bin_band, &forest, error) &&
                nadir_run_each(run, header.tree_count, grow_tree, &forest, error)
            ? join_trees(&forest, importances)
            : NULL;
    for (int i = 0; i < header.tree_count; i++)
        g_clear_pointer(&forest.trees[i], g_array_unref);
    return model;
}
