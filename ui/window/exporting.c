/* The export of a GeoTIFF, or of a class map as polygons. */
#include "export/polygons.h"
#include "features/vector-file.h"
#include "measure/limit.h"
#include "operations/picture.h"
#include "pipeline/recipe.h"
#include "ui/controls/activity.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/window/window-private.h"

typedef struct {
    NadirArena *arena;
    const char *path;
    const NadirFrame *frame;
    const NadirPlan *plan;
    NadirFeatures *regions; /* that it is limited to, or NULL */
    int region;             /* the only one of them, or -1 */
    NadirExport export;     /* it has an image already if that is the picture */
} Exporting;

static gboolean limit_to_regions(Exporting *exporting, GError **error)
{
    NadirExport *export = &exporting->export;
    const NadirShapes *shapes =
        nadir_features_place(exporting->regions, exporting->arena, &export->image->grid, error);
    if (shapes == NULL)
        return FALSE;
    export->area = exporting->region >= 0 ? shapes->at[exporting->region].bounds : shapes->bounds;
    export->image =
        nadir_image_keep_where(exporting->arena, export->image,
                               nadir_shapes_signal(exporting->arena, shapes, exporting->region), 0);
    return !nadir_rect_is_empty(export->area) ||
           nadir_fail(error, NADIR_ERROR_SCENE, _("The region holds no pixel of the scene."));
}

static gboolean export_on_worker(gpointer job, NadirRun *run, GError **error)
{
    Exporting *exporting = job;
    NadirExport *export = &exporting->export;
    run->is_live = FALSE;
    if (!nadir_check_target(exporting->frame->project, exporting->path, error))
        return FALSE;
    if (export->image == NULL)
        export->image =
            nadir_frame_replan(exporting->frame, exporting->plan, exporting->arena, run, error);
    if (export->image == NULL ||
        (exporting->regions != NULL && !limit_to_regions(exporting, error)))
        return FALSE;
    g_autoptr(NadirStagedFile) file = NULL;
    if (nadir_vector_is_writable(exporting->path))
        nadir_export_polygons(run, export, exporting->path, &file, error);
    else
        file = nadir_export_write(run, export, exporting->path, error);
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
    const NadirPaint *imagery = nadir_display_paint(display, NADIR_COAT_IMAGERY),
                     *classes = nadir_display_paint(display, NADIR_COAT_CLASSES);
    if (nadir_display_progress(display) >= 0 || (imagery == NULL && classes == NULL))
        return NULL;
    return nadir_picture_new(
        arena, imagery != NULL ? nadir_frame_coat(frame, NADIR_COAT_IMAGERY) : NULL, imagery,
        nadir_frame_coat(frame, NADIR_COAT_CLASSES), classes != NULL ? &classes->palette : NULL,
        nadir_display_opacity(display));
}

/* FALSE if the view has none of the layer. */
static gboolean choose_area(NadirWindow *self, const char *choice, Exporting *exporting)
{
    int region = nadir_survey_region(self->workspace.survey);
    if (g_strcmp0(choice, "view") == 0) {
        exporting->export.area = nadir_viewport_visible(nadir_canvas_viewport(self->canvas), 0);
        return !nadir_rect_is_empty(exporting->export.area);
    }
    if (choice != NULL && !g_str_equal(choice, "scene") && region >= 0) {
        exporting->regions = nadir_regions_set(self->workspace.document)->features;
        exporting->region = g_str_equal(choice, "region") ? region : -1;
    }
    return TRUE;
}

static void start_export(gpointer owner, const char *const *paths, GtkFileChooser *chooser)
{
    NadirWindow *self = owner;
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    const char *content = gtk_file_chooser_get_choice(chooser, "content");
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    Exporting *exporting = nadir_arena_alloc(arena, Exporting, 1);
    *exporting = (Exporting){arena, nadir_arena_string(arena, paths[0]), frame,
                             g_strcmp0(content, "bands") == 0 ? frame->bands : frame->result};
    exporting->export = (NadirExport){
        .compression = NADIR_COMPRESS_DEFLATE,
        .is_cloud_optimized = g_strcmp0(gtk_file_chooser_get_choice(chooser, "cog"), "true") == 0,
        .recipe =
            nadir_arena_keep(arena, nadir_recipe_to_text(exporting->plan->steps, FALSE), g_free)};
    if (!choose_area(self, gtk_file_chooser_get_choice(chooser, "area"), exporting)) {
        nadir_complain(self, _("The File Was Not Saved"),
                       _("None of the selected layer is in view."));
        return;
    }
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
    const NadirFeatureSet *set = nadir_regions_set(self->workspace.document);
    int region = nadir_survey_region(self->workspace.survey);
    if (region >= 0) {
        g_autofree char *name =
            nadir_features_name(set->features, region, nadir_feature_set_name_field(set));
        g_strv_builder_add(ids, "region");
        g_strv_builder_add(titles, name);
    }
    if (region >= 0 && set->features->items->len > 1) {
        g_autofree char *name = g_strdup_printf(_("All of %s"), set->name);
        g_strv_builder_add(ids, "set");
        g_strv_builder_add(titles, name);
    }
    g_auto(GStrv) id_list = g_strv_builder_end(ids), title_list = g_strv_builder_end(titles);
    gtk_file_chooser_add_choice(chooser, "area", _("Area"), (const char **)id_list,
                                (const char **)title_list);
    gtk_file_chooser_set_choice(chooser, "area", "scene");
}

static void choose_export(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    if (!nadir_window_check_steps(self))
        return;
    if (nadir_errand_is_running(self->exporting)) {
        nadir_tell(self, _("An export is already running."));
        return;
    }
    const NadirImage *result = frame->result->output;
    g_autofree char *ending = g_strdup_printf(
        "-%s.tif", result->band_count == 1 ? result->bands->name : nadir_views[frame->view].name);
    GtkFileChooser *chooser = nadir_window_new_save_dialog(self, _("Export as GeoTIFF"), ending);
    if (nadir_image_is_class_map(result)) {
        g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
        gtk_file_filter_set_name(filter, _("Polygons: name it .gpkg or .geojson"));
        gtk_file_filter_add_suffix(filter, "gpkg");
        gtk_file_filter_add_suffix(filter, "geojson");
        gtk_file_chooser_add_filter(chooser, filter);
    }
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
