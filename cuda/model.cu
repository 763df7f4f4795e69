#include "methods/learning/model-maths.h"
#include "pixels.cuh"

namespace
{
/* A level of a tree, or a term of a distance, waits for memory. */
constexpr double steps_per_term = 25;

struct Bin {
    const NadirBinning *binning;

    __device__ uint8_t operator()(const float *values) const
    {
        return nadir_bin_of(binning, values[0]);
    }
};

struct Job {
    const NadirPlane *bands;
    const NadirClassifier *model;
    const NadirPredictionSettings *prediction;
    NadirPlane output;
    NadirRect area;

    /* A negative class is no data. */
    __device__ void store(int x, int y, int winner, float confidence) const
    {
        void *at = nadir_plane_at(&output, x, y);
        if (prediction->gives_confidence)
            *static_cast<float *>(at) = winner < 0 ? NAN : confidence;
        else
            *static_cast<uint8_t *>(at) =
                winner < 0 ? (uint8_t)NADIR_NO_CLASS : prediction->codes[model->labels[winner]];
    }
};

__global__ void forest_kernel(Job job)
{
    int x, y;
    if (!nadir_thread_pixel(job.area, 1, x, y))
        return;
    uint8_t bins[NADIR_MAX_MODEL_BANDS];
    bool has_data = true;
    for (int band = 0; band < job.model->band_count; band++) {
        bins[band] = *static_cast<const uint8_t *>(nadir_plane_at(&job.bands[band], x, y));
        has_data = has_data && bins[band] != NADIR_NO_CLASS;
    }
    float confidence = 0;
    int winner = has_data ? nadir_forest_vote(job.model, bins, 1, &confidence) : -1;
    job.store(x, y, winner, confidence);
}

__global__ void nearest_kernel(Job job)
{
    int x, y;
    if (!nadir_thread_pixel(job.area, 1, x, y))
        return;
    float values[NADIR_MAX_MODEL_BANDS];
    for (int band = 0; band < job.model->band_count; band++)
        values[band] = nadir_load_value(job.bands[band], x, y);
    NadirClassRanking ranking = nadir_rank_classes(job.model, values, 1);
    const int winner = nadir_is_missing(ranking.winner) ? -1 : (int)ranking.winner;
    float confidence = 0;
    if (job.prediction->gives_confidence)
        confidence =
            nadir_ranking_confidence(job.model, values, 1, ranking.best_cost, ranking.second_cost);
    job.store(x, y, winner, confidence);
}

void apply(const NadirTask *task, void (*kernel)(Job), double terms)
{
    const auto *model = static_cast<const NadirClassifier *>(task->analysis);
    const char *bytes =
        nadir_to_device(task, reinterpret_cast<const char *>(model), nadir_model_size(model));
    Job job = {nadir_to_device(task, task->inputs, task->input_count),
               reinterpret_cast<const NadirClassifier *>(bytes),
               nadir_to_device(task, &nadir_settings<NadirPredictionSettings>(task), 1),
               task->outputs[0], task->area};
    nadir_launch_in_parts(task->area, steps_per_term * terms, [&](NadirRect part) {
        job.area = part;
        nadir_launch(kernel, nadir_blocks_for(part, 1), nadir_block_threads(), job);
    });
}

void bins(const NadirTask *task)
{
    const NadirBinning *binning =
        nadir_to_device(task,
                        nadir_model_binnings(static_cast<const NadirClassifier *>(task->analysis)) +
                            nadir_settings<int>(task),
                        1);
    nadir_map<1>(task, Bin{binning});
}

void forest(const NadirTask *task)
{
    apply(task, forest_kernel,
          16.0 * static_cast<const NadirClassifier *>(task->analysis)->tree_count);
}

void nearest(const NadirTask *task)
{
    const auto *model = static_cast<const NadirClassifier *>(task->analysis);
    apply(task, nearest_kernel, (double)model->class_count * (double)nadir_model_term_count(model));
}
} // namespace

NADIR_KERNELS(model, {"model-bins", bins}, {"model-forest", forest}, {"model-nearest", nearest});
