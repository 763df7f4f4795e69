/* Small widgets and texts that the whole window uses. `classes` are CSS classes, with spaces
 * between them, or NULL. */
#pragma once

#include "base/error.h"
#include "figure/labels.h"
#include "ui/model/model.h"

#include <adwaita.h>

/* Gives a widget its classes, appends it to a GtkBox unless that is NULL, and returns it. */
GtkWidget *nadir_pack(gpointer box, GtkWidget *widget, const char *classes);
GtkWidget *nadir_pack_row(gpointer box, int spacing, const char *classes);
GtkWidget *nadir_pack_column(gpointer box, int spacing, const char *classes);
/* One line, which is ellipsised when there is no room. */
GtkWidget *nadir_pack_label(gpointer box, const char *text, const char *classes);
GtkWidget *nadir_pack_paragraph(gpointer box, const char *text, const char *classes);
GtkWidget *nadir_pack_icon_button(gpointer box, const char *icon, const char *name);
/* It shares its row, and runs a detailed action unless that is NULL. */
GtkWidget *nadir_pack_button(gpointer box, GType type, const char *title, const char *action);
/* A row with the title, and `control` named after it. Returns the control. */
GtkWidget *nadir_pack_titled(gpointer box, const char *title, GtkWidget *control);
void nadir_empty_box(gpointer box);

/* It scrolls only up and down. */
GtkWidget *nadir_scroller_new(GtkWidget *child);
/* Without an `icon` it shows its name. */
GtkWidget *nadir_menu_button_new(const char *icon, const char *name, GMenuModel *menu);

/* A name as it must be given to a menu, which would take an underscore for a mnemonic. */
char *nadir_menu_label(const char *name);

/* Without `items` it starts empty. Its model is a GtkStringList. */
GtkWidget *nadir_drop_down_new(const char *const *items);
/* Keeps the selection if the items are the same as before. */
void nadir_drop_down_set_items(GtkWidget *drop_down, const char *const *items);

/* The name that assistive technology reads out. */
void nadir_set_accessible_name(GtkWidget *widget, const char *name);
/* The same, and as a tooltip, for a widget that shows no text. */
void nadir_set_name_and_tooltip(GtkWidget *widget, const char *name);
void nadir_set_tooltip(GtkWidget *widget, const char *text);

/* Hides the label if there is no text. */
void nadir_show_text(GtkWidget *label, const char *text);
void nadir_show_lines(GtkWidget *label, const GPtrArray *lines);
void nadir_set_css_class(GtkWidget *widget, const char *class, gboolean has_it);

/* Shows a toast in the window that holds the widget. */
void nadir_show_toast(gpointer widget, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Shows a failure in a dialog that the user must close. */
void nadir_show_error(gpointer widget, const char *heading, const char *cause);

/* Shows a dialog once the window can take one. It closes with the response "cancel". */
void nadir_present_dialog(GtkWidget *dialog);

/* A modal window around a page that scrolls. Escape closes it. `button` is its default, or NULL. */
GtkWidget *nadir_page_dialog_new(GtkWindow *parent, const char *title, GtkWidget *page,
                                 GtkWidget *button, int width);
