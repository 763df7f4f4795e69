/* With many planes a vector holds neighbouring columns of the matrix, which takes a transposition
 * of the pixels. With few that would cost more than the products, so a vector holds pixels. */
#include "methods/spectra/doubles.h"
#include "methods/spectra/moments-maths.h"
#include "methods/spectra/panel-cpu.h"

enum {
    LANES = NADIR_DOUBLE_LANES,
    ROWS = 4,
    COLUMNS = 2 * LANES,
    BATCH = 64, /* pixels */

    FEW_PLANES = 24,  /* a multiple of ROWS */
    PARTIAL_SUMS = 8, /* of each entry, whatever the width of a vector */
    PLANE_PITCH = NADIR_PANEL + PARTIAL_SUMS,
};

/* The pixels of an area, or their differences from their neighbours. */
typedef struct {
    NadirRect area;
    bool takes_differences;
    NadirPanel panel, neighbours;
} Reader;

static void read_run(Reader *reader, int index)
{
    const NadirRect run = nadir_run_at(reader->area, index);
    nadir_panel_load(&reader->panel, run);
    if (!reader->takes_differences)
        return;
    nadir_panel_load(&reader->neighbours, (NadirRect){run.x + 1, run.y + 1, run.width, 1});
    const int energy = reader->panel.band_count - 1;
    for (int band = 0; band <= energy; band++) {
        float *restrict own = nadir_panel_band(&reader->panel, band);
        const float *other = nadir_panel_band(&reader->neighbours, band);
        if (band < energy) {
            for (int x = 0; x < run.width; x++)
                own[x] -= other[x];
        } else {
            for (int x = 0; x < run.width; x++)
                own[x] = nadir_pair_energy(own[x], other[x]);
        }
    }
}

/* For few planes. A pixel that does not count is zero in all. */
typedef struct {
    _Alignas(64) double planes[FEW_PLANES][PLANE_PITCH];
    _Alignas(64) double sums[FEW_PLANES][FEW_PLANES][PARTIAL_SUMS];
} PlaneSums;

/* `width` may reach into the panel's padding, where no pixel is usable. */
static void widen_planes(const NadirPanel *panel, int width, PlaneSums *restrict work)
{
    const int ones = panel->band_count - 1;
    const float *energies = nadir_panel_band(panel, ones);
    for (int band = 0; band < ones; band++) {
        const float *values = nadir_panel_band(panel, band);
        for (int x = 0; x < width; x++) {
            const float value = values[x];
            work->planes[band][x] = nadir_is_usable(energies[x]) ? value : 0.0F;
        }
    }
    for (int x = 0; x < width; x++)
        work->planes[ones][x] = nadir_is_usable(energies[x]) ? 1.0F : 0.0F;
}

/* ROWS rows by two columns of the matrix, for the partial sums from `first` on. */
static void add_plane_products(PlaneSums *work, int width, int row, int column, int first)
{
    NadirDoubles sums[ROWS][2];
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < 2; j++)
            sums[i][j] = nadir_doubles_load(&work->sums[row + i][column + j][first]);
    for (int x = first; x < width; x += PARTIAL_SUMS)
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < 2; j++)
                sums[i][j] =
                    nadir_doubles_fma(nadir_doubles_load(&work->planes[row + i][x]),
                                      nadir_doubles_load(&work->planes[column + j][x]), sums[i][j]);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < 2; j++)
            nadir_doubles_store(&work->sums[row + i][column + j][first], sums[i][j]);
}

static void sum_few_planes(const NadirTask *task, NadirMomentShape shape, Reader *reader,
                           double *matrix)
{
    PlaneSums *work = task->scratch(task, sizeof *work);
    if (work == NULL)
        return;
    memset(work, 0, sizeof *work);
    for (int i = 0; i < nadir_count_runs(reader->area); i++) {
        read_run(reader, i);
        const int width = nadir_divide_up(reader->panel.run.width, PARTIAL_SUMS) * PARTIAL_SUMS;
        widen_planes(&reader->panel, width, work);
        for (int row = shape.first_row / ROWS * ROWS; row < shape.side; row += ROWS)
            for (int column = 0; column < nadir_min(row + ROWS, shape.side); column += 2)
                for (int first = 0; first < PARTIAL_SUMS; first += LANES)
                    add_plane_products(work, width, row, column, first);
    }
    for (int row = shape.first_row; row < shape.side; row++)
        for (int column = 0; column <= row; column++)
            for (int i = 0; i < PARTIAL_SUMS; i++)
                matrix[nadir_moment_index(shape, row, column)] += work->sums[row][column][i];
}

