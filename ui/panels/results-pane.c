#include "ui/panels/results-pane.h"

enum {
    MIN_HEIGHT = 240
};

struct _NadirResultsPane {
    GtkBox parent;
    GtkStack *pages;
    GtkWidget *awaited;    /* the page that comes to the front once it is visible, or NULL */
    GtkWidget *opened_for; /* the only page that has been in front since the pane opened, or NULL */
};

G_DEFINE_FINAL_TYPE(NadirResultsPane, nadir_results_pane, GTK_TYPE_BOX)

static void nadir_results_pane_class_init(NadirResultsPaneClass *class)
{
}

static void forget_requests(NadirResultsPane *self)
{
    self->awaited = NULL;
    self->opened_for = NULL;
}

static void nadir_results_pane_init(NadirResultsPane *self)
{
    self->pages = g_object_new(GTK_TYPE_STACK, "vexpand", TRUE, "hhomogeneous", FALSE, NULL);
    GtkWidget *header = nadir_pack_row(self, 4, "header");
    GtkWidget *tabs = g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", self->pages, "halign",
                                   GTK_ALIGN_START, NULL);
    /* Many tabs scroll, and never widen the window. */
    g_object_set(nadir_pack(header, nadir_scroller_new(tabs), NULL), "hscrollbar-policy",
                 GTK_POLICY_AUTOMATIC, "vscrollbar-policy", GTK_POLICY_NEVER, "hexpand", TRUE,
                 NULL);
    nadir_connect(nadir_pack_icon_button(header, "window-close-symbolic", _("Close the pane")),
                  "clicked", gtk_widget_hide, self);
    nadir_pack(self, GTK_WIDGET(self->pages), NULL);
    nadir_connect(self->pages, "notify::visible-child", forget_requests, self);
    g_signal_connect(self, "hide", G_CALLBACK(forget_requests), NULL);
}

GtkWidget *nadir_results_pane_new(void)
{
    return nadir_pack(NULL,
                      g_object_new(nadir_results_pane_get_type(), "orientation",
                                   GTK_ORIENTATION_VERTICAL, "height-request", MIN_HEIGHT,
                                   "vexpand", FALSE, "visible", FALSE, NULL),
                      "results");
}

static void bring_to_front(NadirResultsPane *self, GtkWidget *page)
{
    gtk_stack_set_visible_child(self->pages, page);
    self->awaited = NULL;
    if (!gtk_widget_get_visible(GTK_WIDGET(self)))
        self->opened_for = page;
    gtk_widget_show(GTK_WIDGET(self));
}

static void follow_page(NadirResultsPane *self, GParamSpec *unused, GtkWidget *page)
{
    gboolean is_visible = gtk_widget_get_visible(page);
    if (!is_visible && page == self->opened_for)
        gtk_widget_hide(GTK_WIDGET(self));
    gboolean is_awaited = page == self->awaited;
    gtk_stack_page_set_visible(gtk_stack_get_page(self->pages, page), is_visible);
    if (is_visible && is_awaited)
        bring_to_front(self, page);
}

GtkWidget *nadir_results_pane_add(GtkWidget *pane, GtkWidget *page, const char *name,
                                  const char *title)
{
    NadirResultsPane *self = NADIR_RESULTS_PANE(pane);
    /* This must run before the stack's own handler turns to another page. */
    nadir_connect(page, "notify::visible", follow_page, self);
    gtk_stack_page_set_visible(gtk_stack_add_titled(self->pages, page, name, title),
                               gtk_widget_get_visible(page));
    return page;
}

void nadir_results_pane_show(GtkWidget *pane, const char *name)
{
    NadirResultsPane *self = NADIR_RESULTS_PANE(pane);
    GtkWidget *page = gtk_stack_get_child_by_name(self->pages, name);
    if (page != NULL && gtk_widget_get_visible(page))
        bring_to_front(self, page);
    else
        self->awaited = page;
}

gboolean nadir_results_pane_is_showing(GtkWidget *pane, const char *name)
{
    return gtk_widget_get_visible(pane) &&
           g_strcmp0(gtk_stack_get_visible_child_name(NADIR_RESULTS_PANE(pane)->pages), name) == 0;
}
