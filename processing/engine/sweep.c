#include "engine/sweep.h"

#include "base/error.h"
#include "base/hash.h"
#include "engine/analysis.h"
#include "engine/upload.h"

static const size_t download_bytes = (size_t)64 << 20;

enum {
    MIN_STRIP_ROWS = 16 /* below which a shortage of memory leaves the work to the CPU */
};

typedef struct {
    NadirRun *run;
    const NadirSweep *sweep;
    int first; /* the first tile not yet taken */
    NadirEvaluator evaluator;
    const NadirPlane *downloaded;
    atomic_int finished;
} Pass;

NadirRect nadir_sweep_area_of(const NadirSweep *sweep, int signal, NadirRect tiles)
{
    return sweep->area_of != NULL ? sweep->area_of(signal, tiles, sweep->data) : tiles;
}

static NadirRect *list_areas(const NadirSweep *sweep, NadirRect tiles, int first, int count)
{
    NadirRect *areas = g_new(NadirRect, count);
    for (int i = 0; i < count; i++)
        areas[i] = nadir_sweep_area_of(sweep, first + i, tiles);
    return areas;
}

static NadirDemand find_demand(const NadirSweep *sweep)
{
    const NadirNode *node = sweep->signals[0].node;
    double pixels = 0;
    for (int i = 0; i < sweep->tile_count; i++)
        pixels += (double)sweep->tiles[i].width * sweep->tiles[i].height;
    return (NadirDemand){.signals = sweep->signals,
                         .signal_count = sweep->signal_count,
                         .share = pixels / node->width / node->height,
                         .is_analysis = sweep->is_analysis};
}

static void report_progress(Pass *pass, int more_tiles)
{
    int finished = atomic_fetch_add(&pass->finished, more_tiles) + more_tiles;
    if (pass->run->progress != NULL)
        pass->run->progress((double)finished / pass->sweep->tile_count, pass->run->progress_data);
}

int nadir_sweep_count_parts(const NadirSweep *sweep)
{
    return sweep->part_size > 0 ? nadir_divide_up(sweep->signal_count, sweep->part_size) : 1;
}

static gboolean deliver_part(int index, gpointer data, GError **error)
{
    Pass *pass = data;
    const NadirSweep *sweep = pass->sweep;
    if (!nadir_ranks_check(pass->run->ranks, error))
        return FALSE;
    int parts = nadir_sweep_count_parts(sweep);
    int first = index % parts * sweep->part_size;
    gboolean is_last = index % parts == parts - 1;
    int count = is_last ? sweep->signal_count - first : sweep->part_size;
    int tile = pass->first + index / parts;
    g_autofree NadirRect *areas = list_areas(sweep, sweep->tiles[tile], first, count);
    g_autofree NadirPlane *planes = g_new0(NadirPlane, count);

    gboolean done = TRUE;
    if (pass->downloaded != NULL) {
        for (int i = 0; i < count; i++)
            planes[i] = nadir_plane_view(&pass->downloaded[first + i], areas[i]);
    } else {
        nadir_read_ahead_begin_part(pass->evaluator.read_ahead, tile);
        done =
            nadir_evaluate(&pass->evaluator, sweep->signals + first, areas, count, planes, error);
        nadir_read_ahead_end_part(pass->evaluator.read_ahead, tile);
    }
    done = done && sweep->take_tile(pass->first * parts + index, planes, sweep->data, error);
    nadir_planes_clear(planes, count);
    if (done && is_last)
        report_progress(pass, 1);
    return done;
}

static gboolean deliver_tiles(Pass *pass, int count, GError **error)
{
    NadirWorkers *workers = pass->run->engine->workers;
    count *= nadir_sweep_count_parts(pass->sweep);
    if (pass->run->is_urgent)
        return nadir_workers_run_first(workers, count, deliver_part, pass, error);
    return nadir_workers_run(workers, count, deliver_part, pass, error);
}

/* Chooses the tallest strips whose planes fit. Heights are powers of two, so that most changes to a
 * pipeline keep the strips that it has cached. */
static NadirDemand plan_strips(const Pass *pass, NadirBackend *gpu)
{
    NadirDemand demand = find_demand(pass->sweep);
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(demand.signals, demand.signal_count);
    double source_bytes = 0, computed_bytes = 1;
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *node = nodes->pdata[i];
        if (node->operation->analyse != NULL)
            continue;
        const double bytes = nadir_node_count_bytes(node);
        if (node->operation->read != NULL)
            source_bytes += bytes;
        else
            computed_bytes += bytes;
        demand.scene_rows = MAX(demand.scene_rows, node->height);
    }
    double room = (double)gpu->strip_bytes;
    demand.has_whole_sources = source_bytes <= room;
    double fitting_rows =
        demand.scene_rows * room / (computed_bytes + (demand.has_whole_sources ? 0 : source_bytes));
    demand.strip_rows =
        fitting_rows >= demand.scene_rows ? demand.scene_rows : 1 << ilogb(MAX(fitting_rows, 1.0));

    /* A drag holds two pictures' planes at a time, and what the cache spares of earlier ones. */
    double needed = source_bytes + 2 * computed_bytes;
    if (pass->run->is_live)
        nadir_pool_reserve(gpu->pool, (size_t)(needed + MIN(8 * needed, nadir_spare_bytes(gpu))));
    return demand;
}