/* For many planes. Rows of both arrays are `pitch` apart, which leaves room for whole tiles. */
typedef struct {
    NadirMomentShape shape;
    ptrdiff_t pitch;
    double *pixels, *sums;
} PixelSums;

static void add_tile(const PixelSums *work, int pixel_count, int row, int column)
{
    double *corner = work->sums + (row - work->shape.first_row) * work->pitch + column;
    NadirDoubles sums[ROWS][2];
    for (int i = 0; i < ROWS; i++) {
        sums[i][0] = nadir_doubles_load(corner + i * work->pitch);
        sums[i][1] = nadir_doubles_load(corner + i * work->pitch + LANES);
    }
    const double *pixel = work->pixels;
    for (int done = 0; done < pixel_count; done++, pixel += work->pitch) {
        NadirDoubles left = nadir_doubles_load(pixel + column);
        NadirDoubles right = nadir_doubles_load(pixel + column + LANES);
        for (int i = 0; i < ROWS; i++) {
            sums[i][0] += left * pixel[row + i];
            sums[i][1] += right * pixel[row + i];
        }
    }
    for (int i = 0; i < ROWS; i++) {
        nadir_doubles_store(corner + i * work->pitch, sums[i][0]);
        nadir_doubles_store(corner + i * work->pitch + LANES, sums[i][1]);
    }
}

static void add_batch(const PixelSums *work, const NadirPanel *panel, int start)
{
    int ones = work->shape.side - 1;
    int count = 0;
    for (int i = start; i < nadir_min(start + BATCH, panel->run.width); i++) {
        if (!nadir_is_usable(nadir_panel_band(panel, ones)[i]))
            continue;
        double *pixel = work->pixels + count * work->pitch;
        count++;
        for (int band = 0; band < ones; band++)
            pixel[band] = nadir_panel_band(panel, band)[i];
        pixel[ones] = 1;
    }
    for (int row = work->shape.first_row; row < work->shape.side; row += ROWS)
        for (int column = 0; column < nadir_min(row + ROWS, work->shape.side); column += COLUMNS)
            add_tile(work, count, row, column);
}

static void sum_many_planes(const NadirTask *task, NadirMomentShape shape, Reader *reader,
                            double *matrix)
{
    /* An odd number of cache lines, so that the pixels of a batch fall in different sets. */
    PixelSums work = {.shape = shape,
                      .pitch = (ptrdiff_t)(nadir_divide_up(shape.side + COLUMNS, 8) | 1) * 8};
    size_t size = sizeof(double) * work.pitch * (BATCH + shape.side - shape.first_row + ROWS);
    work.pixels = task->scratch(task, size);
    if (work.pixels == NULL)
        return;
    memset(work.pixels, 0, size);
    work.sums = work.pixels + BATCH * work.pitch;

    for (int i = 0; i < nadir_count_runs(reader->area); i++) {
        read_run(reader, i);
        for (int start = 0; start < reader->panel.run.width; start += BATCH)
            add_batch(&work, &reader->panel, start);
    }
    for (int row = shape.first_row; row < shape.side; row++)
        memcpy(matrix + nadir_moment_index(shape, row, 0),
               work.sums + (row - shape.first_row) * work.pitch, sizeof(double) * (row + 1));
}

/* Once a reader's memory has been refused, so is all other. */
static void sum_matrix(const NadirTask *task, NadirMomentShape shape, Reader *reader,
                       double *matrix)
{
    if (shape.side <= FEW_PLANES)
        sum_few_planes(task, shape, reader, matrix);
    else
        sum_many_planes(task, shape, reader, matrix);
}

static void moments(const NadirTask *task)
{
    const NadirMomentSettings *settings = task->settings;
    const NadirMomentShape shape = settings->shape;
    double *matrices = task->partials;
    Reader reader = {.area = task->area, .panel = nadir_panel_new(task, 0, shape.side)};
    sum_matrix(task, shape, &reader, matrices);

    const NadirRect paired = {0, 0, task->inputs->grid_width - 1, task->inputs->grid_height - 1};
    reader.area = nadir_rect_intersect(task->area, paired);
    if (!settings->has_differences || nadir_rect_is_empty(reader.area))
        return;
    reader.takes_differences = true;
    reader.neighbours = nadir_panel_new(task, 0, shape.side);
    sum_matrix(task, shape, &reader, matrices + nadir_moment_count(shape));
}

NADIR_KERNELS(moments, {"moments", moments});
