#include "ui/dialogs/file-dialog.h"

GtkFileChooser *nadir_file_dialog_new(gpointer widget, const char *title,
                                      GtkFileChooserAction action)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_root(widget)), action, NULL, NULL);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    return GTK_FILE_CHOOSER(dialog);
}

void nadir_file_dialog_filter(GtkFileChooser *chooser, const char *name, const char *suffixes)
{
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    g_autoptr(GtkFileFilter) everything = gtk_file_filter_new();
    g_auto(GStrv) list = g_strsplit(suffixes, " ", -1);
    gtk_file_filter_set_name(filter, name);
    for (char **suffix = list; *suffix != NULL; suffix++)
        gtk_file_filter_add_suffix(filter, *suffix);
    gtk_file_filter_set_name(everything, _("All files"));
    gtk_file_filter_add_pattern(everything, "*");
    gtk_file_chooser_add_filter(chooser, filter);
    gtk_file_chooser_add_filter(chooser, everything);
}

static void take_response(GtkFileChooser *chooser, int response, gpointer widget)
{
    g_autoptr(GListModel) files =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files(chooser) : NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; files != NULL && i < g_list_model_get_n_items(files); i++) {
        g_autoptr(GFile) file = g_list_model_get_item(files, i);
        if (g_file_peek_path(file) != NULL)
            g_strv_builder_add(builder, g_file_peek_path(file));
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    NadirFilesChosen chosen = (NadirFilesChosen)g_object_get_data(G_OBJECT(chooser), "chosen");
    if (paths[0] != NULL)
        chosen(widget, (const char *const *)paths, chooser);
    else if (response == GTK_RESPONSE_ACCEPT)
        nadir_show_toast(widget, _("Only local files can be used."));
}

void nadir_file_dialog_show(GtkFileChooser *chooser, NadirFilesChosen chosen, gpointer widget)
{
    g_object_set_data(G_OBJECT(chooser), "chosen", (gpointer)chosen);
    g_signal_connect_object(chooser, "response", G_CALLBACK(take_response), widget, 0);
    /* The widget keeps its last dialog, so that each is freed by the next or with the widget. */
    g_object_set_data_full(widget, "file-dialog", chooser, g_object_unref);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}
