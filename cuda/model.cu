#include "model.cuh"

namespace
{
__global__ void nearest_kernel(ModelJob job)
{
    int x, y;
    if (!nadir_thread_pixel(job.area, 1, x, y))
        return;
    const NadirClassifier *model = job.model;
    float values[NADIR_MAX_MODEL_BANDS];
    for (int band = 0; band < model->band_count; band++)
        values[band] = nadir_load_value(job.bands[band], x, y);
    float costs[NADIR_MAX_CLASSES];
    nadir_class_costs(model, values, 1, costs);
    const NadirClassRanking ranking = nadir_rank_classes(costs, model->class_count);
    if (nadir_is_missing(ranking.winner)) {
        job.store_no_data(x, y);
    } else if (job.settings->output == NADIR_PREDICT_CLASSES) {
        job.store_class(x, y, (int)ranking.winner);
    } else if (job.settings->output == NADIR_PREDICT_CONFIDENCE) {
        job.store(
            0, x, y,
            nadir_ranking_confidence(model, values, 1, ranking.best_cost, ranking.second_cost));
    } else {
        nadir_costs_to_levels(model, ranking.best_cost,
                              nadir_spectrum_length(values, 1, model->band_count), costs);
        job.store_levels(x, y, [&](int i) { return costs[i]; });
    }
}

void nearest(const NadirTask *task)
{
    const auto *model = static_cast<const NadirClassifier *>(task->analysis);
    const size_t terms = (nadir_model_size(model) - sizeof *model) / sizeof(float);
    nadir_apply_model(task, nearest_kernel, (double)terms);
}
} // namespace

NADIR_KERNELS(model, {"model-nearest", nearest});
