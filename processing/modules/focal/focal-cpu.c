#include "modules/focal/window-cpu.h"

/* A tile with its halo, as one array along rows. A window's summary lies at its top left corner. */
typedef struct {
    int size;
    ptrdiff_t pitch, plane;
} Layout;

static Layout find_layout(const NadirTask *task)
{
    const int size = ((const NadirFocalSettings *)task->settings)->size;
    const NadirRect padded = nadir_rect_grow(task->area, size / 2);
    return (Layout){
        .size = size, .pitch = padded.width, .plane = (ptrdiff_t)padded.width * padded.height};
}

static void copy_tile(const NadirTask *task, Layout layout, float *values)
{
    nadir_focal_copy(task->inputs, nadir_rect_grow(task->area, layout.size / 2), values);
}

/* `windows` may be `halves`, since each is made only of items from its own on. */
NADIR_INLINE void widen(NadirFocalStatistic statistic, bool is_odd, const float *halves,
                        const float *pixels, ptrdiff_t plane, ptrdiff_t shift, ptrdiff_t count,
                        float *windows)
{
#pragma GCC ivdep
    for (ptrdiff_t i = 0; i < count; i++)
        nadir_focal_store(statistic, windows + i, plane,
                          nadir_focal_widen(statistic, is_odd, halves, pixels, plane, i, shift));
}

/* Summarises the windows of items that are `stride` apart, among the first `count`. */
NADIR_INLINE void summarise_along(NadirFocalStatistic statistic, Layout layout, ptrdiff_t stride,
                                  ptrdiff_t count, const float *pixels, float *windows)
{
    const float *halves = pixels;
    for (int length = 1; length < layout.size;) {
        const int next = nadir_focal_next_length(length, layout.size);
        const ptrdiff_t shift = length * stride;
        const ptrdiff_t fitting = count - (next - 1) * stride;
        if (next % 2 == 1)
            widen(statistic, true, halves, pixels, layout.plane, shift, fitting, windows);
        else
            widen(statistic, false, halves, pixels, layout.plane, shift, fitting, windows);
        halves = windows;
        length = next;
    }
}

/* Turns the summaries of pixels into those of their square windows. */
NADIR_INLINE void summarise_squares(NadirFocalStatistic statistic, Layout layout, float *summaries,
                                    float *spare)
{
    summarise_along(statistic, layout, 1, layout.plane, summaries, spare);
    summarise_along(statistic, layout, layout.pitch, layout.plane - (layout.size - 1), spare,
                    summaries);
}

/* Room for summaries, and as much to spare. Their first plane holds the tile's values. */
static float *load_tile(const NadirTask *task, NadirFocalStatistic statistic)
{
    const Layout layout = find_layout(task);
    float *summaries =
        task->scratch(task, sizeof(float) * 2 * nadir_focal_plane_count(statistic) * layout.plane);
    if (summaries != NULL)
        copy_tile(task, layout, summaries);
    return summaries;
}

NADIR_INLINE void compute(NadirFocalStatistic statistic, const NadirTask *task, float *summaries)
{
    if (summaries == NULL)
        return;
    const NadirFocalSettings settings = *(const NadirFocalSettings *)task->settings;
    const NadirRect area = task->area;
    const Layout layout = find_layout(task);
    float *spare = summaries + nadir_focal_plane_count(statistic) * layout.plane;
    if (statistic != NADIR_FOCAL_SUM) {
#pragma GCC ivdep
        for (ptrdiff_t i = 0; i < layout.plane; i++)
            nadir_focal_store(statistic, summaries + i, layout.plane,
                              nadir_focal_of_pixel(statistic, summaries[i]));
    }
    summarise_squares(statistic, layout, summaries, spare);

    for (int row = 0; row < area.height; row++) {
        const float *centres =
            nadir_row_values(task->inputs, area.x, area.y + row, area.width, spare);
        const float *windows = summaries + row * layout.pitch;
        float *restrict output = nadir_plane_at(task->outputs, area.x, area.y + row);
        for (int i = 0; i < area.width; i++) {
            const NadirFocalSummary window = nadir_focal_load(statistic, windows + i, layout.plane);
            output[i] = nadir_focal_output(settings, centres[i],
                                           nadir_focal_result(statistic, window, layout.size));
        }
    }
}

