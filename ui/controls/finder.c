#include "ui/controls/finder.h"

enum {
    MAX_LISTED = 100
};

typedef struct {
    const char *title, *group, *help;
} Item;

struct _NadirFinder {
    GtkBox parent;
    NadirArena *arena;
    GArray *items;
    GtkWidget *entry, *list;
    int first_match; /* or -1 */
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
    nadir_set_accessible_name(button, item->title);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "i", index);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(nadir_pack(self->list, button, "flat")),
                                   "finder.choose");
}

/* Returns the indices of the items that match by their titles, and then of those that match only by
 * their help. */
static GArray *find_matches(NadirFinder *self)
{
    const char *words = gtk_editable_get_text(GTK_EDITABLE(self->entry));
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) by_help = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < (int)self->items->len; i++) {
        const Item *item = &g_array_index(self->items, Item, i);
        if (g_str_match_string(words, item->title, TRUE))
            g_array_append_val(matches, i);
        else if (item->help != NULL && g_str_match_string(words, item->help, TRUE))
            g_array_append_val(by_help, i);
    }
    return g_array_append_vals(matches, by_help->data, by_help->len);
}

static void list_items(NadirFinder *self)
{
    g_autoptr(GArray) matches = find_matches(self);
    const int count = (int)matches->len;
    nadir_empty_box(self->list);
    self->first_match = count > 0 ? g_array_index(matches, int, 0) : -1;
    const char *group = NULL;
    for (int i = 0; i < MIN(count, MAX_LISTED); i++) {
        const int index = g_array_index(matches, int, i);
        const Item *item = &g_array_index(self->items, Item, index);
        if (g_strcmp0(item->group, group) != 0) {
            GtkWidget *heading =
                nadir_pack_label(self->list, item->group, "caption-heading dim-label");
            gtk_widget_set_margin_top(heading, 6);
        }
        group = item->group;
        add_button(self, index);
    }
    if (count == 0) {
        nadir_pack_label(self->list, _("No match"), "caption dim-label");
    } else if (count > MAX_LISTED) {
        g_autofree char *rest =
            g_strdup_printf(_("%d more. Type a part of the name."), count - MAX_LISTED);
        nadir_pack_label(self->list, rest, "caption dim-label");
    }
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

static void choose_first_match(NadirFinder *self)
{
    if (self->first_match >= 0)
        g_signal_emit_by_name(self, "chosen", self->first_match);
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
    nadir_set_accessible_name(self->entry, name);
    self->list = nadir_pack_column(NULL, 0, "finder");
    g_object_set(nadir_pack(self, nadir_scroller_new(self->list), NULL), "height-request", height,
                 "vexpand", TRUE, NULL);
    nadir_connect(self->entry, "changed", list_items, self);
    nadir_connect(self->entry, "activate", choose_first_match, self);
    return GTK_WIDGET(self);
}

void nadir_finder_add(GtkWidget *finder, const char *title, const char *group, const char *help)
{
    NadirFinder *self = NADIR_FINDER(finder);
    const Item item = {.title = nadir_arena_string(self->arena, title),
                       .group = nadir_arena_string(self->arena, group),
                       .help = nadir_arena_string(self->arena, help)};
    g_array_append_val(self->items, item);
}
