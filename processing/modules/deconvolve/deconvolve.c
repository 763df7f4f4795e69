/* Restoration of the modulation transfer function by a spatial Wiener kernel, after Monescillo
 * Álvarez 2009, or convolution with the user's own table. */
#include "methods/filters/filter.h"
#include "modules/deconvolve/deconvolve-maths.h"
#include "source/formats/table.h"

#include <complex.h>

enum {
    MAX_SIDE = 101,
    DFT_SIZE = 256,
    FREQUENCIES = DFT_SIZE / 2 + 1, /* the rest are their mirror images */
};

/* Both sides are odd. */
typedef struct {
    int rows, columns;
    double weights[];
} Kernel;

static Kernel *new_kernel(int rows, int columns)
{
    Kernel *kernel = g_malloc0(sizeof(Kernel) + sizeof(double) * rows * columns);
    kernel->rows = rows;
    kernel->columns = columns;
    return kernel;
}

/* The index of the weight that lies x and y from the centre. */
static int weight_index(const Kernel *kernel, int x, int y)
{
    return (y + kernel->rows / 2) * kernel->columns + x + kernel->columns / 2;
}

static gboolean check_table(const NadirTable *table, const char *path, GError **error)
{
    int rows = table->row_count;
    int columns = table->column_count;
    if (rows > MAX_SIDE || columns > MAX_SIDE)
        return nadir_fail_file(error, path,
                               _("The kernel has %d rows of %d numbers. The limit is %d each way."),
                               rows, columns, MAX_SIDE);
    if (rows % 2 == 0 || columns % 2 == 0)
        return nadir_fail_file(
            error, path,
            _("The kernel is of even size, with %d rows of %d numbers. Both must "
              "be odd, so that it has a centre."),
            rows, columns);
    for (int i = 0; i < rows * columns; i++)
        if (fabs(table->values[i]) > 1e30)
            return nadir_fail_file(error, path, _("The kernel holds a number beyond ±1e30."));
    return TRUE;
}

static void *load_kernel(const char *path, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirTable *table = nadir_table_load(arena, path, NADIR_TABLE_COMPLETE, error);
    if (table == NULL || !check_table(table, path, error))
        return NULL;
    Kernel *kernel = new_kernel(table->row_count, table->column_count);
    memcpy(kernel->weights, table->values, sizeof(double) * kernel->rows * kernel->columns);
    return kernel;
}