static bool has_gaps(const float *values, ptrdiff_t count)
{
    int found = 0;
    for (ptrdiff_t i = 0; i < count; i++)
        found |= nadir_is_missing(values[i]);
    return found;
}

/* Where nothing is missing, nothing needs counting. The result has the same bits. */
static void mean(const NadirTask *task)
{
    float *summaries = load_tile(task, NADIR_FOCAL_MEAN);
    if (summaries != NULL && has_gaps(summaries, find_layout(task).plane))
        compute(NADIR_FOCAL_MEAN, task, summaries);
    else
        compute(NADIR_FOCAL_SUM, task, summaries);
}

static void minimum(const NadirTask *task)
{
    compute(NADIR_FOCAL_MINIMUM, task, load_tile(task, NADIR_FOCAL_MINIMUM));
}

static void maximum(const NadirTask *task)
{
    compute(NADIR_FOCAL_MAXIMUM, task, load_tile(task, NADIR_FOCAL_MAXIMUM));
}

static void deviation(const NadirTask *task)
{
    compute(NADIR_FOCAL_DEVIATION, task, load_tile(task, NADIR_FOCAL_DEVIATION));
}

/* Planes of one layout. `votes` and `winners` lie at the corners of windows, as summaries do. */
typedef struct {
    float *codes, *counts, *spare, *votes, *winners;
} Election;

/* The centre has half a vote more, which settles a tie. Otherwise the first code keeps it. */
static void count_votes(Layout layout, Election election, float code)
{
    for (ptrdiff_t i = 0; i < layout.plane; i++)
        election.counts[i] = election.codes[i] == code ? 1.0F : 0.0F;
    summarise_squares(NADIR_FOCAL_SUM, layout, election.counts, election.spare);

    const ptrdiff_t to_centre = layout.size / 2 * (layout.pitch + 1);
#pragma GCC ivdep
    for (ptrdiff_t i = 0; i < layout.plane - 2 * to_centre; i++) {
        const float own = election.counts[i] + (election.codes[i + to_centre] == code ? 0.5F : 0);
        const float most = election.votes[i];
        const float winner = election.winners[i];
        election.winners[i] = own > most ? code : winner;
        election.votes[i] = own > most ? own : most;
    }
}

static void find_present_codes(const NadirPlane *input, bool is_present[256])
{
    for (int y = input->area.y; y < nadir_rect_bottom(input->area); y++) {
        const uint8_t *codes = nadir_plane_at(input, input->area.x, y);
        for (int i = 0, count = input->area.width; i < count; i++)
            is_present[codes[i]] = true;
    }
    if (input->encoding.has_fill)
        is_present[input->encoding.fill] = false;
}

static void majority(const NadirTask *task)
{
    const NadirFocalSettings settings = *(const NadirFocalSettings *)task->settings;
    const NadirRect area = task->area;
    const Layout layout = find_layout(task);
    float *planes = task->scratch(task, sizeof(float) * 5 * layout.plane);
    if (planes == NULL)
        return;
    const Election election = {.codes = planes,
                               .counts = planes + layout.plane,
                               .spare = planes + 2 * layout.plane,
                               .votes = planes + 3 * layout.plane,
                               .winners = planes + 4 * layout.plane};
    const float fill = (float)task->outputs->encoding.fill;
    copy_tile(task, layout, election.codes);
    for (ptrdiff_t i = 0; i < layout.plane; i++) {
        election.votes[i] = 0;
        election.winners[i] = fill;
    }
    bool is_present[256] = {false};
    find_present_codes(task->inputs, is_present);
    for (int code = 0; code < 256; code++)
        if (is_present[code])
            count_votes(layout, election, (float)code);

    for (int row = 0; row < area.height; row++) {
        const float *winners = election.winners + row * layout.pitch;
        const float *centres =
            election.codes + row * layout.pitch + layout.size / 2 * (layout.pitch + 1);
        uint8_t *restrict output = nadir_plane_at(task->outputs, area.x, area.y + row);
        for (int i = 0; i < area.width; i++) {
            const float code = nadir_focal_output(settings, centres[i], winners[i]);
            output[i] = (uint8_t)(nadir_is_missing(code) ? fill : code);
        }
    }
}

NADIR_KERNELS(focal, {"focal-mean", mean}, {"focal-median", nadir_focal_median},
              {"focal-minimum", minimum}, {"focal-maximum", maximum},
              {"focal-deviation", deviation}, {"focal-majority", majority});
