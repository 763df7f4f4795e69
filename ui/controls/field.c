#include "ui/controls/field.h"

struct _NadirField {
    AdwBin parent;
    GtkWidget *entry;
    gboolean is_edited, is_showing;
};

G_DEFINE_FINAL_TYPE(NadirField, nadir_field, ADW_TYPE_BIN)

static void nadir_field_class_init(NadirFieldClass *class)
{
    g_signal_new("entered", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("typed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void note_edit(NadirField *self)
{
    gtk_widget_remove_css_class(self->entry, "error");
    self->is_edited = !self->is_showing;
    if (self->is_edited)
        g_signal_emit_by_name(self, "typed");
}

static void finish_edit(NadirField *self)
{
    if (!self->is_edited || !gtk_widget_get_mapped(self->entry))
        return;
    self->is_edited = FALSE;
    g_signal_emit_by_name(self, "entered");
}

/* Keys after a number are no longer part of it. */
static void activate(NadirField *self)
{
    g_autoptr(NadirField) kept = g_object_ref(self);
    finish_edit(kept);
    if (gtk_widget_has_css_class(self->entry, "numeric") &&
        !gtk_widget_has_css_class(self->entry, "error") && gtk_widget_get_mapped(self->entry))
        gtk_widget_child_focus(GTK_WIDGET(gtk_widget_get_root(self->entry)), GTK_DIR_TAB_FORWARD);
}

static void nadir_field_init(NadirField *self)
{
    self->entry = gtk_entry_new();
    adw_bin_set_child(ADW_BIN(self), self->entry);
    GtkEventController *focus = gtk_event_controller_focus_new();
    gtk_widget_add_controller(self->entry, focus);
    nadir_connect(focus, "leave", finish_edit, self);
    nadir_connect(self->entry, "activate", activate, self);
    nadir_connect(self->entry, "changed", note_edit, self);
}

GtkWidget *nadir_field_new(const char *name, int width)
{
    NadirField *self = g_object_new(nadir_field_get_type(), "hexpand", width == 0, "valign",
                                    GTK_ALIGN_CENTER, NULL);
    nadir_set_accessible_name(self->entry, name);
    if (width > 0)
        g_object_set(nadir_pack(NULL, self->entry, "numeric"), "width-chars", width,
                     "max-width-chars", width, "xalign", 1.0, NULL);
    return GTK_WIDGET(self);
}

void nadir_field_hint(GtkWidget *field, const char *hint)
{
    GtkEntry *entry = GTK_ENTRY(NADIR_FIELD(field)->entry);
    if (g_strcmp0(hint, gtk_entry_get_placeholder_text(entry)) != 0)
        gtk_entry_set_placeholder_text(entry, hint);
}

const char *nadir_field_text(GtkWidget *field)
{
    return gtk_editable_get_text(GTK_EDITABLE(NADIR_FIELD(field)->entry));
}

void nadir_field_show(GtkWidget *field, const char *text)
{
    NadirField *self = NADIR_FIELD(field);
    if (self->is_edited || g_str_equal(text, nadir_field_text(field)))
        return;
    self->is_showing = TRUE;
    gtk_editable_set_text(GTK_EDITABLE(self->entry), text);
    self->is_showing = FALSE;
}

void nadir_field_mark_invalid(GtkWidget *field)
{
    gtk_widget_add_css_class(NADIR_FIELD(field)->entry, "error");
}