static const NadirParameter parameters[] = {
    {"sigma", N_("Blur"), N_("The standard deviation of the Gaussian blur to undo"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "1", .unit = "px", .range = {0, 25},
     .slider = {0.1, 3}, .digits = 2, .unless = "kernel"},
    {"nsr", N_("Noise-to-signal ratio"),
     N_("The ratio of noise power to signal power: the lower, the sharper and the noisier"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.01", .range = {1e-12, 1e6},
     .slider = {0.001, 1}, .logarithmic = TRUE, .digits = 4, .unless = "kernel"},
    {"size", N_("Kernel size"), N_("The side of the Wiener kernel, an odd number"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "11", .unit = "px", .range = {1, MAX_SIDE},
     .slider = {3, 31}, .stride = 2, .unless = "kernel"},
    {"kernel", N_("Custom kernel"),
     N_("A text table with odd sides, to convolve with instead of the Wiener kernel"),
     .type = NADIR_PARAMETER_FILE, .load = load_kernel, .unload = g_free,
     .section = N_("Advanced")},
    {"clamp", N_("Saturate at"), N_("Limits the result to the range from 0 to this"),
     .type = NADIR_PARAMETER_NUMBER, .range = {0, 1e30}, .section = N_("Advanced")},
    {0},
};

/* The middle of the inverse DFT of H / (H² + K). That is real and even, so cosines will do. */
static Kernel *new_wiener_kernel(double sigma, double noise_to_signal, int side)
{
    double transfer[FREQUENCIES], cosines[DFT_SIZE], repeats[FREQUENCIES];
    for (int i = 0; i < DFT_SIZE; i++)
        cosines[i] = cos(2 * G_PI * i / DFT_SIZE);
    for (int u = 0; u < FREQUENCIES; u++) {
        transfer[u] = exp(-2 * pow(G_PI * sigma * u / DFT_SIZE, 2));
        repeats[u] = (u == 0 || u == FREQUENCIES - 1 ? 1.0 : 2.0) / DFT_SIZE;
    }

    int radius = side / 2;
    Kernel *kernel = new_kernel(side, side);
    for (int v = 0; v < FREQUENCIES; v++) {
        double across[MAX_SIDE / 2 + 1] = {0};
        for (int u = 0; u < FREQUENCIES; u++) {
            double blur = transfer[u] * transfer[v];
            double gain = repeats[u] * repeats[v] * blur / (blur * blur + noise_to_signal);
            for (int x = 0; x <= radius; x++)
                across[x] += gain * cosines[u * x % DFT_SIZE];
        }
        for (int y = -radius; y <= radius; y++)
            for (int x = -radius; x <= radius; x++)
                kernel->weights[weight_index(kernel, x, y)] +=
                    across[abs(x)] * cosines[v * abs(y) % DFT_SIZE];
    }
    return kernel;
}

static double sum_weights(const Kernel *kernel)
{
    double sum = 0;
    for (int i = 0; i < kernel->rows * kernel->columns; i++)
        sum += kernel->weights[i];
    return sum;
}

static const Kernel *design_kernel(const NadirBuild *build, GError **error)
{
    int side = (int)nadir_build_number(build, "size");
    if (side % 2 == 0) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("--size must be odd, so that the kernel has a centre, and %d is even."),
                    side);
        return NULL;
    }
    double noise_to_signal = nadir_build_number(build, "nsr");
    Kernel *kernel = nadir_arena_keep(
        build->arena, new_wiener_kernel(nadir_build_number(build, "sigma"), noise_to_signal, side),
        g_free);

    /* Uncut, the weights would add up to 1 / (1 + K). */
    double sum = sum_weights(kernel);
    double kept = sum * (1 + noise_to_signal);
    if (fabs(kept) < 1e-6) {
        g_set_error(
            error, NADIR_ERROR, NADIR_ERROR_USAGE,
            _("A kernel of this size adds up to zero, and cannot be scaled. Change --size."));
        return NULL;
    }
    if (kept < 0.5 || kept > 2)
        nadir_build_note(build,
                         _("A kernel of %d × %d is too small for this blur, and distorts the "
                           "picture. Raise --size or --nsr."),
                         side, side);
    for (int i = 0; i < side * side; i++)
        kernel->weights[i] /= sum;
    return kernel;
}

/* For a preview: shares each weight among the four nearest pixels of a coarser grid. */
static Kernel *new_reduced_kernel(const Kernel *kernel, int factor)
{
    Kernel *reduced = new_kernel(2 * nadir_divide_up(kernel->rows / 2, factor) + 1,
                                 2 * nadir_divide_up(kernel->columns / 2, factor) + 1);
    for (int i = 0; i < kernel->rows * kernel->columns; i++) {
        int column = i % kernel->columns - kernel->columns / 2;
        int row = i / kernel->columns - kernel->rows / 2;
        double x = (double)column / factor;
        double y = (double)row / factor;
        for (int near_y = (int)floor(y); near_y <= (int)ceil(y); near_y++)
            for (int near_x = (int)floor(x); near_x <= (int)ceil(x); near_x++)
                reduced->weights[weight_index(reduced, near_x, near_y)] +=
                    kernel->weights[i] * (1 - fabs(x - near_x)) * (1 - fabs(y - near_y));
    }
    return reduced;
}

static NadirConvolution *new_convolution(const Kernel *kernel, size_t *size)
{
    NadirConvolution shape = {.rows = MAX(kernel->rows, 3), .columns = MAX(kernel->columns, 3)};
    *size = sizeof shape + sizeof(float) * shape.rows * shape.columns;
    NadirConvolution *convolution = g_malloc0(*size);
    *convolution = shape;
    float *weights = (float *)nadir_convolution_weights(convolution);
    float *centre = weights + shape.rows * shape.columns / 2;
    for (int y = -kernel->rows / 2; y <= kernel->rows / 2; y++)
        for (int x = -kernel->columns / 2; x <= kernel->columns / 2; x++)
            centre[y * shape.columns + x] = (float)kernel->weights[weight_index(kernel, -x, -y)];
    return convolution;
}

static const Kernel *choose_kernel(const NadirBuild *build, GError **error)
{
    const NadirValue *file = nadir_step_get(build->step, "kernel");
    if (build->exact != NULL)
        return nadir_arena_keep(
            build->arena, new_reduced_kernel(build->exact->detail, 1 << build->level), g_free);
    return file != NULL ? file->contents : design_kernel(build, error);
}

static const NadirImage *build_deconvolve(NadirBuild *build, const NadirImage *input,
                                          GError **error)
{
    static const NadirOperation operation = {.name = "convolve", .takes_tiled_planes = TRUE};
    const Kernel *kernel = choose_kernel(build, error);
    build->detail = kernel;
    if (kernel == NULL)
        return NULL;

    NadirNode node = {.operation = &operation};
    g_autofree NadirConvolution *convolution = new_convolution(kernel, &node.settings_size);
    node.settings = convolution;
    NadirImage *output =
        nadir_filter_bands(build, input, node, nadir_convolution_reach(convolution), error);

    const NadirValue *ceiling = nadir_step_get(build->step, "clamp");
    if (output == NULL || ceiling == NULL)
        return output;
    for (int i = 0; i < output->band_count; i++)
        if (nadir_filter_takes(output, i))
            output->signals[i].transfer = (NadirTransfer){
                .kind = NADIR_TRANSFER_CLAMPED, .gain = 1, .ceiling = (float)ceiling->numbers[0]};
    return output;
}

/* The size of the frequency response, by Horner's rule. Frequencies are in cycles per pixel. */
static double response(const void *filter, double across, double down)
{
    const Kernel *kernel = filter;
    double complex next_column = cexp(2 * G_PI * I * across);
    double complex next_row = cexp(2 * G_PI * I * down);
    double complex sum = 0;
    for (int y = 0; y < kernel->rows; y++) {
        double complex row = 0;
        for (int x = 0; x < kernel->columns; x++)
            row = row * next_column + kernel->weights[y * kernel->columns + x];
        sum = sum * next_row + row;
    }
    return cabs(sum);
}

/* By how much the standard deviation of white noise grows. */
static double noise_gain(const Kernel *kernel)
{
    double power = 0;
    for (int i = 0; i < kernel->rows * kernel->columns; i++)
        power += kernel->weights[i] * kernel->weights[i];
    return sqrt(power);
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    json_object_set_double_member(result, "zero_frequency_gain", sum_weights(stage->detail));
    json_object_set_double_member(result, "noise_gain", noise_gain(stage->detail));
    return TRUE;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    insight->summary = nadir_arena_printf(insight->arena, _("Noise is multiplied by %.3g"),
                                          noise_gain(stage->detail));
    nadir_insight_plot_response(insight, response, stage->detail);
    return TRUE;
}

const NadirModule nadir_module_deconvolve = {
    .name = "deconvolve",
    .title = N_("Deconvolution"),
    .help = N_("Undoes the blur of the optics with a Wiener kernel, or convolves with your own."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples =
        (const char *const[]){"--sigma 0.8 --nsr 0.02", "--kernel kernel.csv --clamp 255", NULL},
    .is_per_band = TRUE,
    .build = build_deconvolve,
    .report = report,
    .explain = explain,
};
