#include "application.h"

#include "gpu-check/verdict.h"
#include "open.h"
#include "source/remote/url.h"
#include "startup.h"
#include "ui/benchmark/benchmark.h"
#include "ui/model/background-task.h"
#include "ui/window/window.h"

struct _NadirApplication {
    AdwApplication parent;
    char **paths, *recipe, *backend;
    gboolean opens_simulated, runs_benchmark, times_modules, shows_version;
    NadirBackendChoice choice;

    NadirSettings *settings;
    NadirEngine *engine;
    NadirBackgroundTask *device_search;
    NadirWindow *window; /* weak */
    int status;
};

typedef struct {
    gboolean needs_check;
    const NadirDevice *device;
    const char *reason;
    gboolean has_driver;
} DeviceSearch;

G_DEFINE_FINAL_TYPE(NadirApplication, nadir_application, ADW_TYPE_APPLICATION)

/* Runs on a worker. It fails if there is a GPU that does not pass its check. */
static gboolean open_device(gpointer job, NadirRun *run, GError **error)
{
    DeviceSearch *search = job;
    search->device = nadir_cuda_open(&search->reason);
    search->has_driver = nadir_cuda_has_driver();
    if (search->device == NULL || !search->needs_check)
        return TRUE;
    nadir_engine_forgo_device(run->engine, _("the GPU is being checked"));
    return nadir_gpu_verify(search->device, run->cancellable, error);
}

/* Until now the CPU has done the work, so that the first picture need not wait for CUDA. */
static void on_device_opened(gpointer owner, gpointer job, const GError *error)
{
    NadirApplication *self = owner;
    const DeviceSearch *search = job;
    if (self->window == NULL)
        return;
    if (error != NULL) {
        nadir_engine_set_cpu_reason(self->engine, error->message);
        nadir_window_follow_device(self->window);
        nadir_show_toast(self->window, "%s", error->message);
        return;
    }
    if (search->device != NULL)
        nadir_engine_use_device(self->engine, search->device);
    else
        nadir_engine_forgo_device(self->engine, _(search->reason));
    nadir_window_follow_device(self->window);
    if (search->device != NULL)
        return;
    g_autofree char *cause = g_strdup_printf(_("CUDA is not available: %s."), _(search->reason));
    if (self->choice == NADIR_BACKEND_CUDA) {
        g_printerr("nadir: %s\n", cause);
        self->status = EXIT_FAILURE;
        if (self->runs_benchmark)
            gtk_window_destroy(GTK_WINDOW(self->window));
        else
            nadir_show_error(self->window, _("The CPU Has Taken Over"), cause);
    } else if (search->has_driver) {
        nadir_show_toast(self->window, "%s", cause);
    }
}

static void activate(GApplication *application)
{
    NadirApplication *self = NADIR_APPLICATION(application);
    if (self->engine != NULL)
        return;
    self->engine = nadir_engine_new(&(NadirEngineOptions){
        .memory = (size_t)self->settings->memory_mib << 20, .is_interactive = TRUE});
    self->device_search =
        nadir_background_task_new(self, self->engine, open_device, on_device_opened);
    if (self->choice != NADIR_BACKEND_CPU) {
        NadirArena *arena = nadir_arena_new();
        DeviceSearch *search = nadir_arena_alloc(arena, DeviceSearch, 1);
        search->needs_check = self->choice == NADIR_BACKEND_AUTO;
        nadir_background_task_start(self->device_search, arena, search);
    } else {
        nadir_engine_forgo_device(self->engine, _("the CPU was chosen"));
    }

    nadir_canvas_prepare_display(gdk_display_get_default());
    gtk_window_set_default_icon_name(NADIR_APPLICATION_ID);
    g_set_weak_pointer(&self->window,
                       nadir_window_new(GTK_APPLICATION(self), self->engine, self->settings));
    if (self->runs_benchmark)
        nadir_benchmark_start(
            self->window, self->times_modules ? NADIR_BENCHMARK_MODULES : NADIR_BENCHMARK_TRIALS,
            self->device_search, &self->status);
    if (self->paths == NULL && (self->opens_simulated || self->runs_benchmark))
        nadir_window_open_simulated(self->window, self->recipe);
    else
        nadir_window_open(self->window, (const char *const *)self->paths, self->recipe);
    gtk_window_present(GTK_WINDOW(self->window));
    if (!self->runs_benchmark)
        nadir_window_start_recovery(self->window);
}