static int rows_at_once(const NadirSweep *sweep, const NadirDemand *demand)
{
    const NadirNode *node = sweep->signals[0].node;
    size_t rows = (size_t)demand->strip_rows * node->height / demand->scene_rows;
    if (sweep->take_strip == NULL)
        rows = MIN(rows, download_bytes / (sizeof(float) * node->width * sweep->signal_count));
    return (int)rows;
}

/* Takes tiles while they add no more rows than allowed, and so always whole rows of tiles. */
static int group_tiles(const Pass *pass, int rows, NadirRect *area)
{
    const NadirSweep *sweep = pass->sweep;
    *area = sweep->tiles[pass->first];
    int end = pass->first + 1;
    for (; end < sweep->tile_count; end++) {
        NadirRect grown = nadir_rect_union(*area, sweep->tiles[end]);
        if (grown.height > MAX(rows, area->height))
            break;
        *area = grown;
    }
    return end - pass->first;
}

static gboolean deliver_downloaded(Pass *pass, NadirBackend *gpu, const NadirStrip *strip,
                                   GError **error)
{
    int count = pass->sweep->signal_count;
    g_autofree NadirPlane *planes = g_new0(NadirPlane, count);
    gboolean done = TRUE;
    for (int i = 0; done && i < count; i++) {
        planes[i] = strip->planes[i];
        done = nadir_backend_allocate_plane(gpu, gpu->pinned, &planes[i], error);
        if (done)
            nadir_backend_copy(gpu, &planes[i], &strip->planes[i]);
    }
    done = nadir_backend_finish(gpu, done ? error : NULL) && done;

    pass->downloaded = planes;
    done = done && deliver_tiles(pass, strip->count, error);
    pass->downloaded = NULL;
    nadir_planes_clear(planes, count);
    return done;
}

static gboolean deliver_strip(Pass *pass, int rows, GError **error)
{
    const NadirSweep *sweep = pass->sweep;
    NadirBackend *gpu = pass->evaluator.backend;
    g_autofree NadirPlane *planes = g_new0(NadirPlane, sweep->signal_count);
    NadirRect area;
    int tile_count = group_tiles(pass, rows, &area);
    NadirStrip strip = {
        .first = pass->first, .count = tile_count, .device = gpu->device, .planes = planes};
    g_autofree NadirRect *areas = list_areas(sweep, area, 0, sweep->signal_count);

    g_mutex_lock(&pass->run->engine->gpu_turn);
    gboolean done = nadir_evaluate(&pass->evaluator, sweep->signals, areas, sweep->signal_count,
                                   planes, error) &&
                    nadir_backend_finish(gpu, error);
    g_mutex_unlock(&pass->run->engine->gpu_turn);

    if (done && sweep->take_strip != NULL) {
        done = sweep->take_strip(&strip, sweep->data, error);
        report_progress(pass, done ? strip.count : 0);
    } else if (done) {
        done = deliver_downloaded(pass, gpu, &strip, error);
    }
    nadir_planes_clear(planes, sweep->signal_count);
    if (done)
        pass->first += strip.count;
    return done;
}

static gboolean deliver_strips(Pass *pass, NadirBackend *gpu, const NadirDemand *demand,
                               GError **error)
{
    g_autoptr(NadirSchedule) schedule = nadir_schedule_new(pass->run, gpu, demand);
    pass->evaluator = (NadirEvaluator){.run = pass->run, .backend = gpu, .schedule = schedule};
    while (pass->first < pass->sweep->tile_count)
        if (!nadir_ranks_check(pass->run->ranks, error) ||
            !deliver_strip(pass, rows_at_once(pass->sweep, demand), error))
            return FALSE;
    return TRUE;
}

