#include "ui/panels/port-button.h"

#include "ui/archive/dem-search.h"
#include "ui/dialogs/file-dialog.h"
#include "ui/model/background-task.h"

struct _NadirPortButton {
    GtkBox parent;
    NadirDocument *document;
    const NadirParameter *parameter;
    GtkWidget *label, *names_button, *clear_button;
    GtkWidget *fetch_button; /* of a DEM, else NULL */
    GMenu *names;
    NadirBackgroundTask *loading;
};

typedef struct {
    NadirArena *arena;
    const NadirParameter *parameter;
    const char *text;
    const char *catalogue; /* instead of a text: the one that has the DEM for the grid */
    const NadirGrid *grid;
    NadirValue *value;
} Loading;

G_DEFINE_FINAL_TYPE(NadirPortButton, nadir_port_button, GTK_TYPE_BOX)

static gboolean load(gpointer job, NadirRun *run, GError **error)
{
    Loading *loading = job;
    if (loading->catalogue != NULL)
        loading->text = nadir_arena_keep(
            loading->arena,
            nadir_dem_find(loading->catalogue, loading->grid, run->cancellable, error), g_free);
    if (loading->text == NULL)
        return FALSE;
    g_cancellable_push_current(run->cancellable);
    loading->value = nadir_arena_keep(loading->arena,
                                      nadir_value_parse(loading->parameter, loading->text, error),
                                      (GDestroyNotify)nadir_value_unref);
    g_cancellable_pop_current(run->cancellable);
    return loading->value != NULL;
}

/* While a DEM is being fetched, its button cancels that. */
static void show_fetching(NadirPortButton *self, gboolean is_fetching)
{
    if (self->fetch_button == NULL)
        return;
    GtkButton *button = GTK_BUTTON(self->fetch_button);
    if (is_fetching)
        gtk_button_set_child(button, g_object_new(GTK_TYPE_SPINNER, "spinning", TRUE, NULL));
    else
        gtk_button_set_label(button, _("Fetch…"));
    nadir_set_name_and_tooltip(self->fetch_button,
                               is_fetching ? _("Cancel") : _("Fetch the Copernicus DEM"));
}

static void take_value(gpointer self, gpointer job, const GError *error)
{
    show_fetching(self, FALSE);
    if (error != NULL)
        g_signal_emit_by_name(self, "failed", error->message);
    else if (gtk_widget_get_root(self) != NULL)
        g_signal_emit_by_name(self, "chosen", ((Loading *)job)->value);
}

static void start_loading(NadirPortButton *self, const char *text)
{
    NadirArena *arena = nadir_arena_new();
    Loading loading = {
        .arena = arena, .parameter = self->parameter, .text = nadir_arena_string(arena, text)};
    nadir_background_task_start(self->loading, arena,
                                nadir_arena_copy(arena, &loading, sizeof loading));
}

static void choose_name(GtkWidget *self, const char *action, GVariant *name)
{
    g_autofree char *text = g_strconcat("@", g_variant_get_string(name, NULL), NULL);
    start_loading(NADIR_PORT_BUTTON(self), text);
}

static void load_file(gpointer self, const char *const *paths, GtkFileChooser *chooser)
{
    start_loading(self, paths[0]);
}

static void choose_file(NadirPortButton *self)
{
    nadir_file_dialog_show(
        nadir_file_dialog_new(self, _(self->parameter->title), GTK_FILE_CHOOSER_ACTION_OPEN),
        load_file, self);
}

static void fetch_dem(NadirPortButton *self, const char *response)
{
    const NadirFrame *frame = nadir_document_frame(self->document);
    if (g_str_equal(response, "cancel"))
        return;
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    Loading loading = {.arena = arena,
                       .parameter = self->parameter,
                       .catalogue = nadir_arena_string(arena, response),
                       .grid = &frame->result->output->grid};
    nadir_background_task_start(self->loading, arena,
                                nadir_arena_copy(arena, &loading, sizeof loading));
    show_fetching(self, TRUE);
}

static void offer_dem(NadirPortButton *self)
{
    if (nadir_background_task_is_running(self->loading)) {
        nadir_background_task_cancel(self->loading);
        show_fetching(self, FALSE);
        return;
    }
    GtkWidget *dialog = nadir_show_dem_question(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))));
    nadir_connect(dialog, "response", fetch_dem, self);
}

