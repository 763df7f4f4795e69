#include "modules/pansharpen/pansharpen-maths.h"
#include "raster/operations/stencil.h"

/* Adds a row to the weighted sums of its valid values, and to the sums of those weights. */
static void add_row(float *restrict sums, float *restrict weights, const float *restrict row,
                    float weight, int count)
{
    for (int i = 0; i < count; i++) {
        sums[i] += nadir_is_missing(row[i]) ? 0 : weight * row[i];
        weights[i] += nadir_is_missing(row[i]) ? 0 : weight;
    }
}

NADIR_INLINE void add_columns(float *restrict totals, const float *restrict columns, float weight,
                              int ratio, int count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        totals[i] += weight * columns[i * ratio];
}

static void reduce(const NadirTask *task)
{
    const NadirPsf *psf = nadir_psf_of(task->settings, task->analysis);
    const NadirRect area = task->area;
    const NadirRect source = nadir_psf_source(psf, area);
    const ptrdiff_t width = source.width;
    const ptrdiff_t sums_size = 2 * (width + area.width);
    float *columns = task->scratch(task, (sums_size + width * psf->count) * sizeof(float));
    if (columns == NULL || psf->count < 1)
        return;
    float *totals = columns + 2 * width;
    float *ring = columns + sums_size;
    for (int y = 0, loaded = 0; y < area.height; y++) {
        for (; loaded < y * psf->ratio + psf->count; loaded++)
            nadir_row_copy(task->inputs, source.x, source.y + loaded, source.width,
                           ring + loaded % psf->count * width);
        memset(columns, 0, sums_size * sizeof(float));
        for (int tap = 0; tap < psf->count; tap++)
            add_row(columns, columns + width, ring + (y * psf->ratio + tap) % psf->count * width,
                    psf->weights[1][tap], source.width);
        for (int i = 0; i < 2 * psf->count; i++) {
            ptrdiff_t part = i % 2;
            ptrdiff_t tap = i / 2;
            if (psf->ratio == 2)
                add_columns(totals + part * area.width, columns + part * width + tap,
                            psf->weights[0][tap], 2, area.width);
            else
                add_columns(totals + part * area.width, columns + part * width + tap,
                            psf->weights[0][tap], psf->ratio, area.width);
        }
        float *restrict output = nadir_plane_at(task->outputs, area.x, area.y + y);
        for (int i = 0; i < area.width; i++)
            output[i] = totals[i] / totals[area.width + i];
    }
}

static void details(const NadirTask *task)
{
    nadir_map_stencil(task, 1, 1, nadir_high_pass, NULL);
}

static void gain(const NadirTask *task)
{
    const NadirGainPrior prior = nadir_gain_prior(task->analysis);
    nadir_map_stencil(task, 2, 2, nadir_local_gain, &prior);
}

static void base(const NadirTask *task)
{
    const float leak = nadir_psf_leak(task->analysis);
    nadir_map_stencil(task, 3, 1, nadir_sharpening_base, &leak);
}

NADIR_INLINE void upsample_phases(const NadirUpsampling *upsampling, int ratio,
                                  const float *restrict coarse, int count, float *restrict fine)
{
    const NadirUpsampling own = *upsampling;
    for (ptrdiff_t i = 0; i < count; i++) {
        for (int phase = 0; phase < ratio; phase++) {
            const float *at = coarse + i + own.first[0][phase] - own.first[0][0];
            fine[i * ratio + phase] =
                nadir_weigh_four(own.weights[0][phase], at[0], at[1], at[2], at[3]);
        }
    }
}

/* One fine row from four coarse ones, for `count` coarse pixels. */
static void upsample_row(const NadirUpsampling *upsampling, const float *down,
                         const float *restrict rows, ptrdiff_t pitch, int count,
                         float *restrict spare, float *restrict fine)
{
    const float weights[4] = {down[0], down[1], down[2], down[3]};
    for (ptrdiff_t i = 0; i < pitch; i++)
        spare[i] = nadir_weigh_four(weights, rows[i], rows[i + pitch], rows[i + 2 * pitch],
                                    rows[i + 3 * pitch]);
    if (upsampling->ratio == 2)
        upsample_phases(upsampling, 2, spare, count, fine);
    else
        upsample_phases(upsampling, upsampling->ratio, spare, count, fine);
}

static float sharpen_beside_gap(const float *across, const float *down, const float *bases,
                                ptrdiff_t to_gains, ptrdiff_t pitch, float pan)
{
    if (nadir_is_missing(
            pan + bases[nadir_nearest_of_four(down) * pitch + nadir_nearest_of_four(across)]))
        return NAN;
    float values[2][4][4];
    for (ptrdiff_t i = 0; i < 8; i++)
        memcpy(values[i / 4][i % 4], bases + i / 4 * to_gains + i % 4 * pitch, sizeof **values);
    return nadir_sharpen(across, down, values, pan);
}

static void sharpen(const NadirTask *task)
{
    const NadirUpsampling *upsampling = task->settings;
    const NadirRect area = task->area;
    const NadirRect source = nadir_upsampling_source(upsampling, area);
    const int ratio = upsampling->ratio;
    const int skipped = area.x % ratio;
    const int count = nadir_divide_up(skipped + area.width, ratio);
    const ptrdiff_t pitch = source.width;
    const ptrdiff_t size = pitch * source.height;
    const ptrdiff_t length = (ptrdiff_t)count * ratio;
    float *coarse = task->scratch(task, (2 * size + pitch + 3 * length) * sizeof(float));
    if (coarse == NULL)
        return;
    float *spare = coarse + 2 * size;
    float *fine = spare + pitch;
    for (int i = 0; i < 2 * source.height; i++)
        nadir_row_copy(&task->inputs[1 + i / source.height], source.x, source.y + i % source.height,
                       source.width, coarse + i * pitch);

    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const float *down = upsampling->weights[1][y % ratio];
        const float *rows =
            coarse + (y / ratio + upsampling->first[1][y % ratio] - source.y) * pitch;
        upsample_row(upsampling, down, rows, pitch, count, spare, fine);
        upsample_row(upsampling, down, rows + size, pitch, count, spare, fine + length);
        const float *pan = nadir_row_values(task->inputs, area.x, y, area.width, fine + 2 * length);
        float *restrict output = nadir_plane_at(task->outputs, area.x, y);
        int beside_gaps = 0;
        for (int i = 0; i < area.width; i++) {
            output[i] = fine[skipped + i] + fine[length + skipped + i] * pan[i];
            beside_gaps |= nadir_is_missing(output[i]) & !nadir_is_missing(pan[i]);
        }
        for (int i = 0, x = area.x; beside_gaps && i < area.width; i++, x++)
            if (nadir_is_missing(output[i]))
                output[i] = sharpen_beside_gap(upsampling->weights[0][x % ratio], down,
                                               rows + x / ratio + upsampling->first[0][x % ratio] -
                                                   source.x,
                                               size, pitch, pan[i]);
    }
}

NADIR_KERNELS(pansharpen, {"pansharpen-reduce", reduce}, {"pansharpen-details", details},
              {"pansharpen-gain", gain}, {"pansharpen-base", base}, {"pansharpen", sharpen});
