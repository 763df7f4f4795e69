#include "ui/archive/area-chooser.h"

#include "base/number.h"
#include "source/vector/vector-file.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/model/background-task.h"

enum {
    WEST,
    SOUTH,
    EAST,
    NORTH,
    SIDE_COUNT
};

struct _NadirAreaChooser {
    GtkBox parent;
    NadirLocator *locator;
    NadirArea view, polygon; /* invalid if there is none */
    GtkWidget *fields[SIDE_COUNT], *error_label;
    NadirBackgroundTask *loading;
    char *file;
    gboolean is_showing; /* the fields are being set, and not typed in */
};

typedef struct {
    const char *path;
    NadirArea area;
} Loading;

G_DEFINE_FINAL_TYPE(NadirAreaChooser, nadir_area_chooser, GTK_TYPE_BOX)

static void finalize(GObject *object)
{
    g_free(NADIR_AREA_CHOOSER(object)->file);
    G_OBJECT_CLASS(nadir_area_chooser_parent_class)->finalize(object);
}

static void nadir_area_chooser_class_init(NadirAreaChooserClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_area_chooser_init(NadirAreaChooser *self)
{
    self->view.west = NAN;
    self->polygon.west = NAN;
}

static void note_change(NadirAreaChooser *self)
{
    g_clear_pointer(&self->file, g_free);
    nadir_show_text(self->error_label, NULL);
    nadir_model_changed(self);
}

static void follow_locator(NadirAreaChooser *self)
{
    const NadirArea area = nadir_locator_area(self->locator);
    const double sides[] = {area.west, area.south, area.east, area.north};
    self->is_showing = TRUE;
    for (int i = 0; i < SIDE_COUNT; i++) {
        g_autofree char *text = g_strdup_printf("%.5f", sides[i]);
        gtk_editable_set_text(GTK_EDITABLE(self->fields[i]), text);
        gtk_widget_remove_css_class(self->fields[i], "error");
    }
    self->is_showing = FALSE;
    note_change(self);
}

static void take_area(NadirAreaChooser *self, NadirArea area)
{
    nadir_locator_set_area(self->locator, area);
    follow_locator(self);
}

static void take_view(NadirAreaChooser *self)
{
    take_area(self, self->view);
}

static void take_polygon(NadirAreaChooser *self)
{
    take_area(self, self->polygon);
}

/* It takes a decimal comma, a typographic minus and a degree sign. */
static double read_field(GtkWidget *field, double limit)
{
    g_autoptr(GString) text = g_string_new(gtk_editable_get_text(GTK_EDITABLE(field)));
    g_string_replace(text, ",", ".", 0);
    g_string_replace(text, "−", "-", 0);
    g_string_replace(text, "°", "", 0);
    const double degrees = nadir_number_parse(text->str);
    nadir_set_css_class(field, "error", text->len > 0 && !(fabs(degrees) <= limit));
    return degrees;
}

static void follow_fields(NadirAreaChooser *self)
{
    if (self->is_showing)
        return;
    nadir_locator_set_area(self->locator,
                           (NadirArea){.west = read_field(self->fields[WEST], 180),
                                       .south = read_field(self->fields[SOUTH], 90),
                                       .east = read_field(self->fields[EAST], 180),
                                       .north = read_field(self->fields[NORTH], 90)});
    note_change(self);
}

static gboolean load_on_worker(gpointer job, NadirRun *run, GError **error)
{
    Loading *loading = job;
    g_autoptr(NadirFeatures) features = nadir_features_load(loading->path, error);
    return features != NULL && nadir_area_of_features(features, &loading->area, error);
}

static void take_loaded(gpointer owner, gpointer job, const GError *error)
{
    NadirAreaChooser *self = owner;
    const Loading *loading = job;
    if (error != NULL) {
        nadir_show_text(self->error_label, error->message);
        return;
    }
    take_area(self, loading->area);
    self->file = g_strdup(loading->path);
}

static void load_file(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    NadirArena *arena = nadir_arena_new();
    const Loading loading = {.path = nadir_arena_string(arena, paths[0])};
    nadir_background_task_start(((NadirAreaChooser *)self)->loading, arena,
                                nadir_arena_copy(arena, &loading, sizeof loading));
}

static void choose_file(NadirAreaChooser *self)
{
    GtkFileChooser *chooser =
        nadir_file_dialog_new(self, _("Open an Area"), GTK_FILE_CHOOSER_ACTION_OPEN);
    nadir_file_dialog_filter(chooser, _("Polygons"), "geojson json shp zip gpkg kml kmz");
    nadir_file_dialog_show(chooser, load_file, self);
}

/* Of the feature that has the focus, or else of the selected set, or the top one. */
static void find_polygon(NadirAreaChooser *self, const NadirWorkspace *workspace)
{
    const NadirProject *project = nadir_document_project(workspace->document);
    if (project->sets->len == 0)
        return;
    const NadirFeatureSet *set = nadir_regions_set(workspace->document);
    if (set == NULL)
        set = nadir_project_set_at(project, project->sets->len - 1);
    const NadirFocus focus = nadir_selection_focus(workspace->selection);
    g_autoptr(NadirFeatures) features = nadir_features_copy(set->features);
    if (focus.kind == NADIR_FOCUS_REGION) {
        g_ptr_array_set_size(features->items, focus.index + 1);
        g_ptr_array_remove_range(features->items, 0, focus.index);
    }
    if (!nadir_area_of_features(features, &self->polygon, NULL))
        self->polygon.west = NAN;
}

static void find_view(NadirAreaChooser *self, const NadirFrame *frame, NadirRect view)
{
    if (frame == NULL || nadir_rect_is_empty(view))
        return;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirGrid grid = nadir_grid_crop(arena, &frame->result->output->grid, view);
    if (!nadir_area_of_grid(&grid, &self->view, NULL))
        self->view.west = NAN;
}

static void show_layers(NadirLocator *locator, const NadirProject *project)
{
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirImage *image = nadir_layer_scene(nadir_project_layer_at(project, i))->image;
        NadirArea extent;
        if (image != NULL && nadir_area_of_grid(&image->grid, &extent, NULL))
            nadir_locator_add_layer(locator, extent);
    }
}

