#include "ui/controls/widgets.h"

GtkWidget *nadir_pack(gpointer box, GtkWidget *widget, const char *classes)
{
    g_auto(GStrv) names = g_strsplit(classes != NULL ? classes : "", " ", -1);
    for (char **name = names; *name != NULL; name++)
        gtk_widget_add_css_class(widget, *name);
    if (box != NULL)
        gtk_box_append(box, widget);
    return widget;
}

GtkWidget *nadir_pack_row(gpointer box, int spacing, const char *classes)
{
    return nadir_pack(box, gtk_box_new(GTK_ORIENTATION_HORIZONTAL, spacing), classes);
}

GtkWidget *nadir_pack_column(gpointer box, int spacing, const char *classes)
{
    return nadir_pack(box, gtk_box_new(GTK_ORIENTATION_VERTICAL, spacing), classes);
}

GtkWidget *nadir_pack_label(gpointer box, const char *text, const char *classes)
{
    return nadir_pack(box,
                      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                                   PANGO_ELLIPSIZE_END, NULL),
                      classes);
}

GtkWidget *nadir_pack_paragraph(gpointer box, const char *text, const char *classes)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                                    PANGO_WRAP_WORD_CHAR, "max-width-chars", 20, NULL);
    nadir_show_text(label, text);
    return nadir_pack(box, label, classes);
}

GtkWidget *nadir_pack_icon_button(gpointer box, const char *icon, const char *name)
{
    GtkWidget *button = gtk_button_new_from_icon_name(icon);
    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    nadir_set_name_and_tooltip(button, name);
    return nadir_pack(box, button, "flat");
}

GtkWidget *nadir_pack_titled(gpointer box, const char *title, GtkWidget *control)
{
    GtkWidget *row = nadir_pack_row(box, 8, NULL);
    gtk_widget_set_hexpand(nadir_pack_paragraph(row, title, NULL), TRUE);
    gtk_widget_set_valign(control, GTK_ALIGN_CENTER);
    nadir_set_accessible_name(control, title);
    return nadir_pack(row, control, NULL);
}

void nadir_empty_box(gpointer box)
{
    while (gtk_widget_get_first_child(box) != NULL)
        gtk_box_remove(box, gtk_widget_get_first_child(box));
}

GtkWidget *nadir_scroller_new(GtkWidget *child)
{
    GtkWidget *viewport =
        g_object_new(GTK_TYPE_VIEWPORT, "child", child, "scroll-to-focus", TRUE, NULL);
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", viewport, "hscrollbar-policy",
                        GTK_POLICY_NEVER, NULL);
}

GtkWidget *nadir_menu_button_new(const char *icon, const char *name, GMenuModel *menu)
{
    GtkWidget *button =
        g_object_new(GTK_TYPE_MENU_BUTTON, "menu-model", menu, "valign", GTK_ALIGN_CENTER,
                     icon != NULL ? "icon-name" : "label", icon != NULL ? icon : name, NULL);
    if (icon != NULL)
        nadir_set_name_and_tooltip(button, name);
    else
        nadir_set_accessible_name(button, name);
    return button;
}

char *nadir_menu_label(const char *name)
{
    GString *label = g_string_new(name);
    g_string_replace(label, "_", "__", 0);
    return g_string_free(label, FALSE);
}

static void set_up_item(GtkListItemFactory *factory, GtkListItem *item)
{
    GtkWidget *label = nadir_pack_label(NULL, NULL, NULL);
    gtk_label_set_max_width_chars(GTK_LABEL(label), 20);
    gtk_list_item_set_child(item, label);
}

static void bind_item(GtkListItemFactory *factory, GtkListItem *item)
{
    gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)),
                       gtk_string_object_get_string(gtk_list_item_get_item(item)));
}

GtkWidget *nadir_drop_down_new(const char *const *items)
{
    GtkDropDown *drop_down =
        GTK_DROP_DOWN(gtk_drop_down_new(G_LIST_MODEL(gtk_string_list_new(items)), NULL));

    /* The button cuts long items short, so that they never widen the panel. The list does not. */
    g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "setup", G_CALLBACK(set_up_item), NULL);
    g_signal_connect(factory, "bind", G_CALLBACK(bind_item), NULL);
    gtk_drop_down_set_list_factory(drop_down, gtk_drop_down_get_factory(drop_down));
    gtk_drop_down_set_factory(drop_down, factory);
    return GTK_WIDGET(drop_down);
}

void nadir_drop_down_set_items(GtkWidget *drop_down, const char *const *items)
{
    GListModel *model = gtk_drop_down_get_model(GTK_DROP_DOWN(drop_down));
    guint count = g_list_model_get_n_items(model);
    gboolean same = count == g_strv_length((char **)items);
    for (guint i = 0; same && i < count; i++)
        same = g_str_equal(items[i], gtk_string_list_get_string(GTK_STRING_LIST(model), i));
    if (!same)
        gtk_string_list_splice(GTK_STRING_LIST(model), 0, count, items);
}

