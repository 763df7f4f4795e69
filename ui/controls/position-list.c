#include "ui/controls/position-list.h"

struct _NadirPositionList {
    GObject parent;
    guint count;
};

static GType get_item_type(GListModel *list)
{
    return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *list)
{
    return NADIR_POSITION_LIST(list)->count;
}

static gpointer get_item(GListModel *list, guint position)
{
    if (position >= get_n_items(list))
        return NULL;
    GObject *item = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_set_data(item, "position", GUINT_TO_POINTER(position));
    return item;
}

static void init_list_model(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(NadirPositionList, nadir_position_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list_model))

static void nadir_position_list_class_init(NadirPositionListClass *class)
{
}

static void nadir_position_list_init(NadirPositionList *self)
{
}

NadirPositionList *nadir_position_list_new(void)
{
    return g_object_new(nadir_position_list_get_type(), NULL);
}

void nadir_position_list_resize(NadirPositionList *list, guint count)
{
    const guint before = list->count;
    const guint kept = MIN(before, count);
    list->count = count;
    if (count != before)
        g_list_model_items_changed(G_LIST_MODEL(list), kept, before - kept, count - kept);
}

guint nadir_position_of_item(gpointer item)
{
    return GPOINTER_TO_UINT(g_object_get_data(item, "position"));
}
