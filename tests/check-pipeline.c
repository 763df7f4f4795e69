/* Computes a pipeline in every way that must give the same answer. test_examples.py calls it with
 * each module's examples.
 *
 * check-pipeline STEPS SCENES   does that in the working folder, and prints the kernels that ran
 * check-pipeline kernels        prints all the kernels that there are
 * check-pipeline examples       prints each example's module, steps and choices of scenes
 * check-pipeline inputs         writes the examples' files into the working folder */
#include "base/error.h"
#include "engine/backend.h"
#include "engine/sweep.h"
#include "gpu-check/difference.h"
#include "gpu-check/examples.h"
#include "open.h"
#include "pipeline/recipe.h"
#include "raster/operations/pointwise.h"
#include "raster/operations/pyramid.h"
#include "simulate/example-inputs.h"

#include <glib/gstdio.h>

enum {
    EXIT_REFUSED = 3
};

static const size_t ample_memory = (size_t)256 << 20;
static const size_t small_memory = (size_t)1 << 20;

/* Between back ends and instruction sets, as a fraction of a band's largest value. */
static const double rounding_tolerance = 2e-5;

/* One way to compute a plan. */
typedef struct {
    const char *name;
    NadirEngineOptions options;
    const NadirDevice *device;
    gboolean in_pieces; /* asked for as the window does: live, band by band, in odd rectangles */
} Setup;

static Setup single_threaded(const char *name)
{
    return (Setup){.name = name, .options = {.thread_count = 1, .memory = ample_memory}};
}

typedef struct {
    float *values;
    char *results;
} Answer;

static void free_answer(Answer *answer)
{
    g_free(answer->values);
    g_free(answer->results);
    g_free(answer);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, free_answer)

/* The linker's --wrap sends every kernel through here. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(nadir_backend_run) __real_nadir_backend_run, __wrap_nadir_backend_run;

gboolean __wrap_nadir_backend_run(NadirBackend *backend, const char *kernel, const NadirTask *task,
                                  GError **error)
{
    printf("%s %s\n", backend->device != NULL ? "cuda" : "cpu", kernel);
    return __real_nadir_backend_run(backend, kernel, task, error);
}
// NOLINTEND(bugprone-reserved-identifier)

static void print_kernels(const char *backend, const NadirKernel *const *tables)
{
    for (; *tables != NULL; tables++)
        for (const NadirKernel *kernel = *tables; kernel->name != NULL; kernel++)
            printf("%s %s\n", backend, kernel->name);
}

#define require(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))

G_GNUC_NORETURN G_GNUC_PRINTF(1, 2) static void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(EXIT_FAILURE);
}

static void require_no_error(const char *setup, const GError *error)
{
    require(error == NULL, "%s: %s", setup, error->message);
}

static NadirEngine *start_engine(const Setup *setup)
{
    NadirEngine *engine = nadir_engine_new(&setup->options);
    if (setup->device != NULL)
        nadir_engine_use_device(engine, setup->device);
    return engine;
}

static float *read_whole(NadirRun *run, const NadirImage *image, GError **error)
{
    return nadir_read_values(run, image->signals, image->band_count,
                             nadir_grid_bounds(&image->grid), error);
}

static float *read_in_pieces(NadirRun *run, const NadirImage *image, GError **error)
{
    const int width = 131;
    const int height = 97;
    NadirRect all = nadir_grid_bounds(&image->grid);
    g_autofree float *values = g_new0(float, (size_t)all.width *all.height * image->band_count);
    for (int band = image->band_count - 1; band >= 0; band--) {
        for (int i = nadir_rect_count_cells(all, width, height) - 1; i >= 0; i--) {
            NadirRect piece = nadir_rect_cell(all, width, height, i);
            g_autofree float *part = nadir_read_values(run, &image->signals[band], 1, piece, error);
            if (part == NULL)
                return NULL;
            for (size_t row = 0; row < (size_t)piece.height; row++)
                memcpy(values + ((size_t)band * all.height + piece.y + row) * all.width + piece.x,
                       part + row * piece.width, piece.width * sizeof *part);
        }
    }
    return g_steal_pointer(&values);
}

static char *read_results(NadirRun *run, const NadirPlan *plan, GError **error)
{
    g_autoptr(JsonNode) results = nadir_plan_results(plan, run, error);
    return results != NULL ? json_to_string(results, FALSE) : NULL;
}

static Answer *compute(const NadirPlan *plan, const Setup *setup, GError **error)
{
    g_autoptr(NadirEngine) engine = start_engine(setup);
    g_auto(NadirRun) run = {.engine = engine, .is_live = setup->in_pieces};
    g_autoptr(Answer) answer = g_new0(Answer, 1);
    answer->values = setup->in_pieces ? read_in_pieces(&run, plan->output, error)
                                      : read_whole(&run, plan->output, error);
    if (answer->values != NULL)
        answer->results = read_results(&run, plan, error);
    const char *failure = nadir_engine_device_failure(engine);
    require(failure == NULL, "%s: %s", setup->name, failure);
    return answer->results != NULL ? g_steal_pointer(&answer) : NULL;
}

static void compare_band(const char *setup, const NadirImage *image, int band,
                         const float *expected, const float *found, double tolerance)
{
    size_t width = image->grid.width;
    NadirBandDifference difference =
        nadir_compare_band(expected, found, width * image->grid.height, FALSE);
    size_t i = nadir_worst_pixel(difference);
    require(difference.flip_count == 0 && difference.largest_error <= tolerance,
            "%s: band %d has %.9g instead of %.9g at %zu, %zu", setup, band + 1, found[i],
            expected[i], i % width, i / width);
}

/* Gives the new answer. With no tolerance the results in the report must be equal too. */
static Answer *compare(const NadirPlan *plan, const Setup *setup, const Answer *expected,
                       double tolerance)
{
    g_autoptr(GError) error = NULL;
    Answer *found = compute(plan, setup, &error);
    require_no_error(setup->name, error);
    require(found != NULL, "%s: there is no answer", setup->name);
    const NadirImage *image = plan->output;
    size_t pixels = (size_t)image->grid.width * image->grid.height;
    for (int band = 0; band < image->band_count; band++)
        compare_band(setup->name, image, band, expected->values + band * pixels,
                     found->values + band * pixels, tolerance);
    require(tolerance > 0 || g_str_equal(expected->results, found->results),
            "%s: the results are\n%s\ninstead of\n%s", setup->name, found->results,
            expected->results);
    return found;
}