/* A failure of the device itself is no error: it leaves the remaining tiles to the CPU. */
static gboolean sweep_on_gpu(Pass *pass, NadirBackend *gpu, GError **error)
{
    g_autoptr(GError) failure = NULL;
    while (TRUE) {
        NadirDemand demand = plan_strips(pass, gpu);
        g_clear_error(&failure);
        if (deliver_strips(pass, gpu, &demand, &failure))
            return TRUE;
        if (!g_error_matches(failure, NADIR_ERROR, NADIR_ERROR_DEVICE_MEMORY))
            break;
        if (demand.strip_rows <= MIN_STRIP_ROWS && !demand.has_whole_sources) {
            failure->code = NADIR_ERROR_DEVICE;
            break;
        }
        gpu->strip_bytes = gpu->strip_bytes / 2;
    }
    if (!g_error_matches(failure, NADIR_ERROR, NADIR_ERROR_DEVICE)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    nadir_engine_abandon_gpu(pass->run->engine, failure);
    return TRUE;
}

static gboolean sweep_on_cpu(Pass *pass, GError **error)
{
    NadirBackend *cpu = pass->run->engine->cpu;
    NadirDemand demand = find_demand(pass->sweep);
    g_autoptr(NadirSchedule) schedule = nadir_schedule_new(pass->run, cpu, &demand);
    g_autoptr(NadirReadAhead) read_ahead =
        nadir_read_ahead_new(pass->run, schedule, pass->sweep, pass->first);
    pass->evaluator = (NadirEvaluator){.run = pass->run,
                                       .backend = cpu,
                                       .schedule = schedule,
                                       .gives_tiled_planes = pass->sweep->takes_tiled_planes,
                                       .read_ahead = read_ahead};
    return deliver_tiles(pass, pass->sweep->tile_count - pass->first, error);
}

static gboolean wait_for_device(NadirRun *run, const NadirSweep *sweep, GError **error)
{
    if (run->engine->is_opening && sweep->tile_count > 0)
        nadir_decode_ahead(run, sweep->signals, sweep->signal_count,
                           nadir_rect_union(sweep->tiles[0], sweep->tiles[sweep->tile_count - 1]));
    return nadir_engine_wait_for_device(run->engine, error);
}

gboolean nadir_sweep(NadirRun *run, const NadirSweep *sweep, GError **error)
{
    if (!nadir_run_prepare(run, sweep->signals, sweep->signal_count, error) ||
        (!run->cpu_only && !wait_for_device(run, sweep, error)))
        return FALSE;

    Pass pass = {.run = run, .sweep = sweep};
    NadirBackend *gpu = run->cpu_only ? NULL : nadir_engine_gpu(run->engine);
    if (gpu != NULL && sweep->tile_count > 0 && !sweep_on_gpu(&pass, gpu, error))
        return FALSE;
    return pass.first == sweep->tile_count || sweep_on_cpu(&pass, error);
}

NadirRect *nadir_tiles_new(NadirRect area, int side, int *count)
{
    *count = nadir_rect_count_cells(area, side, side);
    NadirRect *tiles = g_new(NadirRect, *count);
    for (int i = 0; i < *count; i++)
        tiles[i] = nadir_rect_cell(area, side, side, i);
    return tiles;
}

/* Rows of an area, band after band. */
typedef struct {
    NadirEngine *engine;
    NadirRect area;
    int count;
    float *values;
    int rows_taken; /* from the ranks' strips */
} Reading;

static size_t reading_size(const Reading *reading)
{
    return sizeof(float) * reading->count * reading->area.width * reading->area.height;
}

static gboolean store_values(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    const Reading *reading = data;
    NadirRect area = reading->area;
    for (int i = 0; i < reading->count; i++) {
        size_t row = (size_t)i * area.height + (planes[i].area.y - area.y);
        float *corner = reading->values + row * area.width + (planes[i].area.x - area.x);
        nadir_engine_load_values(reading->engine, &planes[i], corner, area.width);
    }
    return TRUE;
}

static void store_strip(const void *strip, size_t size, gpointer data)
{
    Reading *reading = data;
    size_t band_size = size / reading->count, width = reading->area.width;
    for (size_t i = 0; i < (size_t)reading->count; i++)
        memcpy(reading->values + (i * reading->area.height + reading->rows_taken) * width,
               (const char *)strip + i * band_size, band_size);
    reading->rows_taken += (int)(band_size / sizeof(float) / width);
}

float *nadir_read_values(NadirRun *run, const NadirSignal *signals, int count, NadirRect area,
                         GError **error)
{
    Reading mine = {.engine = run->engine,
                    .area = nadir_ranks_strip(run->ranks, area, NADIR_TILE),
                    .count = count};
    g_autofree float *strip = g_malloc(reading_size(&mine));
    mine.values = strip;
    NadirSweep sweep = {
        .signals = signals, .signal_count = count, .take_tile = store_values, .data = &mine};
    g_autofree NadirRect *tiles = nadir_tiles_new(mine.area, NADIR_TILE, &sweep.tile_count);
    sweep.tiles = tiles;
    if (!nadir_sweep(run, &sweep, error))
        return NULL;
    if (run->ranks == NULL)
        return g_steal_pointer(&strip);

    Reading whole = {.engine = run->engine, .area = area, .count = count};
    g_autofree float *values = g_malloc(reading_size(&whole));
    whole.values = values;
    NadirSharing sharing = {.topic = nadir_hash_bytes(count, &area, sizeof area),
                            .data = strip,
                            .size = reading_size(&mine),
                            .take = store_strip,
                            .taker = &whole};
    return nadir_ranks_share(run->ranks, &sharing, error) ? g_steal_pointer(&values) : NULL;
}
