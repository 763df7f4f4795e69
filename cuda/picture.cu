#include "pixels.cuh"
#include "raster/operations/picture-maths.h"

namespace
{
struct Paint {
    const NadirPictureSettings *settings;
    int channel;

    __device__ uint8_t operator()(const float *values) const
    {
        return nadir_picture_level(settings, channel, values, values[3]);
    }
};

void paint(const NadirTask *task)
{
    const auto *settings = nadir_to_device(task, &nadir_settings<NadirPictureSettings>(task), 1);
    for (int channel = 0; channel < 3; channel++)
        nadir_map<4>(task, Paint{settings, channel}, channel);
}
} // namespace

NADIR_KERNELS(picture, {"picture", paint});
