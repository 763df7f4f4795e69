/* What the kernels that apply a model share. A thread takes one pixel. */
#pragma once

#include "methods/learning/model-maths.h"
#include "pixels.cuh"

struct ModelJob {
    const NadirPlane *bands, *outputs;
    int output_count;
    const NadirClassifier *model;
    const NadirPredictionSettings *settings;
    NadirRect area;

    template <typename T> __device__ void store(int output, int x, int y, T sample) const
    {
        *static_cast<T *>(nadir_plane_at(&outputs[output], x, y)) = sample;
    }

    __device__ void store_no_data(int x, int y) const
    {
        if (settings->output == NADIR_PREDICT_CONFIDENCE) {
            store<float>(0, x, y, NAN);
            return;
        }
        for (int output = 0; output < output_count; output++)
            store<uint8_t>(output, x, y, NADIR_NO_CLASS);
    }

    __device__ void store_class(int x, int y, int index) const
    {
        store<uint8_t>(0, x, y, settings->codes[model->labels[index]]);
    }

    /* `level_of` takes the index of one of the model's classes. */
    template <typename Function> __device__ void store_levels(int x, int y, Function level_of) const
    {
        for (int label = 0, index = 0; label < output_count; label++) {
            uint8_t level = 0;
            if (index < model->class_count && model->labels[index] == label) {
                level = (uint8_t)level_of(index);
                index++;
            }
            store(label, x, y, level);
        }
    }
};

/* `terms` are the levels of trees or the terms of costs that a pixel takes. */
inline void nadir_apply_model(const NadirTask *task, void (*kernel)(ModelJob), double terms)
{
    constexpr double steps_per_term = 25; /* since each waits for memory */
    const auto *model = static_cast<const NadirClassifier *>(task->analysis);
    const char *bytes =
        nadir_to_device(task, reinterpret_cast<const char *>(model), nadir_model_size(model));
    ModelJob job = {nadir_to_device(task, task->inputs, task->input_count),
                    nadir_to_device(task, task->outputs, task->output_count),
                    task->output_count,
                    reinterpret_cast<const NadirClassifier *>(bytes),
                    nadir_to_device(task, &nadir_settings<NadirPredictionSettings>(task), 1),
                    task->area};
    nadir_launch_in_parts(task->area, steps_per_term * terms, [&](NadirRect part) {
        job.area = part;
        nadir_launch(kernel, nadir_blocks_for(part, 1), nadir_block_threads(), job);
    });
}
