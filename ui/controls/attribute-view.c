#include "ui/controls/attribute-view.h"

#include "ui/controls/position-list.h"

/* In characters. */
enum {
    MIN_COLUMN_WIDTH = 7,
    MAX_COLUMN_WIDTH = 24,
};

struct _NadirAttributeView {
    AdwBin parent;
    GtkColumnView *view;
    NadirPositionList *positions;
    GtkSingleSelection *selection;
    GHashTable *cells; /* the GtkListItem of each that is bound */

    const NadirAttributes *attributes;
    const guint *order;
    char *listed; /* the names and titles of the view's columns */
    char *sorted_by;
    gboolean is_descending, is_updating;
};

G_DEFINE_FINAL_TYPE(NadirAttributeView, nadir_attribute_view, ADW_TYPE_BIN)

static void finalize(GObject *object)
{
    NadirAttributeView *self = NADIR_ATTRIBUTE_VIEW(object);
    g_hash_table_unref(self->cells);
    g_free(self->listed);
    g_free(self->sorted_by);
    G_OBJECT_CLASS(nadir_attribute_view_parent_class)->finalize(object);
}

static void nadir_attribute_view_class_init(NadirAttributeViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("sorted", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("chosen", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
}

static guint row_at(NadirAttributeView *self, guint position)
{
    return self->order != NULL ? self->order[position] : position;
}

/* The features' own numbers are shown as they were written. */
static char *format_cell(const NadirAttributes *attributes, guint row, int column)
{
    const NadirCell cell = nadir_attributes_cell(attributes, row, column);
    if (cell.type == NADIR_CELL_EMPTY)
        return g_strdup(column < attributes->field_count ? "" : "–");
    if (cell.text != NULL)
        return g_strdelimit(g_utf8_make_valid(cell.text, -1), "\r\n", ' ');
    return g_strdup(nadir_readable(cell.number).text);
}

static int column_of(gpointer object)
{
    return GPOINTER_TO_INT(g_object_get_data(object, "column"));
}

static void show_cell(NadirAttributeView *self, GtkListItem *cell)
{
    const guint position = nadir_position_of_item(gtk_list_item_get_item(cell));
    if (self->attributes == NULL || position >= self->attributes->row_count)
        return;
    g_autofree char *text = format_cell(self->attributes, row_at(self, position), column_of(cell));
    gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(cell)), text);
}

static void set_up_cell(NadirAttributeView *self, GtkListItem *cell, GtkListItemFactory *factory)
{
    const gboolean is_numeric = g_object_get_data(G_OBJECT(factory), "numeric") != NULL;
    GtkWidget *label = nadir_pack_label(NULL, NULL, "numeric figure");
    gtk_label_set_xalign(GTK_LABEL(label), is_numeric ? 1 : 0);
    g_object_set_data(G_OBJECT(cell), "column", GINT_TO_POINTER(column_of(factory)));
    gtk_list_item_set_child(cell, label);
}

static void bind_cell(NadirAttributeView *self, GtkListItem *cell)
{
    g_hash_table_add(self->cells, cell);
    show_cell(self, cell);
}

static void unbind_cell(NadirAttributeView *self, GtkListItem *cell)
{
    g_hash_table_remove(self->cells, cell);
}

/* GTK 4.8 does not tell which column is sorted by. So the view's sorter is asked to compare two
 * probes: the column's sorter notes its name on the first, and the result gives the direction. */
static int note_column(gconstpointer probe, gconstpointer other, gpointer name)
{
    g_object_set_data((GObject *)probe, "name", name);
    return -1;
}

static void follow_sorter(NadirAttributeView *self)
{
    g_autoptr(GObject) probe = g_object_new(G_TYPE_OBJECT, NULL);
    g_autoptr(GObject) other = g_object_new(G_TYPE_OBJECT, NULL);
    if (self->is_updating)
        return;
    self->is_descending = gtk_sorter_compare(gtk_column_view_get_sorter(self->view), probe,
                                             other) == GTK_ORDERING_LARGER;
    g_free(self->sorted_by);
    self->sorted_by = g_strdup(g_object_get_data(probe, "name"));
    g_signal_emit_by_name(self, "sorted");
}

static void follow_selection(NadirAttributeView *self)
{
    const guint position = gtk_single_selection_get_selected(self->selection);
    if (!self->is_updating && position != GTK_INVALID_LIST_POSITION)
        g_signal_emit_by_name(self, "chosen", row_at(self, position));
}

/* From the title and the first rows, so that scrolling never moves the columns. */
static int choose_width(const NadirAttributes *attributes, int column)
{
    const guint sample = 50;
    const int character_width = 7;
    const int padding = 30; /* with the arrow of the sorting */
    glong length = g_utf8_strlen(attributes->columns[column].title, -1);
    for (guint row = 0; row < MIN(attributes->row_count, sample); row++) {
        g_autofree char *text = format_cell(attributes, row, column);
        length = MAX(length, g_utf8_strlen(text, -1));
    }
    return (int)CLAMP(length, MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH) * character_width + padding;
}

