#include "ui/archive/result-list.h"

#include "ui/archive/web-pictures.h"
#include "ui/controls/drawing.h"

enum {
    THUMBNAIL_SIDE = 72
};

/* The widgets that show one item after another, as the list scrolls. */
typedef struct {
    NadirResultList *results;
    const NadirItem *item; /* or NULL */
    GtkWidget *check, *thumbnail, *date, *details, *id;
} Row;

struct _NadirResultList {
    GtkBox parent;
    NadirItemList *list;
    GHashTable *unchecked;         /* of NadirItem */
    GtkSingleSelection *selection; /* of the items' IDs */
    GPtrArray *bound_rows;
    NadirWebPictures *thumbnails;
    GtkWidget *all, *scroller;
    gboolean is_showing; /* the checks are being set, and not clicked */
};

G_DEFINE_FINAL_TYPE(NadirResultList, nadir_result_list, GTK_TYPE_BOX)

static void finalize(GObject *object)
{
    NadirResultList *self = NADIR_RESULT_LIST(object);
    g_clear_pointer(&self->list, nadir_item_list_unref);
    g_hash_table_unref(self->unchecked);
    g_ptr_array_unref(self->bound_rows);
    g_object_unref(self->thumbnails);
    G_OBJECT_CLASS(nadir_result_list_parent_class)->finalize(object);
}

static void nadir_result_list_class_init(NadirResultListClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_result_list_init(NadirResultList *self)
{
    self->unchecked = g_hash_table_new(NULL, NULL);
    self->bound_rows = g_ptr_array_new();
    self->thumbnails = nadir_web_pictures_new(2 * THUMBNAIL_SIDE);
}

static guint count_items(NadirResultList *self)
{
    return self->list != NULL ? self->list->items->len : 0;
}

static void show_checks(NadirResultList *self)
{
    const guint unchecked = g_hash_table_size(self->unchecked);
    self->is_showing = TRUE;
    g_object_set(self->all, "active", unchecked == 0, "inconsistent",
                 unchecked > 0 && unchecked < count_items(self), NULL);
    for (guint i = 0; i < self->bound_rows->len; i++) {
        const Row *row = self->bound_rows->pdata[i];
        gtk_check_button_set_active(GTK_CHECK_BUTTON(row->check),
                                    !g_hash_table_contains(self->unchecked, row->item));
    }
    self->is_showing = FALSE;
}

static void toggle_row(GtkCheckButton *check, const Row *row)
{
    NadirResultList *self = row->results;
    if (self->is_showing || row->item == NULL)
        return;
    if (gtk_check_button_get_active(check))
        g_hash_table_remove(self->unchecked, row->item);
    else
        g_hash_table_add(self->unchecked, (gpointer)row->item);
    show_checks(self);
    nadir_model_changed(self);
}

static void toggle_all(NadirResultList *self, GtkCheckButton *check)
{
    if (self->is_showing)
        return;
    g_hash_table_remove_all(self->unchecked);
    for (guint i = 0; !gtk_check_button_get_active(check) && i < count_items(self); i++)
        g_hash_table_add(self->unchecked, self->list->items->pdata[i]);
    show_checks(self);
    nadir_model_changed(self);
}

/* The list also draws rows far outside its scroller, whose pictures nobody needs yet. */
static gboolean is_in_sight(const Row *row)
{
    GtkWidget *scroller = row->results->scroller;
    graphene_rect_t bounds;
    return gtk_widget_compute_bounds(row->thumbnail, scroller, &bounds) &&
           bounds.origin.y > -2 * THUMBNAIL_SIDE &&
           bounds.origin.y < (float)(gtk_widget_get_height(scroller) + THUMBNAIL_SIDE);
}

static void draw_thumbnail(GtkDrawingArea *area, cairo_t *cairo, int width, int height,
                           gpointer data)
{
    const Row *row = data;
    nadir_set_widget_colour(cairo, row->thumbnail, 0.08);
    cairo_paint(cairo);
    if (row->item == NULL || row->item->thumbnail == NULL || !is_in_sight(row))
        return;
    nadir_web_pictures_request(row->results->thumbnails, row->item->thumbnail);
    cairo_surface_t *picture =
        nadir_web_pictures_find(row->results->thumbnails, row->item->thumbnail);
    if (picture == NULL)
        return;
    const double picture_width = cairo_image_surface_get_width(picture);
    const double picture_height = cairo_image_surface_get_height(picture);
    const double scale = fmin(width / picture_width, height / picture_height);
    cairo_translate(cairo, width / 2.0, height / 2.0);
    cairo_scale(cairo, scale, scale);
    cairo_set_source_surface(cairo, picture, -picture_width / 2, -picture_height / 2);
    cairo_paint(cairo);
}

/* Those in sight ask for their pictures again. */
static void redraw_thumbnails(NadirResultList *self)
{
    nadir_web_pictures_clear_queue(self->thumbnails);
    for (guint i = 0; i < self->bound_rows->len; i++)
        gtk_widget_queue_draw(((const Row *)self->bound_rows->pdata[i])->thumbnail);
}

static void set_up_row(NadirResultList *self, GtkListItem *list_item)
{
    Row *row = g_new0(Row, 1);
    GtkWidget *box = nadir_pack_row(NULL, 8, NULL);
    g_object_set_data_full(G_OBJECT(box), "row", row, g_free);
    row->results = self;
    row->check = nadir_pack(box, gtk_check_button_new(), NULL);
    g_signal_connect(row->check, "toggled", G_CALLBACK(toggle_row), row);
    row->thumbnail = nadir_pack(box,
                                g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", THUMBNAIL_SIDE,
                                             "content-height", THUMBNAIL_SIDE, NULL),
                                NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(row->thumbnail), draw_thumbnail, row, NULL);
    GtkWidget *lines = nadir_pack_column(box, 2, NULL);
    gtk_widget_set_valign(lines, GTK_ALIGN_CENTER);
    row->date = nadir_pack_label(lines, NULL, "heading numeric");
    row->details = nadir_pack_label(lines, NULL, NULL);
    row->id = nadir_pack_label(lines, NULL, "caption dim-label");
    gtk_label_set_ellipsize(GTK_LABEL(row->id), PANGO_ELLIPSIZE_MIDDLE);
    gtk_list_item_set_child(list_item, box);
}