static void check_cpu(const NadirPlan *plan, const Answer *expected)
{
    Setup low_memory = {.name = "3 threads, little memory",
                        .options = {.thread_count = 3, .memory = small_memory}};
    Setup live = {.name = "live, in pieces",
                  .options = {.thread_count = 2, .memory = ample_memory},
                  .in_pieces = TRUE};
    free_answer(compare(plan, &low_memory, expected, 0));
    free_answer(compare(plan, &live, expected, 0));
    for (const NadirInstructionSet *set = nadir_instruction_sets;
         set != nadir_instruction_set_best(); set++) {
        Setup setup = single_threaded(set->name);
        setup.options.instruction_set = set;
        free_answer(compare(plan, &setup, expected, rounding_tolerance));
    }
}

static void check_device(const NadirPlan *plan, const NadirDevice *device, const Answer *on_cpu)
{
    Setup at_once = single_threaded("CUDA");
    at_once.device = device;
    g_autoptr(Answer) whole = compare(plan, &at_once, on_cpu, rounding_tolerance);

    /* A budget that holds only part of the scene makes the engine work in strips. */
    NadirDevice small = *device;
    const NadirImage *input = plan->scenes[0]->image;
    small.free_memory = (size_t)16 * input->grid.width * input->grid.height * input->band_count;
    Setup strips = {.name = "CUDA, live, in strips and pieces",
                    .options = {.thread_count = 2, .memory = ample_memory},
                    .device = &small,
                    .in_pieces = TRUE};
    free_answer(compare(plan, &strips, whole, 0));
}

typedef struct {
    const NadirImage *image;
    float *preview, *exact;
} Zoomed;

static Zoomed zoom_out(NadirRun *run, const NadirPlan *plan, int level)
{
    g_autoptr(GError) error = NULL;
    NadirImage *exact =
        nadir_image_copy(plan->arena, nadir_image_reduce(plan->arena, plan->output, level));
    for (int i = 0; i < exact->band_count; i++)
        exact->signals[i] = nadir_signal_resolve(plan->arena, exact->signals[i], 0);
    const NadirPlan *preview = nadir_plan_new_preview(plan, level, &error);
    require_no_error("preview", error);
    const NadirImage *preview_image = preview->output;
    require(preview_image->grid.width == exact->grid.width &&
                preview_image->grid.height == exact->grid.height &&
                preview_image->band_count == exact->band_count,
            "the preview at level %d has another shape than the exact picture", level);
    Zoomed zoomed = {.image = exact};
    zoomed.preview = read_whole(run, preview_image, &error);
    require_no_error("preview", error);
    zoomed.exact = read_whole(run, exact, &error);
    require_no_error("reduced", error);
    return zoomed;
}

