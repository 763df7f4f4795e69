#include "ui/archive/find-scenes.h"

#include "ui/archive/area-chooser.h"
#include "ui/archive/result-list.h"
#include "ui/archive/saved-search.h"
#include "ui/archive/search-form.h"
#include "ui/controls/activity.h"

enum {
    WIDTH = 1180,
    HEIGHT = 700,
    FORM_WIDTH = 290,
    RESULTS_WIDTH = 350,
};

struct _NadirFindScenes {
    GtkBox parent;
    NadirSearchForm *form;
    NadirAreaChooser *area;
    NadirLocator *locator;
    NadirResultList *results;
    GtkWidget *search_button, *add_button, *summary, *notes, *searching_bar;
    NadirBackgroundTask *searching, *saving;
};

typedef struct {
    NadirArena *arena;
    NadirSearch search;
    NadirItemList *list;
} Searching;

typedef struct {
    NadirArena *arena;
    const NadirItemList *list;
    const GPtrArray *chosen;
    const char *path;
} Saving;

G_DEFINE_FINAL_TYPE(NadirFindScenes, nadir_find_scenes, GTK_TYPE_BOX)

static void nadir_find_scenes_class_init(NadirFindScenesClass *class)
{
    g_signal_new("chosen", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void nadir_find_scenes_init(NadirFindScenes *self)
{
}

static void show_message(NadirFindScenes *self, const char *summary, const char *notes,
                         gboolean is_error)
{
    nadir_show_text(self->summary, summary);
    nadir_show_text(self->notes, notes);
    nadir_set_css_class(self->notes, "error", is_error);
}

/* Results belong to their area, to which the scenes would be cut. */
static void follow_area(NadirFindScenes *self)
{
    nadir_background_task_cancel(self->searching);
    nadir_result_list_show(self->results, NULL);
    if (nadir_area_is_valid(nadir_locator_area(self->locator)))
        show_message(self, _("Ready to Search"),
                     _("Searching contacts the catalogue, and the servers that hold its results."),
                     FALSE);
    else
        show_message(self, _("Choose an Area"),
                     _("Draw a box on the map, type its sides in degrees, or open a file of "
                       "polygons. West and south of 0° are negative."),
                     FALSE);
}

static void follow_results(NadirFindScenes *self)
{
    g_autoptr(GPtrArray) checked = nadir_result_list_checked(self->results);
    g_autofree char *label = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "Add %u Scene", "Add %u Scenes", checked->len), checked->len);
    gtk_button_set_label(GTK_BUTTON(self->add_button), checked->len > 0 ? label : _("Add Scenes"));
    gtk_widget_set_sensitive(self->add_button, checked->len > 0);
    nadir_set_css_class(self->search_button, "suggested-action", checked->len == 0);
    nadir_locator_show_results(self->locator, nadir_result_list_items(self->results),
                               nadir_result_list_highlighted(self->results));
}

static gboolean search_on_worker(gpointer job, NadirRun *run, GError **error)
{
    Searching *searching = job;
    searching->list = nadir_arena_keep(
        searching->arena, nadir_search_run(&searching->search, run->cancellable, error),
        (GDestroyNotify)nadir_item_list_unref);
    if (searching->list == NULL)
        return FALSE;
    nadir_search_allow_results(searching->list);
    return TRUE;
}

static void take_results(gpointer owner, gpointer job, const GError *error)
{
    NadirFindScenes *self = owner;
    if (error != NULL) {
        show_message(self, _("The Search Has Failed"), error->message, TRUE);
        return;
    }
    NadirItemList *list = ((const Searching *)job)->list;
    const guint count = list->items->len;
    nadir_result_list_show(self->results, list);
    if (count == 0) {
        show_message(self, _("No Scene Was Found"),
                     _("Try more dates, more cloud or another collection."), FALSE);
        return;
    }
    g_autofree char *summary = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%u Scene Found", "%u Scenes Found", count), count);
    show_message(self, summary, NULL, list->notes->len > 0);
    nadir_show_lines(self->notes, list->notes);
}

static void start_search(NadirFindScenes *self)
{
    follow_area(self);
    NadirArena *arena = nadir_arena_new();
    Searching searching = {.arena = arena, .search = nadir_search_form_submit(self->form, arena)};
    searching.search.area = nadir_locator_area(self->locator);
    nadir_background_task_start(self->searching, arena,
                                nadir_arena_copy(arena, &searching, sizeof searching));
    nadir_activity_begin(self->searching_bar, _("Searching…"));
}

