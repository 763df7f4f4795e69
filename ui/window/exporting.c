/* The export of a GeoTIFF. */
#include "export/export.h"
#include "measure/limit.h"
#include "operations/picture.h"
#include "pipeline/recipe.h"
#include "ui/controls/activity.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/window/window-private.h"

typedef struct {
    NadirArena *arena;
    const char *path;
    const NadirPlan *plan;
    NadirRegion region; /* without vertices unless the export is limited to one */
    NadirExport export; /* it has an image already if that is the picture */
} Exporting;

/* Built again with a run, exactly as nadir-cli builds it. */
static const NadirImage *plan_values(const Exporting *exporting, NadirRun *run, GError **error)
{
    NadirPlan *plan =
        nadir_plan_new(exporting->arena, exporting->plan->scenes, exporting->plan->scene_count);
    plan->run = run;
    return nadir_plan_add_steps(plan, exporting->plan->steps, error) ? plan->output : NULL;
}

static gboolean export_on_worker(gpointer job, NadirRun *run, GError **error)
{
    Exporting *exporting = job;
    NadirExport *export = &exporting->export;
    run->is_live = FALSE;
    if (!nadir_check_target(exporting->plan, exporting->path, error))
        return FALSE;
    if (export->image == NULL)
        export->image = plan_values(exporting, run, error);
    if (export->image == NULL)
        return FALSE;
    if (exporting->region.count > 0) {
        export->area = nadir_region_bounds(exporting->region, &export->image->grid);
        export->image = nadir_image_limit(exporting->arena, export->image, exporting->region);
    }
    g_autoptr(NadirStagedFile) file = nadir_export_write(run, export, exporting->path, error);
    return file != NULL && !g_cancellable_set_error_if_cancelled(run->cancellable, error) &&
           nadir_export_commit(file, error);
}

static void take_export(gpointer self, gpointer job, const GError *error)
{
    nadir_window_tell_written(self, ((const Exporting *)job)->path, error);
}

static const NadirImage *paint_picture(NadirWindow *self, NadirArena *arena)
{
    NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    NadirDisplay *display = self->workspace.display;
    const NadirPaint *imagery = nadir_display_paint(display, NADIR_LAYER_IMAGERY),
                     *classes = nadir_display_paint(display, NADIR_LAYER_CLASSES);
    if (nadir_display_progress(display) >= 0 || (imagery == NULL && classes == NULL))
        return NULL;
    return nadir_picture_new(
        arena, imagery != NULL ? nadir_frame_layer(frame, NADIR_LAYER_IMAGERY) : NULL, imagery,
        nadir_frame_layer(frame, NADIR_LAYER_CLASSES), classes != NULL ? &classes->palette : NULL,
        nadir_display_opacity(display));
}

static void choose_area(NadirWindow *self, const char *choice, Exporting *exporting)
{
    const GPtrArray *regions = nadir_survey_regions(self->workspace.survey);
    guint64 index;
    if (g_strcmp0(choice, "view") == 0) {
        exporting->export.area = nadir_viewport_visible(nadir_canvas_viewport(self->canvas), 0);
    } else if (choice != NULL && regions->len > 0 &&
               g_ascii_string_to_unsigned(choice, 10, 0, regions->len - 1, &index, NULL)) {
        NadirRegion outline = nadir_drawn_region_outline(regions->pdata[index]);
        exporting->region = (NadirRegion){nadir_arena_copy(exporting->arena, outline.vertices,
                                                           outline.count * sizeof(NadirVertex)),
                                          outline.count};
    }
}

