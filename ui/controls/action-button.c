#include "ui/controls/action-button.h"

GtkWidget *nadir_pack_action(gpointer box, const char *icon, const char *title)
{
    GtkWidget *content = nadir_pack_row(NULL, 6, NULL);
    nadir_pack(content, gtk_image_new_from_icon_name(icon), NULL);
    nadir_pack_label(content, title, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "child", content, "halign", GTK_ALIGN_START, NULL);
    nadir_set_accessible_name(button, title);
    return nadir_pack(box, button, "flat action");
}