static void clear(NadirPortButton *self)
{
    g_signal_emit_by_name(self, "chosen", NULL);
}

static void finalize(GObject *object)
{
    g_object_unref(NADIR_PORT_BUTTON(object)->names);
    G_OBJECT_CLASS(nadir_port_button_parent_class)->finalize(object);
}

static void nadir_port_button_class_init(NadirPortButtonClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "port.choose", "s", choose_name);
    g_signal_new("chosen", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
    g_signal_new("failed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void nadir_port_button_init(NadirPortButton *self)
{
    self->names = g_menu_new();
}

/* Lists the layers or the sets that suit the port, from the top down. The names are borrowed. */
static GPtrArray *list_names(NadirPortButton *self)
{
    const NadirProject *project = nadir_document_project(self->document);
    GPtrArray *names = g_ptr_array_new();
    if (self->parameter->type == NADIR_PARAMETER_FEATURES) {
        for (guint i = project->sets->len; i-- > 0;)
            g_ptr_array_add(names, nadir_project_set_at(project, i)->name);
    } else if (self->parameter->type == NADIR_PARAMETER_RASTER) {
        for (guint i = project->layers->len; i-- > 0;) {
            const NadirLayer *layer = nadir_project_layer_at(project, i);
            if (layer->id != project->selected)
                g_ptr_array_add(names, layer->name);
        }
    }
    return names;
}

static void fill_menu(GtkMenuButton *button, gpointer data)
{
    NadirPortButton *self = data;
    g_autoptr(GPtrArray) names = list_names(self);
    g_menu_remove_all(self->names);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *label = nadir_menu_label(names->pdata[i]);
        g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
        g_menu_item_set_action_and_target(item, "port.choose", "s", names->pdata[i]);
        g_menu_append_item(self->names, item);
    }
}

GtkWidget *nadir_port_button_new(NadirDocument *document, const NadirParameter *parameter)
{
    NadirPortButton *self = g_object_new(nadir_port_button_get_type(), NULL);
    self->document = document;
    self->parameter = parameter;
    self->loading =
        nadir_background_task_new(self, nadir_document_engine(document), load, take_value);
    self->label = nadir_pack_label(NULL, NULL, NULL);
    g_object_set(self->label, "max-width-chars", 16, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    GtkWidget *pair = nadir_pack_row(self, 0, "linked");
    GtkWidget *button =
        nadir_pack(pair, g_object_new(GTK_TYPE_BUTTON, "child", self->label, NULL), NULL);
    nadir_set_accessible_name(button, _(parameter->title));
    nadir_connect(button, "clicked", choose_file, self);
    self->names_button =
        nadir_pack(pair,
                   nadir_menu_button_new("pan-down-symbolic", _("Take it from the project"),
                                         G_MENU_MODEL(self->names)),
                   NULL);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(self->names_button), fill_menu, self,
                                          NULL);
    if (g_str_equal(parameter->name, "dem")) {
        self->fetch_button = nadir_pack(self, gtk_button_new(), NULL);
        gtk_widget_set_margin_start(self->fetch_button, 4);
        show_fetching(self, FALSE);
        nadir_connect(self->fetch_button, "clicked", offer_dem, self);
    }
    self->clear_button = nadir_pack_icon_button(self, "edit-clear-symbolic", _("Use no file"));
    nadir_connect(self->clear_button, "clicked", clear, self);
    return GTK_WIDGET(self);
}

void nadir_port_button_show(GtkWidget *button, const NadirValue *value)
{
    NadirPortButton *self = NADIR_PORT_BUTTON(button);
    g_autofree char *file =
        value != NULL ? g_filename_display_basename(value->text) : g_strdup(_("Choose…"));
    g_autoptr(GPtrArray) names = list_names(self);
    nadir_show_text(self->label,
                    value != NULL && value->reference != NULL ? value->reference : file);
    gtk_widget_set_visible(self->names_button, names->len > 0);
    gtk_widget_set_visible(self->clear_button, value != NULL);
    if (self->fetch_button != NULL)
        gtk_widget_set_visible(self->fetch_button, value == NULL);
}
