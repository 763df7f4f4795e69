/* The jobs of the welcome page. Scenes that are dropped on an untouched example take its place. */
#include "ui/controls/activity.h"
#include "ui/panels/results-pane.h"
#include "ui/presets/presets.h"
#include "ui/window/window-private.h"

typedef struct {
    NadirArena *arena;
    NadirJobKind kind;
    NadirProject *project;
    NadirDisplayOptions options;
} Example;

static void show_job(NadirWindow *self, NadirJobKind kind, NadirProject *project,
                     NadirDisplayOptions options, gboolean is_saved)
{
    g_autoptr(NadirViewState) view_state = nadir_view_state_new();
    view_state->options = options;
    nadir_display_restore(self->workspace.display, view_state);
    nadir_document_open(self->workspace.document, project, NULL, is_saved);
    nadir_canvas_fit(self->canvas);
    if (kind == NADIR_JOB_VEGETATION)
        nadir_results_pane_show(self->results_pane, "regions");
    if (kind == NADIR_JOB_FOREST_LOSS)
        nadir_results_pane_show(self->results_pane, "tables");
    if (kind == NADIR_JOB_LAND_COVER)
        nadir_window_reveal_step(
            self, nadir_preset_find_land_cover(nadir_workspace_frame(&self->workspace)->layer,
                                               NADIR_LAND_COVER_TRAINING));
}

static gboolean make_example(gpointer job, NadirRun *run, GError **error)
{
    Example *example = job;
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "nadir", "examples", NULL);
    example->project = nadir_arena_keep(
        example->arena, nadir_job_example_new(example->kind, folder, run, &example->options, error),
        (GDestroyNotify)nadir_project_unref);
    return example->project != NULL;
}

static void take_example(gpointer owner, gpointer job, const GError *error)
{
    NadirWindow *self = owner;
    const Example *example = job;
    if (error != NULL) {
        nadir_show_error(self, _("The File Cannot Be Opened"), error->message);
    } else if (nadir_workspace_frame(&self->workspace) == NULL) {
        show_job(self, example->kind, example->project, example->options, TRUE);
        nadir_show_toast(self,
                         _("This is simulated. Drop your own scenes to do the same with them."));
    }
}

gboolean nadir_window_continue_job(NadirWindow *self, const GPtrArray *scenes, gboolean is_series)
{
    const Example *example = nadir_background_task_last(self->simulating);
    if (example == NULL || example->project == NULL ||
        !nadir_project_equal(example->project, nadir_document_project(self->workspace.document)))
        return FALSE;
    if (is_series && example->kind != NADIR_JOB_FOREST_LOSS)
        return FALSE;
    NadirDisplayOptions options;
    g_autoptr(NadirProject) project = nadir_job_project_new(example->kind, scenes, &options);
    show_job(self, example->kind, project, options, TRUE);
    if (!options.swipes)
        nadir_show_toast(self, "%s", _(nadir_job_texts[example->kind].advice));
    nadir_background_task_cancel(self->simulating);
    return TRUE;
}

static void start_job(GSimpleAction *action, GVariant *kind, gpointer data)
{
    NadirWindow *self = data;
    NadirArena *arena = nadir_arena_new();
    const Example example = {.arena = arena,
                             .kind = (guint)g_variant_get_int32(kind) % NADIR_JOB_COUNT};
    nadir_background_task_start(self->simulating, arena,
                                nadir_arena_copy(arena, &example, sizeof example));
    nadir_activity_begin(self->simulating_bar, _("Simulating a scene…"));
}

static GtkWidget *new_card(GtkWidget *picture, const char *title, const char *help)
{
    GtkWidget *content = nadir_pack_column(NULL, 0, NULL);
    gtk_widget_set_size_request(nadir_pack(content, picture, NULL), -1, 110);
    GtkWidget *lines = nadir_pack_column(content, 2, "padded");
    nadir_pack_label(lines, title, "heading");
    nadir_pack_paragraph(lines, help, "caption dim-label");
    GtkWidget *clamp = g_object_new(ADW_TYPE_CLAMP, "child", content, "maximum-size", 220,
                                    "tightening-threshold", 220, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "child", clamp, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    nadir_set_accessible_name(button, title);
    return button;
}

static GtkWidget *new_search_card(void)
{
    GtkWidget *icon =
        g_object_new(GTK_TYPE_IMAGE, "icon-name", "system-search-symbolic", "pixel-size", 48, NULL);
    GtkWidget *button = new_card(nadir_pack(NULL, icon, "emblem"), _("Find Scenes"),
                                 _("Landsat and Sentinel-2 of your area, without a download"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.find-scenes");
    return button;
}

static GtkWidget *new_example_card(NadirJobKind kind)
{
    const NadirJobText *text = &nadir_job_texts[kind];
    g_autofree char *path = g_strconcat("/org/nadir/Nadir/images/", text->picture, NULL);
    GtkWidget *picture = gtk_picture_new_for_resource(path);
    gtk_picture_set_content_fit(GTK_PICTURE(picture), GTK_CONTENT_FIT_COVER);
    GtkWidget *button = new_card(picture, _(text->title), _(text->help));
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "i", kind);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.start-job");
    return button;
}

void nadir_window_set_up_welcome(NadirWindow *self)
{
    g_action_map_add_action_entries(
        G_ACTION_MAP(self),
        &(GActionEntry){.name = "start-job", .activate = start_job, .parameter_type = "i"}, 1,
        self);
    self->simulating = nadir_background_task_new(
        self, nadir_document_engine(self->workspace.document), make_example, take_example);
    self->simulating_bar = nadir_pack(self->activities, nadir_activity_new(self->simulating), NULL);
    nadir_pack(self->jobs, new_search_card(), "card");
    for (NadirJobKind kind = 0; kind < NADIR_JOB_COUNT; kind++)
        nadir_pack(self->jobs, new_example_card(kind), "card");
}