static void add_column(NadirAttributeView *self, int index)
{
    const NadirAttributeColumn *source = &self->attributes->columns[index];
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_object_set_data(G_OBJECT(factory), "column", GINT_TO_POINTER(index));
    g_object_set_data(G_OBJECT(factory), "numeric",
                      GINT_TO_POINTER(nadir_attribute_is_numeric(source)));
    nadir_connect(factory, "setup", set_up_cell, self);
    nadir_connect(factory, "bind", bind_cell, self);
    nadir_connect(factory, "unbind", unbind_cell, self);
    g_autofree char *title = g_utf8_make_valid(source->title, -1);
    g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(title, factory);
    g_autoptr(GtkCustomSorter) sorter =
        gtk_custom_sorter_new(note_column, g_strdup(source->name), g_free);
    g_object_set(column, "sorter", sorter, "resizable", TRUE, "fixed-width",
                 choose_width(self->attributes, index), NULL);
    gtk_column_view_append_column(self->view, column);
    if (g_strcmp0(source->name, self->sorted_by) == 0)
        gtk_column_view_sort_by_column(
            self->view, column, self->is_descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

/* Each column costs a widget in every row near the view. Fields leave room for the statistics. */
static gboolean is_shown(const NadirAttributes *attributes, int column)
{
    const int statistics = attributes->column_count - attributes->field_count;
    const int room = NADIR_MAX_SHOWN_COLUMNS - MIN(statistics, NADIR_MAX_SHOWN_COLUMNS / 2);
    const int fields = MIN(attributes->field_count, room);
    if (column < attributes->field_count)
        return column < fields;
    return fields + column - attributes->field_count < NADIR_MAX_SHOWN_COLUMNS;
}

static char *describe_columns(const NadirAttributes *attributes)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; attributes != NULL && i < attributes->column_count; i++)
        g_string_append_printf(text, "%s\t%s\t%d\n", attributes->columns[i].name,
                               attributes->columns[i].title, attributes->columns[i].type);
    return g_string_free(text, FALSE);
}

static void list_columns(NadirAttributeView *self)
{
    GListModel *columns = gtk_column_view_get_columns(self->view);
    nadir_position_list_resize(self->positions, 0);
    g_hash_table_remove_all(self->cells);
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    while (g_list_model_get_n_items(columns) > 0) {
        g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);
        gtk_column_view_remove_column(self->view, column);
    }
    for (int i = 0; self->attributes != NULL && i < self->attributes->column_count; i++)
        if (is_shown(self->attributes, i))
            add_column(self, i);
}

void nadir_attribute_view_show(GtkWidget *view, const NadirAttributes *attributes,
                               const guint *order)
{
    NadirAttributeView *self = NADIR_ATTRIBUTE_VIEW(view);
    g_autofree char *listed_before = self->listed;
    self->attributes = attributes;
    self->order = order;
    self->listed = describe_columns(attributes);
    self->is_updating = TRUE;
    if (g_strcmp0(self->listed, listed_before) != 0)
        list_columns(self);
    GHashTableIter cells;
    gpointer cell;
    g_hash_table_iter_init(&cells, self->cells);
    while (g_hash_table_iter_next(&cells, &cell, NULL))
        show_cell(self, cell);
    nadir_position_list_resize(self->positions, attributes != NULL ? attributes->row_count : 0);
    self->is_updating = FALSE;
}

void nadir_attribute_view_select(GtkWidget *view, int row, gboolean scrolls)
{
    NadirAttributeView *self = NADIR_ATTRIBUTE_VIEW(view);
    const guint count = self->attributes != NULL ? self->attributes->row_count : 0;
    guint position = 0;
    while (position < count && row_at(self, position) != (guint)row)
        position++;
    self->is_updating = TRUE;
    gtk_single_selection_set_selected(self->selection,
                                      position < count ? position : GTK_INVALID_LIST_POSITION);
    self->is_updating = FALSE;
    /* The view's last child is its list. */
    if (scrolls && position < count)
        gtk_widget_activate_action(gtk_widget_get_last_child(GTK_WIDGET(self->view)),
                                   "list.scroll-to-item", "u", position);
}

const char *nadir_attribute_view_sorting(GtkWidget *view, gboolean *is_descending)
{
    *is_descending = NADIR_ATTRIBUTE_VIEW(view)->is_descending;
    return NADIR_ATTRIBUTE_VIEW(view)->sorted_by;
}

static void nadir_attribute_view_init(NadirAttributeView *self)
{
    self->cells = g_hash_table_new(NULL, NULL);
    self->positions = nadir_position_list_new();
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->positions));
    gtk_single_selection_set_autoselect(self->selection, FALSE);
    self->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(self->selection)));
    g_object_set(self->view, "reorderable", FALSE, "show-column-separators", TRUE, NULL);
    nadir_set_accessible_name(nadir_pack(NULL, GTK_WIDGET(self->view), "data-table caption"),
                              _("Attribute table"));
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                  "has-frame", TRUE, NULL));
    nadir_connect(gtk_column_view_get_sorter(self->view), "changed", follow_sorter, self);
    nadir_connect(self->selection, "notify::selected", follow_selection, self);
}

GtkWidget *nadir_attribute_view_new(void)
{
    return g_object_new(nadir_attribute_view_get_type(), "hexpand", TRUE, "vexpand", TRUE, NULL);
}