static gboolean save_on_worker(gpointer job, NadirRun *run, GError **error)
{
    Saving *saving = job;
    saving->path = nadir_arena_keep(saving->arena,
                                    nadir_search_save(saving->list, saving->chosen, error), g_free);
    return saving->path != NULL;
}

static void take_saved(gpointer owner, gpointer job, const GError *error)
{
    NadirFindScenes *self = owner;
    if (error != NULL) {
        show_message(self, _("The File Was Not Saved"), error->message, TRUE);
        return;
    }
    const char *paths[] = {((const Saving *)job)->path, nadir_area_chooser_file(self->area), NULL};
    g_signal_emit_by_name(self, "chosen", paths);
    gtk_window_close(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))));
}

static void add_checked(NadirFindScenes *self)
{
    const NadirItemList *list = nadir_result_list_items(self->results);
    NadirArena *arena = nadir_arena_new_child(list->arena);
    const Saving saving = {.arena = arena,
                           .list = list,
                           .chosen =
                               nadir_arena_keep(arena, nadir_result_list_checked(self->results),
                                                (GDestroyNotify)g_ptr_array_unref)};
    nadir_background_task_start(self->saving, arena,
                                nadir_arena_copy(arena, &saving, sizeof saving));
}

static GtkWidget *add_side(NadirFindScenes *self, int width, const char *classes)
{
    GtkWidget *column = nadir_pack_column(self, 8, classes);
    g_object_set(column, "width-request", width, "hexpand", FALSE, NULL);
    return column;
}

static void add_form(NadirFindScenes *self)
{
    GtkWidget *column = add_side(self, FORM_WIDTH, "padded");
    nadir_pack_label(column, _("Area"), "heading");
    nadir_pack(column, GTK_WIDGET(self->area), NULL);
    gtk_widget_set_margin_top(nadir_pack_label(column, _("Scenes"), "heading"), 8);
    nadir_pack(column, GTK_WIDGET(self->form), NULL);
    self->search_button = nadir_pack(column, gtk_button_new_with_label(_("Search")), NULL);
    gtk_widget_set_margin_top(self->search_button, 8);
    nadir_connect(self->search_button, "clicked", start_search, self);
}

static void add_map(NadirFindScenes *self)
{
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", self->locator, NULL);
    self->searching_bar = nadir_activity_new(self->searching);
    g_object_set(self->searching_bar, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), self->searching_bar);
    nadir_pack(self, gtk_separator_new(GTK_ORIENTATION_VERTICAL), NULL);
    nadir_pack(self, overlay, NULL);
    nadir_pack(self, gtk_separator_new(GTK_ORIENTATION_VERTICAL), NULL);
}

static void add_results(NadirFindScenes *self)
{
    GtkWidget *column = add_side(self, RESULTS_WIDTH, NULL);
    gtk_box_set_spacing(GTK_BOX(column), 0);
    GtkWidget *lines = nadir_pack_column(column, 4, "padded");
    self->summary = nadir_pack_label(lines, NULL, "heading");
    self->notes = nadir_pack_paragraph(lines, NULL, NULL);
    self->results = nadir_result_list_new();
    nadir_pack(column, GTK_WIDGET(self->results), NULL);
    self->add_button = nadir_pack(NULL, gtk_button_new(), "suggested-action");
    nadir_connect(self->add_button, "clicked", add_checked, self);
}

NadirFindScenes *nadir_show_find_scenes(GtkWindow *parent, const NadirWorkspace *workspace,
                                        NadirRect view, NadirSettings *settings,
                                        NadirBasemap *basemap)
{
    NadirFindScenes *self = g_object_new(nadir_find_scenes_get_type(), NULL);
    NadirEngine *engine = nadir_document_engine(workspace->document);
    self->searching = nadir_background_task_new(self, engine, search_on_worker, take_results);
    self->saving = nadir_background_task_new(self, engine, save_on_worker, take_saved);
    self->locator = nadir_locator_new(basemap);
    self->area = nadir_area_chooser_new(workspace, view, self->locator);
    self->form = nadir_search_form_new(settings);
    add_form(self);
    add_map(self);
    add_results(self);
    nadir_connect(self->area, "changed", follow_area, self);
    nadir_connect(self->results, "changed", follow_results, self);
    follow_area(self);

    GtkWidget *dialog =
        nadir_page_dialog_new(parent, _("Find Scenes"), GTK_WIDGET(self), self->add_button, WIDTH);
    g_object_set(dialog, "default-height", HEIGHT, "default-widget", self->search_button, NULL);
    gtk_window_present(GTK_WINDOW(dialog));
    return self;
}