/* The program would otherwise outlive its window until the GPU's check has ended. */
static void remove_window(GtkApplication *application, GtkWindow *window)
{
    NadirApplication *self = NADIR_APPLICATION(application);
    if (window == GTK_WINDOW(self->window))
        nadir_background_task_cancel(self->device_search);
    GTK_APPLICATION_CLASS(nadir_application_parent_class)->window_removed(application, window);
}

static void finalize(GObject *object)
{
    NadirApplication *self = NADIR_APPLICATION(object);
    g_clear_weak_pointer(&self->window);
    g_clear_pointer(&self->engine, nadir_engine_unref);
    nadir_settings_free(self->settings);
    g_strfreev(self->paths);
    g_free(self->recipe);
    g_free(self->backend);
    G_OBJECT_CLASS(nadir_application_parent_class)->finalize(object);
}

static void nadir_application_class_init(NadirApplicationClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    G_APPLICATION_CLASS(class)->activate = activate;
    GTK_APPLICATION_CLASS(class)->window_removed = remove_window;
}

static void nadir_application_init(NadirApplication *self)
{
    self->settings = nadir_settings_load();
}

static gboolean parse_options(NadirApplication *self, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"recipe", 0, 0, G_OPTION_ARG_FILENAME, &self->recipe,
         N_("Start with the steps of a recipe"), "FILE"},
        {"backend", 0, 0, G_OPTION_ARG_STRING, &self->backend, N_("Where to compute [auto]"),
         "auto|cpu|cuda"},
        {"simulated", 0, 0, G_OPTION_ARG_NONE, &self->opens_simulated,
         N_("Open a simulated Landsat scene"), NULL},
        {"benchmark", 0, 0, G_OPTION_ARG_NONE, &self->runs_benchmark,
         N_("Move the sliders, print the times as JSON and quit"), NULL},
        {"benchmark-modules", 0, 0, G_OPTION_ARG_NONE, &self->times_modules,
         N_("The same with a slider of every module"), NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &self->shows_version, N_("Print the version"), NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->paths, NULL,
         "[SCENE...|PROJECT]"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, _("View and analyse satellite scenes"));
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
    if (!g_option_context_parse(context, &argc, &argv, error) ||
        !nadir_backend_choice_parse(self->backend, &self->choice, error))
        return FALSE;
    self->runs_benchmark |= self->times_modules;
    if (self->backend == NULL && g_strcmp0(self->settings->backend, "cpu") == 0)
        self->choice = NADIR_BACKEND_CPU;
    for (char **path = self->paths; path != NULL && *path != NULL; path++) {
        if (nadir_is_url(*path))
            continue;
        g_autofree char *given = *path;
        *path = g_canonicalize_filename(given, NULL);
    }
    return TRUE;
}

int nadir_application_run(int argc, char **argv)
{
    /* Each start is a process of its own, with its own options and working folder. */
    g_autoptr(NadirApplication) self =
        g_object_new(nadir_application_get_type(), "application-id", NADIR_APPLICATION_ID, "flags",
                     G_APPLICATION_NON_UNIQUE, NULL);
    g_autoptr(GError) error = NULL;
    if (!parse_options(self, argc, argv, &error)) {
        g_printerr("nadir: %s\n", error->message);
        return NADIR_EXIT_USAGE;
    }
    if (self->shows_version) {
        g_print("nadir %s\n", NADIR_VERSION);
        return EXIT_SUCCESS;
    }
    int status = g_application_run(G_APPLICATION(self), 1, argv);
    if (!self->runs_benchmark)
        nadir_settings_save(self->settings);
    return MAX(status, self->status);
}