static Row *row_of(GtkListItem *list_item)
{
    return g_object_get_data(G_OBJECT(gtk_list_item_get_child(list_item)), "row");
}

static void bind_row(NadirResultList *self, GtkListItem *list_item)
{
    Row *row = row_of(list_item);
    const NadirItem *item = self->list->items->pdata[gtk_list_item_get_position(list_item)];
    row->item = item;
    g_ptr_array_add(self->bound_rows, row);
    g_autoptr(GString) details = g_string_new(NULL);
    if (!isnan(item->cloud_percent))
        g_string_printf(details, _("%.0f %% cloud"), item->cloud_percent);
    if (details->len > 0 && *item->platform != '\0')
        g_string_append(details, " · ");
    g_string_append(details, item->platform);
    nadir_show_text(row->date, item->date);
    nadir_show_text(row->details, details->str);
    nadir_show_text(row->id, item->id);
    nadir_set_accessible_name(row->check, gtk_label_get_text(GTK_LABEL(row->id)));
    gtk_widget_set_visible(row->thumbnail, item->thumbnail != NULL);
    gtk_widget_queue_draw(row->thumbnail);
    show_checks(self);
}

static void unbind_row(NadirResultList *self, GtkListItem *list_item)
{
    Row *row = row_of(list_item);
    row->item = NULL;
    g_ptr_array_remove_fast(self->bound_rows, row);
}

NadirResultList *nadir_result_list_new(void)
{
    NadirResultList *self = g_object_new(nadir_result_list_get_type(), "orientation",
                                         GTK_ORIENTATION_VERTICAL, "vexpand", TRUE, NULL);
    self->all = nadir_pack(self, gtk_check_button_new_with_label(_("All scenes")), "all");
    nadir_connect(self->all, "toggled", toggle_all, self);
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    nadir_connect(factory, "setup", set_up_row, self);
    nadir_connect(factory, "bind", bind_row, self);
    nadir_connect(factory, "unbind", unbind_row, self);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(gtk_string_list_new(NULL)));
    gtk_single_selection_set_autoselect(self->selection, FALSE);
    nadir_connect(self->selection, "selection-changed", nadir_model_changed, self);
    GtkWidget *view = gtk_list_view_new(GTK_SELECTION_MODEL(self->selection), factory);
    nadir_set_accessible_name(view, _("Scenes"));
    self->scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view, "vexpand", TRUE,
                                  "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
    nadir_pack(self, self->scroller, NULL);
    GtkAdjustment *scrolling =
        gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(self->scroller));
    nadir_connect(scrolling, "value-changed", redraw_thumbnails, self);
    nadir_connect(scrolling, "changed", redraw_thumbnails, self);
    nadir_connect(self->thumbnails, "changed", redraw_thumbnails, self);
    nadir_result_list_show(self, NULL);
    return (NadirResultList *)nadir_pack(NULL, GTK_WIDGET(self), "found-scenes");
}

void nadir_result_list_show(NadirResultList *results, NadirItemList *list)
{
    GListModel *model = gtk_single_selection_get_model(results->selection);
    gtk_string_list_splice(GTK_STRING_LIST(model), 0, g_list_model_get_n_items(model), NULL);
    g_hash_table_remove_all(results->unchecked);
    g_clear_pointer(&results->list, nadir_item_list_unref);
    if (list != NULL)
        results->list = nadir_item_list_ref(list);
    g_autofree const char **ids = g_new0(const char *, count_items(results) + 1);
    for (guint i = 0; i < count_items(results); i++)
        ids[i] = ((const NadirItem *)results->list->items->pdata[i])->id;
    gtk_string_list_splice(GTK_STRING_LIST(model), 0, 0, ids);
    gtk_widget_set_visible(GTK_WIDGET(results), count_items(results) > 0);
    show_checks(results);
    nadir_model_changed(results);
}

NadirItemList *nadir_result_list_items(NadirResultList *results)
{
    return results->list;
}

GPtrArray *nadir_result_list_checked(NadirResultList *results)
{
    GPtrArray *checked = g_ptr_array_new();
    for (guint i = 0; i < count_items(results); i++)
        if (!g_hash_table_contains(results->unchecked, results->list->items->pdata[i]))
            g_ptr_array_add(checked, results->list->items->pdata[i]);
    return checked;
}

const NadirItem *nadir_result_list_highlighted(NadirResultList *results)
{
    const guint position = gtk_single_selection_get_selected(results->selection);
    return position < count_items(results) ? results->list->items->pdata[position] : NULL;
}
