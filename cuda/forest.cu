#include "model.cuh"

namespace
{
__global__ void forest_kernel(ModelJob job)
{
    int x, y;
    if (!nadir_thread_pixel(job.area, 1, x, y))
        return;
    const NadirClassifier *model = job.model;
    uint8_t bins[NADIR_MAX_MODEL_BANDS];
    for (int band = 0; band < model->band_count; band++) {
        const float value = nadir_load_value(job.bands[band], x, y);
        if (nadir_is_missing(value)) {
            job.store_no_data(x, y);
            return;
        }
        bins[band] = nadir_bin_of(nadir_model_binnings(model) + band, value);
    }
    const int output = job.settings->output;
    uint16_t votes[NADIR_MAX_CLASSES];
    nadir_forest_vote(model, bins, output == NADIR_PREDICT_CLASSES, votes);
    const int winner = nadir_most_voted(votes, model->class_count);
    if (output == NADIR_PREDICT_CLASSES)
        job.store_class(x, y, winner);
    else if (output == NADIR_PREDICT_CONFIDENCE)
        job.store(0, x, y, (float)votes[winner] / (float)model->tree_count);
    else
        job.store_levels(x, y,
                         [&](int i) { return nadir_level_of_votes(votes[i], model->tree_count); });
}

void forest(const NadirTask *task)
{
    constexpr double levels_per_tree = 16;
    const auto *model = static_cast<const NadirClassifier *>(task->analysis);
    nadir_apply_model(task, forest_kernel, levels_per_tree * model->tree_count + model->band_count);
}
} // namespace

NADIR_KERNELS(forest, {"model-forest", forest});
