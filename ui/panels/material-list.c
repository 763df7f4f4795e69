#include "ui/panels/material-list.h"

#include "ui/controls/action-button.h"
#include "ui/controls/drawing.h"
#include "ui/dialogs/dialogs.h"
#include "ui/presets/spectral-presets.h"

struct _NadirMaterialList {
    GtkBox parent;
    const NadirWorkspace *workspace;
    int position;
    GtkWidget *list, *pins, *library, *unmix;
};

G_DEFINE_FINAL_TYPE(NadirMaterialList, nadir_material_list, GTK_TYPE_BOX)

static void nadir_material_list_class_init(NadirMaterialListClass *class)
{
}

static void nadir_material_list_init(NadirMaterialList *self)
{
}

static const NadirMark *mark_of(NadirMaterialList *self, gpointer widget)
{
    const int index = gtk_list_box_row_get_index(
        GTK_LIST_BOX_ROW(gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_BOX_ROW)));
    const NadirExplanation *explanation =
        nadir_insights_get(self->workspace->insights, self->position);
    return explanation != NULL && index < explanation->insight.mark_count
               ? &explanation->insight.marks[index]
               : NULL;
}

static void choose_mark(NadirMaterialList *self, GtkListBoxRow *row)
{
    const NadirMark *mark = mark_of(self, row);
    const NadirPixel pixel = {(int)mark->x, (int)mark->y};
    if (pixel.x >= 0)
        gtk_widget_activate_action(GTK_WIDGET(self), "win.bring-in", "(ii)", pixel.x, pixel.y);
    nadir_selection_set_focus(self->workspace->selection,
                              (NadirFocus){.kind = NADIR_FOCUS_MARK,
                                           .pixel = pixel,
                                           .index = gtk_list_box_row_get_index(row),
                                           .position = self->position});
}

/* A NULL name leaves it out. */
static void edit_material(NadirMaterialList *self, gpointer control, const char *name)
{
    NadirDocument *document = self->workspace->document;
    const NadirMark *mark = mark_of(self, control);
    gtk_popover_popdown(GTK_POPOVER(gtk_widget_get_ancestor(control, GTK_TYPE_POPOVER)));
    gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL); /* the row is about to go */
    if (mark == NULL)
        return;
    NadirLayer *layer = nadir_document_edit(document);
    NadirStep *step = nadir_document_step_in(document, layer, self->position);
    if (name != NULL)
        nadir_preset_name_material(layer, step, mark->handle, name);
    else
        nadir_preset_drop_material(layer, step, mark->handle);
    nadir_document_commit(document, layer, 0);
}

static void take_typed(NadirMaterialList *self, GtkEditable *entry)
{
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    edit_material(self, entry, name);
}

static void take_match(NadirMaterialList *self, GtkButton *button)
{
    edit_material(self, button, gtk_label_get_text(GTK_LABEL(gtk_button_get_child(button))));
}

static void leave_out(NadirMaterialList *self, GtkButton *button)
{
    edit_material(self, button, NULL);
}

static GtkWidget *pack_item(GtkWidget *box, const char *title)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "ellipsize",
                                    PANGO_ELLIPSIZE_END, "max-width-chars", 40, NULL);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", label, "accessible-role",
                                     GTK_ACCESSIBLE_ROLE_MENU_ITEM, NULL);
    nadir_set_accessible_name(button, title);
    return nadir_pack(box, button, "flat");
}

static void fill_menu(GtkMenuButton *button, gpointer data)
{
    NadirMaterialList *self = data;
    const NadirMark *mark = mark_of(self, button);
    GtkWidget *box = nadir_pack_column(NULL, 2, "finder");
    GtkWidget *entry = nadir_pack(box,
                                  g_object_new(GTK_TYPE_ENTRY, "placeholder-text",
                                               _("Your own name"), "width-chars", 26, NULL),
                                  NULL);
    nadir_set_accessible_name(entry, _("Your own name"));
    nadir_connect(entry, "activate", take_typed, self);
    for (const char *const *name = mark != NULL ? mark->other_names : NULL;
         name != NULL && *name != NULL; name++)
        nadir_connect(pack_item(box, *name), "clicked", take_match, self);
    nadir_pack(box, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), NULL);
    nadir_connect(pack_item(box, _("Exclude")), "clicked", leave_out, self);
    gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child", box, NULL));
}

static GtkWidget *new_row(NadirMaterialList *self, const NadirMark *mark, int number,
                          const char *text)
{
    GtkWidget *box = nadir_pack_row(NULL, 8, NULL);
    nadir_pack(box, nadir_swatch_new(mark->rgb), NULL);
    nadir_pack(
        box,
        g_object_new(GTK_TYPE_LABEL, "label", nadir_readable(number).text, "width-chars", 2, NULL),
        "heading numeric");
    GtkWidget *column = nadir_pack_column(box, 0, NULL);
    gtk_widget_set_hexpand(column, TRUE);
    nadir_pack_paragraph(column, mark->title, NULL);
    nadir_pack_paragraph(column, mark->details, "caption dim-label");
    g_autofree char *name = g_strdup_printf(_("Options for: %s"), mark->title);
    GtkWidget *menu =
        nadir_pack(box, nadir_menu_button_new("view-more-symbolic", name, NULL), "flat snug");
    gtk_widget_set_valign(menu, GTK_ALIGN_CENTER);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(menu), fill_menu, self, NULL);
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
    nadir_set_accessible_name(row, text);
    g_object_set_data_full(G_OBJECT(row), "text", g_strdup(text), g_free);
    return row;
}

