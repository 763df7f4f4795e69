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
    guint8 *bins;        /* of each sample, band by band */
    guint8 *classes;     /* of each sample */
    GArray **trees;      /* the splits of each */
    int32_t *roots;      /* among those */
    double *importances; /* for each tree */
} Forest;

/* The levels span the values, but for outliers. It reorders the values. */
static NadirBinning choose_levels(float *values, int count)
{
    float low = INFINITY;
    float high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    float first = (float)nadir_quantile_of(values, count, 0.01);
    float last = (float)nadir_quantile_of(values, count, 0.99);
    if (last > first) {
        low = MAX(low, first - 4 * (last - first));
        high = MIN(high, last + 4 * (last - first));
    }
    return (NadirBinning){.low = low,
                          .scale = (float)fmin((NADIR_LEVELS - 1) / ((double)high - low), 1e30)};
}

/* Cuts lie halfway between samples, at even shares. */
static void choose_cuts(NadirBinning *binning, const float *values, int count)
{
    int sizes[NADIR_LEVELS] = {0};
    int distinct = 0;
    for (int i = 0; i < count; i++) {
        int level = nadir_level_of(binning->low, binning->scale, values[i]);
        if (sizes[level] == 0)
            distinct++;
        sizes[level]++;
    }

    int cuts[NADIR_MAX_CUTS];
    int cut_count = 0;
    int previous = -1;
    int samples_below = 0;
    int levels_below = 0;
    for (int level = 0; level < NADIR_LEVELS; level++) {
        if (sizes[level] == 0)
            continue;
        /* Sparse values count as much as dense ones, so that small classes get cuts too. */
        double share = 1;
        if (distinct > NADIR_MAX_CUTS + 1)
            share = 0.5 * levels_below / distinct + 0.25 * samples_below / count +
                    0.25 * level / NADIR_LEVELS;
        if (previous >= 0 && cut_count < NADIR_MAX_CUTS &&
            share * (NADIR_MAX_CUTS + 1) >= cut_count + 1)
            cuts[cut_count++] = (previous + level) / 2 + 1;
        previous = level;
        samples_below += sizes[level];
        levels_below++;
    }
    nadir_binning_set_cuts(binning, cuts, cut_count);
}

static void bin_band(int band, gpointer data)
{
    const Forest *forest = data;
    const int count = forest->samples->count;
    g_autofree float *values = g_new(float, count);
    for (int i = 0; i < count; i++)
        values[i] = nadir_samples_at(forest->samples, i)->values[band];
    NadirBinning *binning = &forest->binnings[band];
    *binning = choose_levels(values, count);
    choose_cuts(binning, values, count);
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
    GArray *splits;
    double *importances;
    int *bands;     /* in the order in which they are tried */
    int *histogram; /* bins × classes; all 0 between splits */
} Tree;

/* The pixels at a node. */
typedef struct {
    Draw *draws;
    int count, weight;
    int totals[NADIR_MAX_CLASSES];
    gint64 squares; /* the sum of the squares of the totals */
} Subset;

typedef struct {
    int band, bin;
    double purity; /* the squares over the weight, summed for both sides */
} Split;

/* Replaces `best` if the band has a purer split. FALSE if the band is constant here. */
static gboolean try_band(const Tree *tree, const Subset *subset, int band, Split *best)
{
    const ptrdiff_t classes = tree->forest->header.class_count;
    const guint8 *bins = tree->forest->bins + (size_t)band * tree->forest->samples->count;
    guint64 occupied[4] = {0};
    for (const Draw *draw = subset->draws; draw < subset->draws + subset->count; draw++) {
        int bin = bins[draw->sample];
        tree->histogram[bin * classes + draw->class] += draw->weight;
        occupied[bin / 64] |= UINT64_C(1) << bin % 64;
    }
    int left[NADIR_MAX_CLASSES];
    int weight = 0;
    int previous = -1;
    int tried = 0;
    memset(left, 0, classes * sizeof *left);
    gint64 left_squares = 0;
    gint64 right_squares = subset->squares;
    for (int word = 0; word < 4; word++) {
        for (guint64 bits = occupied[word]; bits != 0; bits &= bits - 1, tried++) {
            const int bin = 64 * word + __builtin_ctzll(bits);
            if (previous >= 0) {
                double purity = (double)left_squares / weight +
                                (double)right_squares / (subset->weight - weight);
                if (purity > best->purity)
                    *best =
                        (Split){.band = band, .bin = (previous + bin - 1) / 2, .purity = purity};
            }
            int *in_bin = tree->histogram + bin * classes;
            for (int i = 0; i < classes; i++) {
                left_squares += (gint64)in_bin[i] * (2 * left[i] + in_bin[i]);
                right_squares -=
                    (gint64)in_bin[i] * (2 * (subset->totals[i] - left[i]) - in_bin[i]);
                left[i] += in_bin[i];
                weight += in_bin[i];
                in_bin[i] = 0;
            }
            previous = bin;
        }
    }
    return tried > 1;
}

/* Fills in the subset's sums, and gives its commonest class. */
static int count_classes(Subset *subset, int class_count)
{
    subset->weight = 0;
    subset->squares = 0;
    memset(subset->totals, 0, class_count * sizeof *subset->totals);
    for (int i = 0; i < subset->count; i++)
        subset->totals[subset->draws[i].class] += subset->draws[i].weight;
    int commonest = 0;
    for (int i = 0; i < class_count; i++) {
        if (subset->totals[i] > subset->totals[commonest])
            commonest = i;
        subset->weight += subset->totals[i];
        subset->squares += (gint64)subset->totals[i] * subset->totals[i];
    }
    return commonest;
}