/* A preview may differ from the exact picture, but not from a plain computation of itself. */
static void check_zoomed_out(NadirRun *run, const NadirPlan *plan, int level)
{
    Setup setup = single_threaded("plain");
    g_autoptr(NadirEngine) engine = start_engine(&setup);
    g_auto(NadirRun) plain = {.engine = engine};
    Zoomed expected = zoom_out(&plain, plan, level);
    Zoomed found = zoom_out(run, plan, level);
    const NadirImage *image = expected.image;
    size_t pixels = (size_t)image->grid.width * image->grid.height;
    double tolerance = nadir_engine_device(run->engine) != NULL ? rounding_tolerance : 0;
    for (int band = 0; band < image->band_count; band++) {
        size_t first = band * pixels;
        compare_band("preview", image, band, expected.preview + first, found.preview + first,
                     tolerance);
        compare_band("reduced", image, band, expected.exact + first, found.exact + first,
                     tolerance);
    }
    g_free(expected.preview);
    g_free(expected.exact);
    g_free(found.preview);
    g_free(found.exact);
}

/* What the window asks for besides full-resolution pixels. */
static void check_window(const NadirPlan *plan, const NadirDevice *device)
{
    Setup setup = {
        .name = "window", .options = {.thread_count = 2, .memory = ample_memory}, .device = device};
    g_autoptr(NadirEngine) engine = start_engine(&setup);
    g_auto(NadirRun) run = {.engine = engine, .is_live = TRUE};
    check_zoomed_out(&run, plan, 2);
    check_zoomed_out(&run, plan, 9);

    for (guint i = 0; i < plan->stages->len; i++) {
        const NadirStage *stage = &g_array_index(plan->stages, NadirStage, i);
        g_autoptr(GError) error = NULL;
        if (stage->step->module->explain != NULL)
            stage->step->module->explain(stage, &run, &(NadirInsight){.arena = plan->arena},
                                         &error);
        require_no_error("explain", error);
    }
    require(nadir_engine_device(engine) == device, "the GPU failed on a zoomed-out view");
}

static void check_recipe(const NadirPlan *plan, const Answer *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) loaded = nadir_pipeline_new();
    g_autofree char *text = nadir_recipe_to_text(plan->steps, TRUE);
    g_autofree char *path = g_strdup_printf("recipe-%d.json", getpid());
    NadirPlan *again = nadir_plan_new(plan->arena, plan->scenes, plan->scene_count);
    if (g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error) &&
        nadir_recipe_load(loaded, path, &error))
        nadir_plan_add_steps(again, loaded, &error);
    g_unlink(path);
    require_no_error("recipe", error);

    g_autofree char *saved_again = nadir_recipe_to_text(loaded, TRUE);
    require(g_str_equal(text, saved_again), "the recipe\n%s\nbecame\n%s", text, saved_again);
    Setup setup = single_threaded("recipe");
    if (nadir_image_key(again->output) != nadir_image_key(plan->output))
        free_answer(compare(again, &setup, expected, 0));
}

static const NadirDevice *open_device(void)
{
    const char *reason;
    const NadirDevice *device = nadir_cuda_open(&reason);
    require(device != NULL, "CUDA is not available: %s", reason);
    return device;
}

static void print_examples(void)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const GArray *examples = nadir_examples_list(arena);
    for (guint i = 0; i < examples->len; i++) {
        const NadirExample *example = &g_array_index(examples, NadirExample, i);
        g_autofree char *choices = g_strjoinv("\t", (char **)example->scene_choices);
        printf("%s\t%s\t%s\n", example->module->name, example->steps, choices);
    }
}

static void write_inputs(void)
{
    Setup setup = single_threaded("inputs");
    g_autoptr(NadirEngine) engine = start_engine(&setup);
    g_auto(NadirRun) run = {.engine = engine};
    g_autoptr(GError) error = NULL;
    nadir_write_example_inputs(&run, ".", &error);
    require_no_error("inputs", error);
}

static int check_pipeline(const char *steps, const char *scenes)
{
    const NadirDevice *device = open_device();
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new_from_text(steps, &error);
    require_no_error("steps", error);

    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirPlan *plan = nadir_example_plan(arena, ".", steps, scenes, &error);
    require(!g_error_matches(error, NADIR_ERROR, NADIR_ERROR_FILE), "scenes: %s", error->message);
    Setup plain = single_threaded("plain");
    g_autoptr(Answer) expected = NULL;
    if (plan != NULL)
        expected = compute(plan, &plain, &error);
    if (expected == NULL) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_REFUSED;
    }
    check_cpu(plan, expected);
    check_device(plan, device, expected);
    check_window(plan, NULL);
    check_window(plan, device);
    check_recipe(plan, expected);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 3)
        return check_pipeline(argv[1], argv[2]);

    const char *command = argc == 2 ? argv[1] : "";
    if (g_str_equal(command, "kernels")) {
        print_kernels("cpu", nadir_instruction_sets->kernels);
        print_kernels("cuda", open_device()->kernels);
    } else if (g_str_equal(command, "examples")) {
        print_examples();
    } else if (g_str_equal(command, "inputs")) {
        write_inputs();
    } else {
        fail("Usage: check-pipeline STEPS SCENES | kernels | examples | inputs");
    }
    return EXIT_SUCCESS;
}
