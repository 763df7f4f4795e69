#include "methods/learning/model.h"
#include "methods/learning/random.h"

enum {
    STARTS = 6,
    MOST_ROUNDS = 60,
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
static void claim(const Clustering *job, const float *centre, int index, float *restrict spare,
                  float *restrict nearest, int *restrict owners)
{
    const int count = job->count;
    memset(spare, 0, count * sizeof *spare);
    for (int band = 0; band < job->bands; band++) {
        const float *values = job->points + (size_t)band * count, own = centre[band];
        for (int i = 0; i < count; i++)
            spare[i] += (values[i] - own) * (values[i] - own);
    }
    for (int i = 0; i < count; i++) {
        owners[i] = index == 0 || spare[i] < nearest[i] ? index : owners[i];
        nearest[i] = index == 0 || spare[i] < nearest[i] ? spare[i] : nearest[i];
    }
}

static double add_up(const float *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void move_centres(const Clustering *job, const int *owners, Attempt *attempt)
{
    for (int band = 0; band < job->bands; band++) {
        double sums[NADIR_MOST_CLASSES] = {0};
        int sizes[NADIR_MOST_CLASSES] = {0};
        for (int i = 0; i < job->count; i++) {
            sums[owners[i]] += job->points[(size_t)band * job->count + i];
            sizes[owners[i]]++;
        }
        for (int i = 0; i < attempt->count; i++)
            if (sizes[i] > 0)
                attempt->centres[i * job->bands + band] = (float)(sums[i] / sizes[i]);
    }
}

static void attempt_once(int start, gpointer data)
{
    Clustering *job = data;
    Attempt *attempt = &job->attempts[start];
    g_autofree float *nearest = g_new0(float, (size_t)2 * job->count);
    g_autofree int *owners = g_new0(int, job->count);
    guint64 state = nadir_random_stream(job->seed, start);
    for (int point = nadir_random_below(&state, job->count); attempt->count < job->wanted;) {
        float *centre = attempt->centres + (size_t)attempt->count * job->bands;
        for (int band = 0; band < job->bands; band++)
            centre[band] = job->points[(size_t)band * job->count + point];
        claim(job, centre, attempt->count++, nearest + job->count, nearest, owners);
        attempt->inertia = add_up(nearest, job->count);
        if (!(attempt->inertia > 0))
            break;
        double rest = nadir_random_share(&state) * attempt->inertia;
        for (point = 0; point + 1 < job->count && rest >= nearest[point]; point++)
            rest -= nearest[point];
    }
    double before = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && attempt->inertia < 0.9999 * before; round++) {
        before = attempt->inertia;
        move_centres(job, owners, attempt);
        for (int i = 0; i < attempt->count; i++)
            claim(job, attempt->centres + (size_t)i * job->bands, i, nearest + job->count, nearest,
                  owners);
        attempt->inertia = add_up(nearest, job->count);
    }
}

static int compare_brightness(gconstpointer a, gconstpointer b, gpointer bands)
{
    double first = add_up(a, *(const int *)bands), second = add_up(b, *(const int *)bands);
    return (first > second) - (first < second);
}

NadirClassifier *nadir_k_means(NadirRun *run, const NadirSamples *samples, const float *weights,
                               int count, int seed, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Clustering job = {
        samples->count, samples->band_count, count, seed,
        nadir_arena_alloc(arena, float, (size_t)samples->count * samples->band_count)};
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
        best = job.attempts[i].inertia < best->inertia ? &job.attempts[i] : best;
    g_qsort_with_data(best->centres, best->count, job.bands * sizeof(float), compare_brightness,
                      &job.bands);

    NadirClassifier *model =
        nadir_model_new(&(NadirClassifier){NADIR_MODEL_DISTANCE, job.bands, best->count});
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
