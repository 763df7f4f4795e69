#include "ui/dialogs/dialogs.h"

static GString *list_chosen(GtkWidget *column)
{
    GString *names = g_string_new(NULL);
    for (GtkWidget *check = gtk_widget_get_first_child(column); check != NULL;
         check = gtk_widget_get_next_sibling(check))
        if (gtk_check_button_get_active(GTK_CHECK_BUTTON(check)))
            g_string_append_printf(names, "%s%s", names->len > 0 ? "," : "",
                                   gtk_check_button_get_label(GTK_CHECK_BUTTON(check)));
    return names;
}

static void follow_check(AdwMessageDialog *dialog, GtkWidget *check)
{
    g_autoptr(GString) names = list_chosen(gtk_widget_get_parent(check));
    adw_message_dialog_set_response_enabled(dialog, "open", names->len > 0);
}

static void open_chosen(GtkWindow *parent, const char *response, GObject *dialog)
{
    g_autoptr(GString) names = list_chosen(g_object_get_data(dialog, "column"));
    g_autofree char *location =
        g_strconcat(g_object_get_data(dialog, "path"), ":", names->str, NULL);
    gtk_widget_activate_action(GTK_WIDGET(parent), "win.open-location", "^ay", location);
}

void nadir_show_variables(GtkWindow *parent, const char *path, const NadirVariable *variables)
{
    g_autofree char *name = g_filename_display_basename(path);
    GtkWidget *widget = adw_message_dialog_new(parent, _("Choose the Variables"), NULL);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    adw_message_dialog_format_body(
        dialog, _("%s holds several. Those on one grid can be opened together, as bands."), name);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "open", _("_Open"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "open", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "open");
    adw_message_dialog_set_response_enabled(dialog, "open", FALSE);

    GtkWidget *column = nadir_pack_column(NULL, 2, NULL);
    for (const NadirVariable *variable = variables; variable->name != NULL; variable++) {
        GtkWidget *check =
            nadir_pack(column, gtk_check_button_new_with_label(variable->name), NULL);
        nadir_set_tooltip(check, variable->description);
        nadir_connect(check, "toggled", follow_check, dialog);
    }
    GtkWidget *scroller = nadir_scroller_new(column);
    g_object_set(scroller, "propagate-natural-height", TRUE, "max-content-height", 320, NULL);
    adw_message_dialog_set_extra_child(dialog, scroller);
    g_object_set_data(G_OBJECT(dialog), "column", column);
    g_object_set_data_full(G_OBJECT(dialog), "path", g_strdup(path), g_free);
    nadir_connect(dialog, "response::open", open_chosen, parent);
    nadir_present_dialog(widget);
}