static void start_export(gpointer owner, const char *const *paths, GtkFileChooser *chooser)
{
    NadirWindow *self = owner;
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    const char *content = gtk_file_chooser_get_choice(chooser, "content");
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    Exporting *exporting = nadir_arena_alloc(arena, Exporting, 1);
    *exporting = (Exporting){arena, nadir_arena_string(arena, paths[0]),
                             g_strcmp0(content, "bands") == 0 ? frame->bands : frame->result};
    exporting->export = (NadirExport){
        .compression = NADIR_COMPRESS_DEFLATE,
        .is_cloud_optimized = g_strcmp0(gtk_file_chooser_get_choice(chooser, "cog"), "true") == 0,
        .recipe =
            nadir_arena_keep(arena, nadir_recipe_to_text(exporting->plan->steps, FALSE), g_free)};
    choose_area(self, gtk_file_chooser_get_choice(chooser, "area"), exporting);
    if (g_strcmp0(content, "picture") == 0) {
        exporting->export.image = paint_picture(self, arena);
        if (exporting->export.image == NULL) {
            nadir_complain(self, _("The File Was Not Saved"),
                           _("There is no picture on screen yet."));
            return;
        }
    }
    g_autofree char *name = g_filename_display_basename(paths[0]);
    g_autofree char *text = g_strdup_printf(_("Exporting %s…"), name);
    nadir_errand_start(self->exporting, g_steal_pointer(&arena), exporting);
    nadir_activity_begin(self->exporting_bar, text);
}

static void add_area_choice(NadirWindow *self, GtkFileChooser *chooser)
{
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new(), titles = g_strv_builder_new();
    g_strv_builder_add_many(ids, "scene", "view", NULL);
    g_strv_builder_add_many(titles, _("Whole scene"), _("Current view"), NULL);
    const GPtrArray *regions = nadir_survey_regions(self->workspace.survey);
    for (guint i = 0; i < regions->len; i++) {
        g_strv_builder_add(ids, nadir_figure(i).text);
        g_strv_builder_add(titles, ((const NadirDrawnRegion *)regions->pdata[i])->name);
    }
    g_auto(GStrv) id_list = g_strv_builder_end(ids), title_list = g_strv_builder_end(titles);
    gtk_file_chooser_add_choice(chooser, "area", _("Area"), (const char **)id_list,
                                (const char **)title_list);
    gtk_file_chooser_set_choice(chooser, "area", "scene");
}

/* Steps that failed are left out of the picture, and a file must not hide that. */
static const NadirOutcome *find_failure(const NadirFrame *frame)
{
    for (int i = 0; i < frame->outcome_count; i++)
        if (frame->outcomes[i].error != NULL)
            return &frame->outcomes[i];
    return NULL;
}

static void choose_export(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    const NadirOutcome *failure = find_failure(frame);
    if (failure != NULL) {
        g_autofree char *cause =
            g_strdup_printf("%s: %s", _(failure->step->module->title), failure->error);
        nadir_complain(self, _("Fix or Switch Off This Step First"), cause);
        return;
    }
    if (nadir_errand_is_running(self->exporting)) {
        nadir_tell(self, _("An export is already running."));
        return;
    }
    const NadirImage *result = frame->result->output;
    g_autofree char *ending = g_strdup_printf(
        "-%s.tif", result->band_count == 1 ? result->bands->name : nadir_views[frame->view].name);
    GtkFileChooser *chooser = nadir_window_new_save_dialog(self, _("Export as GeoTIFF"), ending);
    gtk_file_chooser_add_choice(chooser, "content", _("Content"),
                                (const char *[]){"values", "bands", "picture", NULL},
                                (const char *[]){_("Values of this view"), _("Values of all bands"),
                                                 _("Picture as shown"), NULL});
    gtk_file_chooser_set_choice(chooser, "content", "values");
    add_area_choice(self, chooser);
    gtk_file_chooser_add_choice(chooser, "cog", _("Cloud-Optimized"), NULL, NULL);
    nadir_file_dialog_show(chooser, start_export, self);
}

void nadir_window_set_up_exporting(NadirWindow *self)
{
    nadir_window_add_scene_actions(self, &(GActionEntry){"export", choose_export}, 1);
    self->exporting = nadir_errand_new(self, nadir_document_engine(self->workspace.document),
                                       export_on_worker, take_export);
    self->exporting_bar = nadir_pack(self->activities, nadir_activity_new(self->exporting), NULL);
}
