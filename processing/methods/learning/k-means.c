/* K-means clustering, as model.h describes it. Each start has its own stream of random
 * numbers. */
#include "methods/learning/model.h"
#include "methods/learning/random.h"

enum {
    STARTS = 6,
    MAX_ITERATIONS = 60,
};

typedef struct {
    float *centres;
    int count;
    double inertia;
} Attempt;

typedef struct {
    int count, bands, wanted, seed;
    float *points; /* weighted, band by band */
    Attempt attempts[STARTS];
} Clustering;

/* Gives each point to the centre if that is nearer than the one it has. */
static void assign_points(const Clustering *job, const float *centre, int index,
                          float *restrict distances, float *restrict nearest,
                          int *restrict clusters)
{
    const int count = job->count;
    memset(distances, 0, count * sizeof *distances);
    for (int band = 0; band < job->bands; band++) {
        const float *values = job->points + (size_t)band * count;
        const float coordinate = centre[band];
        for (int i = 0; i < count; i++)
            distances[i] += (values[i] - coordinate) * (values[i] - coordinate);
    }
    for (int i = 0; i < count; i++) {
        clusters[i] = index == 0 || distances[i] < nearest[i] ? index : clusters[i];
        nearest[i] = index == 0 || distances[i] < nearest[i] ? distances[i] : nearest[i];
    }
}

static double sum_of(const float *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void move_centres(const Clustering *job, const int *clusters, Attempt *attempt)
{
    for (int band = 0; band < job->bands; band++) {
        double sums[NADIR_MAX_CLASSES] = {0};
        int sizes[NADIR_MAX_CLASSES] = {0};
        for (int i = 0; i < job->count; i++) {
            sums[clusters[i]] += job->points[(size_t)band * job->count + i];
            sizes[clusters[i]]++;
        }
        for (int i = 0; i < attempt->count; i++)
            if (sizes[i] > 0)
                attempt->centres[i * job->bands + band] = (float)(sums[i] / sizes[i]);
    }
}

/* k-means++: each further centre is a point that is drawn in proportion to its squared distance
 * from the nearest centre. */
static void seed_centres(const Clustering *job, int start, Attempt *attempt, float *nearest,
                         int *clusters)
{
    guint64 state = nadir_random_stream(job->seed, start);
    int point = nadir_random_below(&state, job->count);
    while (attempt->count < job->wanted) {
        float *centre = attempt->centres + (size_t)attempt->count * job->bands;
        for (int band = 0; band < job->bands; band++)
            centre[band] = job->points[(size_t)band * job->count + point];
        assign_points(job, centre, attempt->count, nearest + job->count, nearest, clusters);
        attempt->count++;
        attempt->inertia = sum_of(nearest, job->count);
        if (!(attempt->inertia > 0))
            break;
        double rest = nadir_random_share(&state) * attempt->inertia;
        for (point = 0; point + 1 < job->count && rest >= nearest[point]; point++)
            rest -= nearest[point];
    }
}

static void attempt_once(int start, gpointer data)
{
    Clustering *job = data;
    Attempt *attempt = &job->attempts[start];
    /* Each point's squared distance from its centre, and then as much scratch space. */
    g_autofree float *nearest = g_new0(float, (size_t)2 * job->count);
    g_autofree int *clusters = g_new0(int, job->count);
    seed_centres(job, start, attempt, nearest, clusters);

    /* Lloyd's iteration, until the inertia hardly falls. */
    double before = INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATIONS && attempt->inertia < 0.9999 * before;
         iteration++) {
        before = attempt->inertia;
        move_centres(job, clusters, attempt);
        for (int i = 0; i < attempt->count; i++)
            assign_points(job, attempt->centres + (size_t)i * job->bands, i, nearest + job->count,
                          nearest, clusters);
        attempt->inertia = sum_of(nearest, job->count);
    }
}

static int compare_brightness(gconstpointer a, gconstpointer b, gpointer bands)
{
    double first = sum_of(a, *(const int *)bands);
    double second = sum_of(b, *(const int *)bands);
    return (first > second) - (first < second);
}

NadirClassifier *nadir_k_means(NadirRun *run, const NadirSamples *samples, const float *weights,
                               int count, int seed, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Clustering job = {
        .count = samples->count,
        .bands = samples->band_count,
        .wanted = count,
        .seed = seed,
        .points = nadir_arena_alloc(arena, float, (size_t)samples->count * samples->band_count)};
    for (int i = 0; i < job.count; i++)
        for (int band = 0; band < job.bands; band++)
            job.points[(size_t)band * job.count + i] =
                nadir_samples_at(samples, i)->values[band] * weights[band];
    for (int i = 0; i < STARTS; i++)
        job.attempts[i].centres = nadir_arena_alloc(arena, float, (size_t)count *job.bands);
    if (!nadir_run_each(run, STARTS, attempt_once, &job, error))
        return NULL;
    const Attempt *best = job.attempts;
    for (int i = 1; i < STARTS; i++)
        if (job.attempts[i].inertia < best->inertia)
            best = &job.attempts[i];
    g_qsort_with_data(best->centres, best->count, job.bands * sizeof(float), compare_brightness,
                      &job.bands);

    NadirClassifier *model = nadir_model_new(&(NadirClassifier){
        .kind = NADIR_MODEL_DISTANCE, .band_count = job.bands, .class_count = best->count});
    for (int i = 0; i < best->count; i++) {
        float *terms = (float *)nadir_model_terms(model, i);
        model->labels[i] = (guint8)i;
        for (int band = 0; band < job.bands; band++) {
            terms[band] = best->centres[i * job.bands + band] / weights[band];
            terms[job.bands + band] = weights[band];
        }
    }
    return model;
}