void nadir_set_accessible_name(GtkWidget *widget, const char *name)
{
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);

    /* It is the button inside that takes the focus. */
    if (GTK_IS_DROP_DOWN(widget) || GTK_IS_MENU_BUTTON(widget))
        gtk_accessible_update_property(GTK_ACCESSIBLE(gtk_widget_get_first_child(widget)),
                                       GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

/* For each tooltip of a visible widget, GTK asks the display where the pointer is, and waits. */
void nadir_set_tooltip(GtkWidget *widget, const char *text)
{
    if (g_strcmp0(text, gtk_widget_get_tooltip_text(widget)) == 0)
        return;
    gboolean is_visible = gtk_widget_get_visible(widget);
    gtk_widget_set_visible(widget, is_visible && gtk_widget_get_mapped(widget));
    gtk_widget_set_tooltip_text(widget, text);
    gtk_widget_set_visible(widget, is_visible);
}

void nadir_set_name_and_tooltip(GtkWidget *widget, const char *name)
{
    nadir_set_accessible_name(widget, name);
    nadir_set_tooltip(widget, name);
}

void nadir_show_text(GtkWidget *label, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
    if (!g_str_equal(valid, gtk_label_get_text(GTK_LABEL(label))))
        gtk_label_set_text(GTK_LABEL(label), valid);
    gtk_widget_set_visible(label, *valid != '\0');
}

void nadir_show_lines(GtkWidget *label, const GPtrArray *lines)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "\n" : "", (const char *)lines->pdata[i]);
    nadir_show_text(label, text->str);
}

void nadir_set_css_class(GtkWidget *widget, const char *class, gboolean has_it)
{
    if (has_it)
        gtk_widget_add_css_class(widget, class);
    else
        gtk_widget_remove_css_class(widget, class);
}

static void forget_toast(GObject *overlay)
{
    g_object_set_data(overlay, "toast", NULL);
}

void nadir_show_toast(gpointer widget, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *markup = g_markup_escape_text(valid, -1);
    GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(widget));
    while (!ADW_IS_APPLICATION_WINDOW(window))
        window = gtk_window_get_transient_for(window);
    GtkWidget *overlay = adw_application_window_get_content(ADW_APPLICATION_WINDOW(window));
    /* In a queue, the answer to an action would wait for the earlier toast to end. */
    AdwToast *earlier = g_object_get_data(G_OBJECT(overlay), "toast");
    if (earlier != NULL)
        adw_toast_dismiss(earlier);
    AdwToast *toast = adw_toast_new(markup);
    g_object_set_data_full(G_OBJECT(overlay), "toast", g_object_ref(toast), g_object_unref);
    g_signal_connect_object(toast, "dismissed", G_CALLBACK(forget_toast), overlay,
                            G_CONNECT_SWAPPED);
    adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay), toast);
}

/* libadwaita cannot size a dialog until its parent has been laid out. */
static gboolean present_over(GtkWidget *window, GdkFrameClock *clock, gpointer dialog)
{
    if (gtk_widget_get_width(window) == 0)
        return G_SOURCE_CONTINUE;
    gtk_window_present(dialog);
    return G_SOURCE_REMOVE;
}

void nadir_present_dialog(GtkWidget *dialog)
{
    adw_message_dialog_set_close_response(ADW_MESSAGE_DIALOG(dialog), "cancel");
    gtk_widget_add_tick_callback(GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(dialog))),
                                 present_over, g_object_ref(dialog), g_object_unref);
}

void nadir_show_error(gpointer widget, const char *heading, const char *cause)
{
    g_autofree char *valid = g_utf8_make_valid(cause, -1);
    GtkWidget *dialog =
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), heading, valid);
    adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "cancel", _("_Close"));
    adw_message_dialog_set_default_response(ADW_MESSAGE_DIALOG(dialog), "cancel");
    nadir_present_dialog(dialog);
}

GtkWidget *nadir_page_dialog_new(GtkWindow *parent, const char *title, GtkWidget *page,
                                 GtkWidget *button, int width)
{
    GtkWidget *content = nadir_pack_column(NULL, 0, NULL);
    GtkWidget *bar = nadir_pack(content, adw_header_bar_new(), NULL);
    gtk_widget_set_vexpand(nadir_pack(content, nadir_scroller_new(page), NULL), TRUE);
    if (button != NULL)
        adw_header_bar_pack_end(ADW_HEADER_BAR(bar), button);
    GtkWidget *window =
        g_object_new(ADW_TYPE_WINDOW, "title", title, "transient-for", parent, "modal", TRUE,
                     "destroy-with-parent", TRUE, "default-width", width, "default-height", 560,
                     "content", content, "default-widget", button, NULL);
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                          gtk_named_action_new("window.close")));
    gtk_widget_add_controller(window, keys);
    return window;
}

GtkWidget *nadir_pack_button(gpointer box, GType type, const char *title, const char *action)
{
    GtkWidget *button =
        nadir_pack(box, g_object_new(type, "label", title, "hexpand", TRUE, NULL), NULL);
    gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))),
                            PANGO_ELLIPSIZE_END);
    if (action != NULL)
        gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
    return button;
}
