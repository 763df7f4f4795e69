#include "methods/time/medoid-cpu.h"

NADIR_INLINE void accumulate(int method, const NadirSortedRow *values, int count,
                             float *restrict output)
{
    float valid[NADIR_SORTED_PIXELS] = {0};
    EACH_PIXEL output[i] = NAN;
    for (int date = 0; date < count; date++) {
        EACH_PIXEL
        {
            output[i] = nadir_composite_add(method, output[i], values[date].at[i]);
            valid[i] += nadir_is_missing(values[date].at[i]) ? 0 : 1;
        }
    }
    EACH_PIXEL output[i] = method == NADIR_COMPOSITE_COUNT  ? valid[i]
                           : method == NADIR_COMPOSITE_MEAN ? output[i] / valid[i]
                                                            : output[i];
}

static void add_distances(const NadirCompositing *job, const NadirSortedRow *values,
                          NadirSortedRow *restrict demerits)
{
    for (ptrdiff_t date = 1; date < job->date_count; date++) {
        for (ptrdiff_t other = 0; other < date; other++) {
            const NadirSortedRow *a = values + date * job->band_count,
                                 *b = values + other * job->band_count;
            float squares[NADIR_SORTED_PIXELS] = {0};
            for (int band = 0; band < job->distant_count; band++)
                EACH_PIXEL squares[i] +=
                    (a[band].at[i] - b[band].at[i]) * (a[band].at[i] - b[band].at[i]);
            EACH_PIXEL
            {
                float distance = sqrtf(squares[i]);
                distance =
                    nadir_is_missing(demerits[date].at[i] + demerits[other].at[i]) ? 0 : distance;
                demerits[date].at[i] += distance;
                demerits[other].at[i] += distance;
            }
        }
    }
}

static void pick(const NadirCompositing *job, NadirSortedRow *values, float *restrict output)
{
    NadirSortedRow *demerits = values + (ptrdiff_t)job->date_count * job->band_count;
    for (ptrdiff_t date = 0; date < job->date_count; date++) {
        const float *bands = (const float *)(values + date * job->band_count);
        EACH_PIXEL demerits[date].at[i] = nadir_date_demerit(job, bands + i, NADIR_SORTED_PIXELS) +
                                          nadir_date_gap(job, bands + i, NADIR_SORTED_PIXELS);
    }
    if (job->method == NADIR_COMPOSITE_MEDOID && job->date_count >= NADIR_MEDOID_LEAST_DATES) {
        nadir_find_medoids(job, values, demerits, output);
        return;
    }
    if (job->method == NADIR_COMPOSITE_MEDOID)
        add_distances(job, values, demerits);
    float least[NADIR_SORTED_PIXELS];
    EACH_PIXEL least[i] = INFINITY;
    EACH_PIXEL output[i] = NAN;
    for (int date = 0; date < job->date_count; date++) {
        EACH_PIXEL
        {
            output[i] = demerits[date].at[i] <= least[i] ? (float)date : output[i];
            least[i] = demerits[date].at[i] <= least[i] ? demerits[date].at[i] : least[i];
        }
    }
}

static void combine(const NadirTask *task, NadirSortedRow *values, float *output)
{
    const NadirCompositing *job = task->settings;
    const float *indices = values[task->input_count - 1].at;
    switch (job->method) {
    case NADIR_COMPOSITE_MEDIAN:
        nadir_rows_median(values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_MEAN:
        accumulate(NADIR_COMPOSITE_MEAN, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_MINIMUM:
        accumulate(NADIR_COMPOSITE_MINIMUM, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_MAXIMUM:
        accumulate(NADIR_COMPOSITE_MAXIMUM, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_COUNT:
        accumulate(NADIR_COMPOSITE_COUNT, values, job->date_count, output);
        break;
    case NADIR_COMPOSITE_TAKE:
        EACH_PIXEL output[i] = indices[i] >= 0 ? values[(int)indices[i]].at[i] : NAN;
        break;
    case NADIR_COMPOSITE_DAY:
        EACH_PIXEL output[i] = indices[i] >= 0 ? ((const float *)(job + 1))[(int)indices[i]] : NAN;
        break;
    default:
        pick(job, values, output);
    }
}

static void composite(const NadirTask *task)
{
    nadir_map_rows(task, nadir_medoid_spare_rows(task->settings), combine);
}

NADIR_KERNELS(compositing, {"composite", composite});
