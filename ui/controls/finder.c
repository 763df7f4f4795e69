#include "ui/controls/finder.h"

enum {
    MOST_LISTED = 100
};

typedef struct {
    const char *title, *group, *help;
} Item;

struct _NadirFinder {
    GtkBox parent;
    NadirArena *arena;
    GArray *items;
    GtkWidget *entry, *list;
    int best; /* or -1 */
};

G_DEFINE_FINAL_TYPE(NadirFinder, nadir_finder, GTK_TYPE_BOX)

static void choose(GtkWidget *self, const char *action, GVariant *index)
{
    g_signal_emit_by_name(self, "chosen", g_variant_get_int32(index));
}

static void add_button(NadirFinder *self, int index)
{
    const Item *item = &g_array_index(self->items, Item, index);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "child", nadir_pack_label(NULL, item->title, NULL),
                     "accessible-role", GTK_ACCESSIBLE_ROLE_MENU_ITEM, NULL);
    nadir_set_tooltip(button, item->help);
    nadir_name_widget(button, item->title);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "i", index);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(nadir_pack(self->list, button, "flat")),
                                   "finder.choose");
    self->best = self->best < 0 ? index : self->best;
}

/* What matches by its title comes before what matches only by its help. */
static void list_items(NadirFinder *self)
{
    const char *words = gtk_editable_get_text(GTK_EDITABLE(self->entry)), *group = NULL;
    nadir_empty_box(self->list);
    self->best = -1;
    int count = 0;
    for (guint turn = 0; turn < 2 * self->items->len; turn++) {
        const int index = (int)(turn < self->items->len ? turn : turn - self->items->len);
        const Item *item = &g_array_index(self->items, Item, index);
        const gboolean by_title = g_str_match_string(words, item->title, TRUE);
        if (turn < self->items->len
                ? !by_title
                : by_title || item->help == NULL || !g_str_match_string(words, item->help, TRUE))
            continue;
        if (++count > MOST_LISTED)
            continue;
        if (g_strcmp0(item->group, group) != 0)
            gtk_widget_set_margin_top(
                nadir_pack_label(self->list, item->group, "caption-heading dim-label"), 6);
        group = item->group;
        add_button(self, index);
    }
    g_autofree char *rest =
        g_strdup_printf(_("%d more. Type a part of the name."), count - MOST_LISTED);
    if (count == 0 || count > MOST_LISTED)
        nadir_pack_label(self->list, count == 0 ? _("No match") : rest, "caption dim-label");
}

static void map(GtkWidget *widget)
{
    NadirFinder *self = NADIR_FINDER(widget);
    if (gtk_widget_get_first_child(self->list) == NULL)
        list_items(self);
    gtk_editable_set_text(GTK_EDITABLE(self->entry), "");
    GTK_WIDGET_CLASS(nadir_finder_parent_class)->map(widget);
}

static void finalize(GObject *object)
{
    g_array_unref(NADIR_FINDER(object)->items);
    nadir_arena_unref(NADIR_FINDER(object)->arena);
    G_OBJECT_CLASS(nadir_finder_parent_class)->finalize(object);
}

static void nadir_finder_class_init(NadirFinderClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WIDGET_CLASS(class)->map = map;
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "finder.choose", "i", choose);
    g_signal_new("chosen", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_INT);
}

static void nadir_finder_init(NadirFinder *self)
{
    self->arena = nadir_arena_new();
    self->items = g_array_new(FALSE, FALSE, sizeof(Item));
}

static void choose_best(NadirFinder *self)
{
    if (self->best >= 0)
        g_signal_emit_by_name(self, "chosen", self->best);
}

GtkWidget *nadir_finder_new(const char *name, int height)
{
    NadirFinder *self =
        g_object_new(nadir_finder_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 4,
                     "width-request", 280, NULL);
    self->entry = nadir_pack(self,
                             g_object_new(GTK_TYPE_ENTRY, "placeholder-text", name,
                                          "primary-icon-name", "edit-find-symbolic", NULL),
                             NULL);
    nadir_name_widget(self->entry, name);
    self->list = nadir_pack_column(NULL, 0, "finder");
    g_object_set(nadir_pack(self, nadir_scroller_new(self->list), NULL), "height-request", height,
                 "vexpand", TRUE, NULL);
    nadir_connect(self->entry, "changed", list_items, self);
    nadir_connect(self->entry, "activate", choose_best, self);
    return GTK_WIDGET(self);
}

void nadir_finder_add(GtkWidget *finder, const char *title, const char *group, const char *help)
{
    NadirFinder *self = NADIR_FINDER(finder);
    const Item item = {nadir_arena_string(self->arena, title),
                       nadir_arena_string(self->arena, group),
                       nadir_arena_string(self->arena, help)};
    g_array_append_val(self->items, item);
}