static void add_buttons(NadirAreaChooser *self)
{
    GtkWidget *row = nadir_pack_row(self, 0, "linked");
    GtkWidget *view = nadir_pack_button(row, GTK_TYPE_BUTTON, C_("area", "View"), NULL);
    nadir_set_tooltip(view, _("The part of the layer that is on screen"));
    gtk_widget_set_sensitive(view, nadir_area_is_valid(self->view));
    nadir_connect(view, "clicked", take_view, self);
    GtkWidget *polygon = nadir_pack_button(row, GTK_TYPE_BUTTON, _("Polygon"), NULL);
    nadir_set_tooltip(
        polygon,
        _("The polygon that you have just drawn or clicked, or else the whole vector layer"));
    gtk_widget_set_sensitive(polygon, nadir_area_is_valid(self->polygon));
    nadir_connect(polygon, "clicked", take_polygon, self);
    GtkWidget *file = nadir_pack_button(row, GTK_TYPE_BUTTON, _("File…"), NULL);
    nadir_set_tooltip(file, _("The polygons of a vector file"));
    nadir_connect(file, "clicked", choose_file, self);
}

static void add_fields(NadirAreaChooser *self)
{
    const char *const titles[] = {_("West"), _("South"), _("East"), _("North")};
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 8, "row-spacing", 4,
                                   "column-homogeneous", TRUE, NULL);
    nadir_pack(self, grid, NULL);
    for (int i = 0; i < SIDE_COUNT; i++) {
        GtkWidget *cell = nadir_pack_column(NULL, 2, NULL);
        nadir_pack_label(cell, titles[i], "caption dim-label");
        self->fields[i] =
            g_object_new(GTK_TYPE_ENTRY, "width-chars", 9, "max-width-chars", 9, "placeholder-text",
                         _("degrees"), "activates-default", TRUE, NULL);
        nadir_set_accessible_name(nadir_pack(cell, self->fields[i], "numeric"), titles[i]);
        nadir_connect(self->fields[i], "changed", follow_fields, self);
        gtk_grid_attach(GTK_GRID(grid), cell, i % 2, i / 2, 1, 1);
    }
}

NadirAreaChooser *nadir_area_chooser_new(const NadirWorkspace *workspace, NadirRect view,
                                         NadirLocator *locator)
{
    NadirAreaChooser *self = g_object_new(nadir_area_chooser_get_type(), "orientation",
                                          GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
    self->locator = locator;
    self->loading = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                              load_on_worker, take_loaded);
    find_view(self, nadir_workspace_frame(workspace), view);
    find_polygon(self, workspace);
    show_layers(locator, nadir_document_project(workspace->document));
    add_buttons(self);
    add_fields(self);
    self->error_label = nadir_pack_paragraph(self, NULL, "error caption");
    nadir_connect(locator, "changed", follow_locator, self);

    gboolean prefers_polygon =
        nadir_selection_focus(workspace->selection).kind == NADIR_FOCUS_REGION ||
        !nadir_area_is_valid(self->view);
    if (prefers_polygon && nadir_area_is_valid(self->polygon))
        take_polygon(self);
    else if (nadir_area_is_valid(self->view))
        take_view(self);
    return self;
}

const char *nadir_area_chooser_file(NadirAreaChooser *chooser)
{
    return chooser->file;
}
