#include "methods/spectra/panel-cpu.h"
#include "methods/spectra/search-maths.h"

enum {
    GROUP = 8,    /* bands that are streamed side by side */
    STRETCH = 32, /* pixels between prefetches */
    BYTES_AHEAD = 2048,
};

static const float *energies_of(const NadirTask *task, NadirRect run)
{
    return nadir_plane_at(&task->inputs[task->input_count - 1], run.x, run.y);
}

/* Updates the best candidate from the usable pixels of a run, by the magnitude of their scores.
 * Gives the highest of those, or -1. */
static float update_best(const NadirTask *task, NadirRect run, const float *scores)
{
    const float *energies = energies_of(task, run);
    int32_t highest = -1; /* floats without a sign are ordered as their bits are */
    for (int i = 0; i < run.width; i++)
        highest = nadir_max(highest, (int32_t)(nadir_float_to_bits(scores[i]) & INT32_MAX) |
                                         -(int32_t)!nadir_is_usable(energies[i]));
    if (highest < 0)
        return -1;

    NadirCandidate *best = task->partials;
    float score = nadir_float_from_bits(highest);
    for (int i = 0; i < run.width && nadir_rank(score, task->area, run.x, run.y) > best->rank;
         i++) {
        if (fabsf(scores[i]) == score && nadir_is_usable(energies[i])) {
            uint64_t rank = nadir_rank(score, task->area, run.x + i, run.y);
            if (rank > best->rank)
                best->rank = rank;
            break;
        }
    }
    return score;
}

static void score_energy(const NadirTask *task)
{
    for (int i = 0; i < nadir_count_runs(task->area); i++) {
        NadirRect run = nadir_run_at(task->area, i);
        update_best(task, run, energies_of(task, run));
    }
}

/* A group of bands that are read as they are stored. No data needs no care, since the energy rules
 * those pixels out. */
typedef struct {
    const char *rows[GROUP];
    float gains[GROUP], offsets[GROUP], weights[GROUP];
} Group;

NADIR_INLINE void add_stretch(const Group *group, NadirSampleType type, bool has_offsets, int start,
                              int end, float *restrict sums)
{
#pragma GCC ivdep
    for (int x = start; x < end; x++) {
        float sum = sums[x];
        for (int i = 0; i < GROUP; i++) {
            const void *row = group->rows[i];
            float value = type == NADIR_FLOAT32 ? ((const float *)row)[x]
                          : type == NADIR_UINT8 ? (float)((const uint8_t *)row)[x]
                          : type == NADIR_INT16 ? (float)((const int16_t *)row)[x]
                                                : (float)((const uint16_t *)row)[x];
            value *= group->gains[i];
            sum += group->weights[i] * (has_offsets ? value + group->offsets[i] : value);
        }
        sums[x] = sum;
    }
}

/* Fewer bands than a group are made up by the last one, without weight. */
NADIR_INLINE void add_stored(const NadirPlane *planes, int count, NadirSampleType type,
                             bool has_offsets, const float *weights, NadirRect area, float *sums)
{
    Group group;
    for (int i = 0; i < GROUP; i++) {
        const NadirPlane *plane = &planes[nadir_min(i, count - 1)];
        bool is_linear = plane->transfer.kind == NADIR_TRANSFER_LINEAR;
        group.rows[i] = nadir_plane_at(plane, area.x, area.y);
        group.gains[i] = is_linear ? plane->transfer.gain : 1;
        group.offsets[i] = is_linear ? plane->transfer.offset : 0;
        group.weights[i] = i < count ? weights[i] : 0;
    }
    ptrdiff_t size = nadir_sample_size(type);
    ptrdiff_t pitch = planes->pitch;
    for (int y = 0; y < area.height; y++, sums += area.width) {
        ptrdiff_t ahead =
            nadir_min(BYTES_AHEAD / NADIR_PANEL / (int)size, area.height - 1 - y) * pitch;
        int x = 0;
        for (; x + STRETCH <= area.width; x += STRETCH) {
            for (int i = 0; i < GROUP; i++)
                nadir_prefetch(group.rows[i] + ahead + x * size, STRETCH * size);
            add_stretch(&group, type, has_offsets, x, x + STRETCH, sums);
        }
        add_stretch(&group, type, has_offsets, x, area.width, sums);
        for (int i = 0; i < GROUP; i++)
            group.rows[i] += pitch;
    }
}

/* False if the group is not all of this type, or needs more than a linear transfer. */
NADIR_INLINE bool add_group(const NadirPlane *planes, int count, NadirSampleType type,
                            const float *weights, NadirRect area, float *sums)
{
    bool has_offsets = false;
    for (int i = 0; i < count; i++) {
        if (planes[i].encoding.type != type || planes[i].pitch != planes->pitch ||
            planes[i].transfer.kind > NADIR_TRANSFER_LINEAR)
            return false;
        has_offsets = has_offsets || planes[i].transfer.offset != 0;
    }
    if (has_offsets)
        add_stored(planes, count, type, true, weights, area, sums);
    else
        add_stored(planes, count, type, false, weights, area, sums);
    return true;
}

static void add_band(const NadirPlane *plane, float weight, NadirRect area, float *restrict sums)
{
    _Alignas(64) float buffer[NADIR_PANEL];
    for (int y = 0; y < area.height; y++, sums += area.width) {
        const float *values = nadir_row_values(plane, area.x, area.y + y, area.width, buffer);
        for (int x = 0; x < area.width; x++)
            sums[x] += weight * values[x];
    }
}

