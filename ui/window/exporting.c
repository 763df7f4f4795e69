/* The export of a GeoTIFF, or of a class map as polygons. */
#include "raster/operations/picture.h"
#include "ui/controls/activity.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/window/window-private.h"

static void take_export(gpointer self, gpointer job, const GError *error)
{
    nadir_window_show_job_result(self, job, error);
}

static const NadirImage *paint_picture(NadirWindow *self, NadirArena *arena)
{
    NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    NadirDisplay *display = self->workspace.display;
    const NadirPaint *imagery = nadir_display_paint(display, NADIR_RENDER_PASS_IMAGERY);
    const NadirPaint *classes = nadir_display_paint(display, NADIR_RENDER_PASS_CLASSES);
    if (nadir_display_progress(display) >= 0 || (imagery == NULL && classes == NULL))
        return NULL;
    return nadir_picture_new(
        arena, imagery != NULL ? nadir_frame_render_pass(frame, NADIR_RENDER_PASS_IMAGERY) : NULL,
        imagery, nadir_frame_render_pass(frame, NADIR_RENDER_PASS_CLASSES),
        classes != NULL ? &classes->palette : NULL, nadir_display_opacity(display));
}

/* Returns FALSE if the view has none of the layer. */
static gboolean choose_area(NadirWindow *self, const char *choice, NadirMapOptions *map)
{
    int region = nadir_selection_region(self->workspace.selection);
    if (g_strcmp0(choice, "view") == 0) {
        map->area = nadir_viewport_visible(nadir_canvas_viewport(self->canvas), 0);
        return !nadir_rect_is_empty(map->area);
    }
    if (choice != NULL && !g_str_equal(choice, "scene") && region >= 0) {
        map->regions = nadir_regions_set(self->workspace.document)->features;
        map->region = g_str_equal(choice, "region") ? region : -1;
    }
    return TRUE;
}

/* The layer ends with the `select` of the bands on screen. */
static NadirJob *new_job_for_shown_bands(NadirArena *arena, const NadirFrame *frame)
{
    g_autoptr(NadirProject) project = nadir_project_copy(frame->project);
    NadirLayer *layer = nadir_project_edit_layer(project, project->selected);
    nadir_layer_set_steps(layer, frame->recipe);
    layer->view = NADIR_VIEW_BANDS;
    return nadir_job_new(arena, project);
}

static void start_export(gpointer owner, const char *const *paths, GtkFileChooser *chooser)
{
    NadirWindow *self = owner;
    const NadirFrame *frame = nadir_workspace_frame(&self->workspace);
    const char *content = gtk_file_chooser_get_choice(chooser, "content");
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    NadirJob *job = g_strcmp0(content, "shown") == 0 ? new_job_for_shown_bands(arena, frame)
                                                     : nadir_window_new_job(self, arena);
    nadir_job_add_output(job, nadir_output_from_dialog(arena, NADIR_OUTPUT_MAP, paths[0], chooser));
    job->map.is_cloud_optimized =
        g_strcmp0(gtk_file_chooser_get_choice(chooser, "cog"), "true") == 0;
    if (!choose_area(self, gtk_file_chooser_get_choice(chooser, "area"), &job->map)) {
        nadir_show_error(self, _("The File Was Not Saved"),
                         _("None of the selected layer is in view."));
        return;
    }
    if (g_strcmp0(content, "picture") == 0) {
        job->map.picture = paint_picture(self, arena);
        if (job->map.picture == NULL) {
            nadir_show_error(self, _("The File Was Not Saved"),
                             _("There is no picture on screen yet."));
            return;
        }
    }
    g_autofree char *name = g_filename_display_basename(nadir_job_output(job, 0)->path);
    g_autofree char *text = g_strdup_printf(_("Exporting %s…"), name);
    nadir_background_task_start(self->exporting, g_steal_pointer(&arena), job);
    nadir_activity_begin(self->exporting_bar, text);
}

static void add_content_choice(const NadirFrame *frame, GtkFileChooser *chooser)
{
    const NadirImage *values = nadir_frame_values(frame)->output;
    const char *ids[] = {"values", "picture", NULL, NULL};
    const char *titles[] = {nadir_image_legend(values) != NULL ? _("Classes") : _("All bands"),
                            _("Picture as shown"), NULL, NULL};
    if (values->band_count > frame->result->output->band_count) {
        ids[2] = "shown";
        titles[2] = _("Bands on screen");
    }
    gtk_file_chooser_add_choice(chooser, "content", _("Content"), ids, titles);
    gtk_file_chooser_set_choice(chooser, "content", "values");
}

static void add_area_choice(NadirWindow *self, GtkFileChooser *chooser)
{
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    g_autoptr(GStrvBuilder) titles = g_strv_builder_new();
    g_strv_builder_add_many(ids, "scene", "view", NULL);
    g_strv_builder_add_many(titles, _("Whole scene"), _("Current view"), NULL);
    const NadirFeatureSet *set = nadir_regions_set(self->workspace.document);
    int region = nadir_selection_region(self->workspace.selection);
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
    g_auto(GStrv) id_list = g_strv_builder_end(ids);
    g_auto(GStrv) title_list = g_strv_builder_end(titles);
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
    if (nadir_background_task_is_running(self->exporting)) {
        nadir_show_toast(self, _("An export is already running."));
        return;
    }
    const NadirImage *values = nadir_frame_values(frame)->output;
    const GPtrArray *steps = nadir_frame_values(frame)->steps;
    const char *content = "bands";
    if (values->band_count == 1)
        content = values->bands->name;
    else if (steps->len > 0)
        content = ((const NadirStep *)steps->pdata[steps->len - 1])->module->name;
    g_autofree char *ending = g_strdup_printf("-%s.tif", content);
    const char *extensions = nadir_image_legend(values) != NULL
                                 ? nadir_output_types[NADIR_OUTPUT_MAP].extensions
                                 : "tif|tiff";
    GtkFileChooser *chooser =
        nadir_window_new_save_dialog(self, _("Export as GeoTIFF"), ending, extensions);
    add_content_choice(frame, chooser);
    add_area_choice(self, chooser);
    gtk_file_chooser_add_choice(chooser, "cog", _("Cloud-Optimized"), NULL, NULL);
    nadir_file_dialog_show(chooser, start_export, self);
}

void nadir_window_set_up_exporting(NadirWindow *self)
{
    nadir_window_add_scene_actions(self,
                                   &(GActionEntry){.name = "export", .activate = choose_export}, 1);
    self->exporting =
        nadir_background_task_new(self, nadir_document_engine(self->workspace.document),
                                  nadir_run_job_on_worker, take_export);
    self->exporting_bar = nadir_pack(self->activities, nadir_activity_new(self->exporting), NULL);
}