/* Tries bands in the order of a Fisher–Yates shuffle, until √bands of them were not constant. */
static void find_split(Tree *tree, const Subset *subset, Split *best)
{
    const int band_count = tree->forest->header.band_count;
    int wanted = (int)sqrt(band_count);
    for (int i = 0; wanted > 0 && i < band_count; i++) {
        int other = i + nadir_random_below(&tree->state, band_count - i);
        int band = tree->bands[other];
        tree->bands[other] = tree->bands[i];
        tree->bands[i] = band;
        if (try_band(tree, subset, band, best))
            wanted--;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): its depth is bounded
static int32_t grow_branch(Tree *tree, Draw *draws, int count, int depth)
{
    /* An initialiser would clear the totals of all possible classes at every node. */
    Subset subset;
    subset.draws = draws;
    subset.count = count;
    int commonest = count_classes(&subset, tree->forest->header.class_count);
    Split split = {.band = -1};
    if (subset.totals[commonest] < subset.weight && depth < NADIR_MAX_TREE_DEPTH)
        find_split(tree, &subset, &split);
    if (split.band < 0)
        return ~commonest;

    const guint index = tree->splits->len;
    g_array_set_size(tree->splits, index + 1);
    tree->importances[split.band] += split.purity - (double)subset.squares / subset.weight;
    const guint8 *bins = tree->forest->bins + (size_t)split.band * tree->forest->samples->count;
    /* Lomuto's partition, without a branch. */
    int middle = 0;
    for (int i = 0; i < count; i++) {
        Draw draw = draws[i];
        draws[i] = draws[middle];
        draws[middle] = draw;
        middle += bins[draw.sample] <= split.bin;
    }
    const int32_t left = grow_branch(tree, draws, middle, depth + 1);
    const int32_t right = grow_branch(tree, draws + middle, count - middle, depth + 1);
    g_array_index(tree->splits, NadirSplit, index) = (NadirSplit){
        .band = (guint16)split.band, .bin = (guint16)split.bin, .children = {left, right}};
    return (int32_t)index;
}

static void grow_tree(int index, gpointer data)
{
    const Forest *forest = data;
    const int count = forest->samples->count;
    const int band_count = forest->header.band_count;
    g_autofree int *bands = g_new(int, band_count);
    g_autofree int *histogram = g_new0(int, (size_t)256 * forest->header.class_count);
    g_autofree Draw *draws = g_new0(Draw, count);
    Tree tree = {.forest = forest,
                 .state = nadir_random_stream(forest->seed, index + 1),
                 .splits = g_array_new(FALSE, FALSE, sizeof(NadirSplit)),
                 .importances = forest->importances + (size_t)index * band_count,
                 .bands = bands,
                 .histogram = histogram};
    for (int band = 0; band < band_count; band++)
        tree.bands[band] = band;
    for (int i = 0; i < count; i++)
        draws[nadir_random_below(&tree.state, count)].weight++;
    int drawn = 0;
    for (int i = 0; i < count; i++)
        if (draws[i].weight > 0)
            draws[drawn++] =
                (Draw){.sample = i, .weight = draws[i].weight, .class = forest->classes[i]};
    forest->roots[index] = grow_branch(&tree, draws, drawn, 0);
    forest->trees[index] = tree.splits;
}

/* A node of a tree whose splits begin at `first` in the forest. */
static int32_t renumber(int32_t node, int first)
{
    return node < 0 ? node : node + first;
}

static NadirClassifier *join_trees(const Forest *forest, double *importances)
{
    NadirClassifier header = forest->header;
    for (int i = 0; i < header.tree_count; i++)
        header.split_count += (int)forest->trees[i]->len;
    NadirClassifier *model = nadir_model_new(&header);
    memcpy((NadirBinning *)nadir_model_binnings(model), forest->binnings,
           header.band_count * sizeof(NadirBinning));
    int32_t *roots = (int32_t *)nadir_model_roots(model);
    NadirSplit *splits = (NadirSplit *)nadir_model_splits(model);
    int first = 0;
    for (int i = 0; i < header.tree_count; i++) {
        roots[i] = renumber(forest->roots[i], first);
        for (guint j = 0; j < forest->trees[i]->len; j++) {
            NadirSplit *split = &splits[first + j];
            *split = g_array_index(forest->trees[i], NadirSplit, j);
            split->children[0] = renumber(split->children[0], first);
            split->children[1] = renumber(split->children[1], first);
        }
        first += (int)forest->trees[i]->len;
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
        .samples = samples,
        .header = header,
        .seed = seed,
        .binnings = nadir_arena_alloc(arena, NadirBinning, header.band_count),
        .bins = nadir_arena_alloc(arena, guint8, (size_t)header.band_count * samples->count),
        .classes = nadir_arena_alloc(arena, guint8, samples->count),
        .trees = nadir_arena_alloc(arena, GArray *, header.tree_count),
        .roots = nadir_arena_alloc(arena, int32_t, header.tree_count),
        .importances =
            nadir_arena_alloc(arena, double, (size_t)header.tree_count *header.band_count)};
    guint8 class_of[256] = {0};
    for (int i = 0; i < header.class_count; i++)
        class_of[header.labels[i]] = (guint8)i;
    for (int i = 0; i < samples->count; i++)
        forest.classes[i] = class_of[nadir_samples_at(samples, i)->label];
    NadirClassifier *model = NULL;
    if (nadir_run_each(run, header.band_count, bin_band, &forest, error) &&
        nadir_run_each(run, header.tree_count, grow_tree, &forest, error))
        model = join_trees(&forest, importances);
    for (int i = 0; i < header.tree_count; i++)
        g_clear_pointer(&forest.trees[i], g_array_unref);
    return model;
}