/* Spares most rows the reading of their energies. A score of no data counts as the highest. */
static bool may_beat_best(const NadirTask *task, const float *scores, int count)
{
    int32_t highest = 0;
    for (int i = 0; i < count; i++)
        highest = nadir_max(highest, (int32_t)(nadir_float_to_bits(scores[i]) & INT32_MAX));
    const NadirCandidate *best = task->partials;
    return best->rank == 0 || !(nadir_float_from_bits(highest) < nadir_rank_score(best->rank));
}

/* One product for each sample leaves this bound by memory, so it reads whole planes in turn. */
static void score_probe(const NadirTask *task, const NadirSearch *search)
{
    NadirRect area = task->area;
    size_t size = sizeof(float) * area.width * area.height;
    float *sums = task->scratch(task, size);
    if (sums == NULL)
        return;
    memset(sums, 0, size);

    for (int band = 0; band < search->dimension;) {
        const NadirPlane *planes = &task->inputs[band];
        const float *weights = &search->weights[band];
        int count = nadir_min(GROUP, search->dimension - band);
        bool is_group = add_group(planes, count, NADIR_FLOAT32, weights, area, sums) ||
                        add_group(planes, count, NADIR_UINT8, weights, area, sums) ||
                        add_group(planes, count, NADIR_INT16, weights, area, sums) ||
                        add_group(planes, count, NADIR_UINT16, weights, area, sums);
        if (!is_group)
            add_band(planes, *weights, area, sums);
        band += is_group ? count : 1;
    }
    for (int y = 0; y < area.height; y++, sums += area.width)
        if (may_beat_best(task, sums, area.width))
            update_best(task, nadir_run_at(area, y), sums);
}

/* For OSP the residuals, and for N-FINDR the factors by which the simplex would grow. */
static float score_run(const NadirTask *task, const NadirSearch *search, NadirPanel *panel,
                       NadirRect run)
{
    _Alignas(64) double dots[NADIR_PANEL_ROWS][NADIR_PANEL], exact[NADIR_PANEL];
    bool is_osp = search->method == NADIR_SEARCH_OSP;
    int found = search->progress->found;
    nadir_panel_load(panel, run);
    if (is_osp)
        nadir_panel_exact_squares(panel, exact);
    else
        memset(exact, 0, sizeof exact);

    for (int row = 0; row < found; row++) {
        const double *weights = nadir_search_row(search, row);
        const double *dot = dots[row % NADIR_PANEL_ROWS];
        if (row % NADIR_PANEL_ROWS == 0)
            nadir_panel_exact_dots(panel, weights, search->row_length, found - row, dots);
        for (int i = 0; is_osp && i < run.width; i++)
            exact[i] -= dot[i] * dot[i];
        for (int i = 0; !is_osp && i < run.width; i++) {
            double factor = fabs(dot[i] + weights[search->dimension]);
            exact[i] = factor > exact[i] ? factor : exact[i];
        }
    }
    float scores[NADIR_PANEL];
    for (int i = 0; i < run.width; i++)
        scores[i] = nadir_higher((float)exact[i], 0);
    return update_best(task, run, scores);
}

static void score_all(const NadirTask *task, const NadirSearch *search)
{
    NadirPanel panel = nadir_panel_new(task, search->first_scored, search->dimension);
    for (int i = 0; panel.values != NULL && i < nadir_count_runs(task->area); i++)
        score_run(task, search, &panel, nadir_run_at(task->area, i));
}

/* Residuals only shrink, so a segment whose bound is below the best score so far is passed over.
 * The segments come in classes of falling bounds, so that a high score is met early. */
static void score_promising(const NadirTask *task, const NadirSearch *search)
{
    NadirPanel panel = nadir_panel_new(task, 0, search->dimension);
    const NadirCandidate *best = task->partials;
    NadirRect area = task->area;
    ptrdiff_t pitch = nadir_divide_up(task->inputs->grid_width, NADIR_SEGMENT);
    float *bounds = search->bounds + area.y * pitch + area.x / NADIR_SEGMENT;
    int columns = nadir_divide_up(area.width, NADIR_SEGMENT);
    bool *is_done = task->scratch(task, (size_t)columns * area.height);
    if (is_done == NULL)
        return;
    memset(is_done, 0, (size_t)columns * area.height);

    for (float level = INFINITY; level >= nadir_rank_score(best->rank);) {
        float highest = -1;
        for (int i = 0; i < columns * area.height; i++) {
            float *bound = &bounds[i / columns * pitch + i % columns];
            if (is_done[i] || *bound < nadir_rank_score(best->rank))
                continue;
            is_done[i] = *bound >= 0.9F * level;
            if (is_done[i])
                *bound =
                    score_run(task, search, &panel, nadir_rect_cell(area, NADIR_SEGMENT, 1, i));
            else
                highest = nadir_higher(highest, *bound);
        }
        level = highest;
    }
}

static void search_round(const NadirTask *task)
{
    const NadirSearch *search = task->settings;
    if (search->progress->found == 0)
        score_energy(task);
    else if (search->method == NADIR_SEARCH_GS)
        score_probe(task, search);
    else if (search->bounds != NULL)
        score_promising(task, search);
    else
        score_all(task, search);

    NadirCandidate *best = task->partials;
    best->pixel = nadir_rank_pixel(best->rank, task->area);
    for (int i = 0; best->rank != 0 && i < search->input_count; i++)
        nadir_row_copy(&task->inputs[i], best->pixel.x, best->pixel.y, 1,
                       nadir_candidate_spectrum(best) + i);
}

NADIR_KERNELS(search, {"search-round", search_round});