static void follow_survey(NadirMaterialList *self)
{
    const NadirFocus focus = nadir_selection_focus(self->workspace->selection);
    const gboolean is_here = focus.kind == NADIR_FOCUS_MARK && focus.position == self->position;
    gtk_list_box_select_row(
        GTK_LIST_BOX(self->list),
        is_here ? gtk_list_box_get_row_at_index(GTK_LIST_BOX(self->list), focus.index) : NULL);
    gtk_widget_set_sensitive(self->pins, nadir_selection_pins(self->workspace->selection)->len > 0);
}

/* Rows that still say the same are kept, since one more target changes only the last. */
static void refresh(NadirMaterialList *self)
{
    const NadirExplanation *explanation =
        nadir_insights_get(self->workspace->insights, self->position);
    const NadirInsight *insight = explanation != NULL ? &explanation->insight : &(NadirInsight){0};
    GtkListBox *list = GTK_LIST_BOX(self->list);
    gboolean has_materials = insight->mark_count > 0 && insight->marks->handle != NULL;
    const int count = has_materials ? insight->mark_count : 0;
    for (int i = 0; i < count; i++) {
        const NadirMark *mark = &insight->marks[i];
        g_autofree char *text = g_strdup_printf("%d. %s. %s", i + 1, mark->title, mark->details);
        GtkListBoxRow *old = gtk_list_box_get_row_at_index(list, i);
        if (old != NULL && g_str_equal(text, g_object_get_data(G_OBJECT(old), "text")))
            continue;
        if (old != NULL)
            gtk_list_box_remove(list, GTK_WIDGET(old));
        gtk_list_box_insert(list, new_row(self, mark, i + 1, text), i);
    }
    while (gtk_list_box_get_row_at_index(list, count) != NULL)
        gtk_list_box_remove(list, GTK_WIDGET(gtk_list_box_get_row_at_index(list, count)));
    gtk_widget_set_visible(GTK_WIDGET(self), count > 0);
    if (count == 0)
        return;
    gtk_widget_set_sensitive(self->library,
                             nadir_preset_library_of(explanation->stage.step) != NULL);
    gtk_widget_set_visible(
        self->unmix, self->position == nadir_workspace_frame(self->workspace)->outcome_count - 1);
    follow_survey(self);
}

static void add_pins(NadirMaterialList *self)
{
    NadirDocument *document = self->workspace->document;
    const GArray *pins = nadir_selection_pins(self->workspace->selection);
    NadirLayer *layer = nadir_document_edit(document);
    for (guint i = 0; i < pins->len; i++) {
        g_autofree char *handle = g_strdup_printf("%d,%d", g_array_index(pins, NadirPixel, i).x,
                                                  g_array_index(pins, NadirPixel, i).y);
        nadir_preset_add_material(layer, nadir_document_step_in(document, layer, self->position),
                                  handle);
    }
    nadir_document_commit(document, layer, 0);
}

static void show_library(NadirMaterialList *self)
{
    nadir_show_library(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), self->workspace,
                       self->position);
}

static void unmix(NadirMaterialList *self)
{
    NadirLayer *layer = nadir_document_edit(self->workspace->document);
    nadir_preset_unmix_targets(layer);
    nadir_document_commit(self->workspace->document, layer, 0);
}

GtkWidget *nadir_material_list_new(const NadirWorkspace *workspace, int position)
{
    NadirMaterialList *self = g_object_new(nadir_material_list_get_type(), "orientation",
                                           GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
    self->workspace = workspace;
    self->position = position;
    self->pins = nadir_pack_action(self, "view-pin-symbolic", _("Add Pinned Spectra"));
    nadir_set_tooltip(self->pins,
                      _("Click a pixel and pin its spectrum, and it can be added here"));
    self->library = nadir_pack_action(self, "edit-find-symbolic", _("Search the Library…"));
    self->unmix =
        nadir_pack(NULL, nadir_pack_button(self, GTK_TYPE_BUTTON, _("Unmix These Targets"), NULL),
                   "suggested-action");
    self->list = nadir_pack(self, gtk_list_box_new(), "marks");
    nadir_set_accessible_name(self->list, _("Targets"));
    nadir_connect(self->list, "row-activated", choose_mark, self);
    nadir_connect(self->pins, "clicked", add_pins, self);
    nadir_connect(self->library, "clicked", show_library, self);
    nadir_connect(self->unmix, "clicked", unmix, self);
    nadir_connect(workspace->insights, "changed", refresh, self);
    nadir_connect(workspace->selection, "changed", follow_survey, self);
    refresh(self);
    return GTK_WIDGET(self);
}
