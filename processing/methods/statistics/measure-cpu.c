#include "methods/statistics/measure-maths.h"
#include "raster/operations/pyramid-maths.h"
#include "raster/operations/row.h"

/* Input 1, if there is one, says which pixels count. */
static void count_ranks(const NadirTask *task)
{
    const NadirRanking ranking = *(const NadirRanking *)task->settings;
    NadirRect area = task->area;
    float buffer[NADIR_SPAN];
    int counters[NADIR_SPAN];
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const float *values = nadir_row_values(task->inputs, area.x, y, area.width, buffer);
        const uint8_t *inside =
            task->input_count > 1 ? nadir_plane_at(&task->inputs[1], area.x, y) : NULL;
        for (int i = 0; i < area.width; i++)
            counters[i] = nadir_rank_counter(&ranking, values[i]);
        for (int i = 0; i < area.width; i++)
            if (counters[i] >= 0 && (inside == NULL || inside[i] != 0))
                task->counters[counters[i]]++;
    }
}

/* Input 1 holds each pixel's area, in whole units. */
static void weigh_classes(const NadirTask *task)
{
    NadirRect area = task->area;
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const uint8_t *codes = nadir_plane_at(task->inputs, area.x, y);
        const float *areas = nadir_plane_at(&task->inputs[1], area.x, y);
        for (int i = 0; i < area.width; i++)
            task->counters[codes[i]] += (uint32_t)areas[i];
    }
}

/* Each column of a block has its own sums, so the order of additions is that of any vector width.
 */
typedef struct {
    double sum[NADIR_SPAN], squares[NADIR_SPAN];
    float minimum[NADIR_SPAN], maximum[NADIR_SPAN];
    int count[NADIR_SPAN];
} Columns;

static void add_row(Columns *restrict columns, const float *restrict values,
                    const uint8_t *restrict inside, int width, float origin)
{
    for (int i = 0; i < width; i++) {
        bool counts = (inside[i] != 0) & nadir_is_measurable(values[i]);
        float value = counts ? values[i] : origin;
        double distance = (double)value - origin;
        columns->sum[i] += distance;
        columns->squares[i] += distance * distance;
        columns->minimum[i] = value < columns->minimum[i] ? value : columns->minimum[i];
        columns->maximum[i] = value > columns->maximum[i] ? value : columns->maximum[i];
        columns->count[i] += counts;
    }
}

static float first_value(const float *values, const uint8_t *inside, int width)
{
    for (int i = 0; i < width; i++)
        if (inside[i] != 0 && nadir_is_measurable(values[i]))
            return values[i];
    return NAN;
}

static void start_columns(Columns *columns, int width, float origin)
{
    for (int i = 0; i < width; i++) {
        columns->sum[i] = columns->squares[i] = 0;
        columns->minimum[i] = columns->maximum[i] = origin;
        columns->count[i] = 0;
    }
}

static NadirMoments measure_band(const NadirPlane *region, const NadirPlane *band, NadirRect area)
{
    _Alignas(64) Columns columns = {0};
    _Alignas(64) float buffer[NADIR_SPAN];
    float origin = NAN;
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const uint8_t *inside = nadir_plane_at(region, area.x, y);
        if (memchr(inside, 1, area.width) == NULL)
            continue;
        const float *values = nadir_row_values(band, area.x, y, area.width, buffer);
        if (nadir_is_missing(origin)) {
            origin = first_value(values, inside, area.width);
            start_columns(&columns, area.width, origin);
        }
        add_row(&columns, values, inside, area.width, origin);
    }
    if (nadir_is_missing(origin))
        return (NadirMoments){0};

    NadirSums sums = {.origin = origin, .minimum = origin, .maximum = origin};
    for (int i = 0; i < area.width; i++) {
        sums.sum += columns.sum[i];
        sums.squares += columns.squares[i];
        sums.minimum = columns.minimum[i] < sums.minimum ? columns.minimum[i] : sums.minimum;
        sums.maximum = columns.maximum[i] > sums.maximum ? columns.maximum[i] : sums.maximum;
        sums.count += columns.count[i];
    }
    return nadir_sums_moments(sums);
}

/* A block is at most NADIR_SPAN wide. */
static void moments(const NadirTask *task)
{
    NadirMomentsList *list = task->partials;
    list->input_count = task->input_count;
    for (int i = 0; i < task->input_count; i++)
        nadir_moments_of(list)[i] = measure_band(task->inputs, &task->inputs[i], task->area);
}

static void keep_where(const NadirTask *task)
{
    NadirRect area = task->area;
    const size_t size = nadir_sample_size(task->outputs->encoding.type);
    const uint64_t missing = nadir_missing_bits(task->outputs->encoding);
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        const char *restrict from = nadir_plane_at(&task->inputs[0], area.x, y);
        const uint8_t *restrict kept = nadir_plane_at(&task->inputs[1], area.x, y);
        char *restrict to = nadir_plane_at(task->outputs, area.x, y);
#define KEEP(Word)                                                                                 \
    for (int i = 0; size == sizeof(Word) && i < area.width; i++) {                                 \
        Word sample;                                                                               \
        memcpy(&sample, from + i * sizeof sample, sizeof sample);                                  \
        sample = kept[i] != 0 ? sample : (Word)missing;                                            \
        memcpy(to + i * sizeof sample, &sample, sizeof sample);                                    \
    }
        KEEP(uint8_t)
        KEEP(uint16_t)
        KEEP(uint32_t)
        KEEP(uint64_t)
    }
}

NADIR_KERNELS(measure, {"count-ranks", count_ranks}, {"weigh-classes", weigh_classes},
              {"region-moments", moments}, {"keep-where", keep_where});
