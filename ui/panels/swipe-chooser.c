#include "ui/panels/swipe-chooser.h"

struct _NadirSwipeChooser {
    GtkBox parent;
    const NadirWorkspace *workspace;
    GtkWidget *halves[2]; /* the layers from the top down, and on the left then the original */
    gboolean is_refreshing;
};

G_DEFINE_FINAL_TYPE(NadirSwipeChooser, nadir_swipe_chooser, GTK_TYPE_BOX)

static void nadir_swipe_chooser_class_init(NadirSwipeChooserClass *class)
{
}

static void nadir_swipe_chooser_init(NadirSwipeChooser *self)
{
}

static void refresh(NadirSwipeChooser *self)
{
    const NadirProject *project = nadir_document_project(self->workspace->document);
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    guint count = project->layers->len;
    gtk_widget_set_visible(GTK_WIDGET(self), options.swipes && count > 1);
    if (!options.swipes || count < 2)
        return;
    gboolean are_layers = nadir_display_swipes_layers(self->workspace->display);
    g_autofree const char **names = g_new0(const char *, count + 2);
    guint right_layer = are_layers ? options.swipe_layers[1] : project->selected;
    guint items[2] = {count, 0};
    for (guint i = 0; i < count; i++) {
        const NadirLayer *layer = nadir_project_layer_at(project, count - 1 - i);
        names[i] = layer->name;
        if (are_layers && layer->id == options.swipe_layers[0])
            items[0] = i;
        if (layer->id == right_layer)
            items[1] = i;
    }
    self->is_refreshing = TRUE;
    for (int half = 1; half >= 0; half--) {
        names[count] = half == 0 ? _("Original") : NULL;
        nadir_drop_down_set_items(self->halves[half], names);
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->halves[half]), items[half]);
    }
    self->is_refreshing = FALSE;
}

static void choose(NadirSwipeChooser *self)
{
    if (self->is_refreshing)
        return;
    const NadirProject *project = nadir_document_project(self->workspace->document);
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    guint count = project->layers->len;
    for (int half = 0; half < 2; half++) {
        guint item = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->halves[half]));
        options.swipe_layers[half] =
            item < count ? nadir_project_layer_at(project, count - 1 - item)->id : 0;
    }
    if (options.swipe_layers[0] == 0)
        nadir_document_select(self->workspace->document, options.swipe_layers[1]);
    nadir_display_set_options(self->workspace->display, options);
}

GtkWidget *nadir_swipe_chooser_new(const NadirWorkspace *workspace)
{
    NadirSwipeChooser *self =
        g_object_new(nadir_swipe_chooser_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                     "spacing", 4, "visible", FALSE, NULL);
    self->workspace = workspace;
    const char *titles[] = {_("Left"), _("Right")};
    for (int half = 0; half < 2; half++) {
        self->halves[half] = nadir_pack_titled(self, titles[half], nadir_drop_down_new(NULL));
        gtk_widget_set_size_request(self->halves[half], 130, -1);
        nadir_connect(self->halves[half], "notify::selected", choose, self);
    }
    nadir_connect(workspace->display, "changed", refresh, self);
    return GTK_WIDGET(self);
}
