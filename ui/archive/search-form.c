#include "ui/archive/search-form.h"

#include "source/remote/url.h"

enum {
    DEFAULT_CLOUD_PERCENT = 60
};

static const char group[] = "search"; /* in the settings */

struct _NadirSearchForm {
    GtkBox parent;
    NadirSettings *settings;
    GtkWidget *catalogue, *collection, *address, *collection_id, *from, *to, *clouds;
};

G_DEFINE_FINAL_TYPE(NadirSearchForm, nadir_search_form, GTK_TYPE_BOX)

static void nadir_search_form_class_init(NadirSearchFormClass *class)
{
}

static void nadir_search_form_init(NadirSearchForm *self)
{
}

/* The last item of the list, for any other API, is the catalogue without a name. */
static const NadirCatalogue *selected_catalogue(NadirSearchForm *self)
{
    return &nadir_catalogues[gtk_drop_down_get_selected(GTK_DROP_DOWN(self->catalogue))];
}

static void follow_catalogue(NadirSearchForm *self)
{
    const NadirCatalogue *catalogue = selected_catalogue(self);
    const gboolean is_known = catalogue->name != NULL;
    gtk_widget_set_visible(gtk_widget_get_parent(self->collection), is_known);
    gtk_widget_set_visible(gtk_widget_get_parent(self->address), !is_known);
    gtk_widget_set_visible(gtk_widget_get_parent(self->collection_id), !is_known);
    if (!is_known)
        return;
    g_autofree char *last = g_key_file_get_string(self->settings->file, group, "collection", NULL);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    guint selected = 0;
    for (const NadirCollection *each = catalogue->collections; each->id != NULL; each++) {
        if (g_strcmp0(each->id, last) == 0)
            selected = titles->len;
        g_ptr_array_add(titles, _(each->title));
    }
    nadir_drop_down_set_items(self->collection, (const char *const *)titles->pdata);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->collection), selected);
}

static GtkWidget *add_control(gpointer box, const char *title, GtkWidget *control)
{
    GtkWidget *cell = nadir_pack_column(box, 2, NULL);
    nadir_pack_label(cell, title, "caption dim-label");
    nadir_set_accessible_name(control, title);
    return nadir_pack(cell, control, NULL);
}

static GtkWidget *new_entry(NadirSearchForm *self, const char *key, const char *fallback,
                            const char *hint)
{
    g_autofree char *last = g_key_file_get_string(self->settings->file, group, key, NULL);
    return g_object_new(GTK_TYPE_ENTRY, "text", last != NULL ? last : fallback, "placeholder-text",
                        hint, "width-chars", 10, "max-width-chars", 10, "activates-default", TRUE,
                        NULL);
}

static void add_source(NadirSearchForm *self)
{
    g_autofree char *last = g_key_file_get_string(self->settings->file, group, "catalogue", NULL);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    guint selected = 0;
    for (const NadirCatalogue *each = nadir_catalogues; each->name != NULL; each++) {
        if (g_strcmp0(each->name, last) == 0)
            selected = titles->len;
        g_ptr_array_add(titles, (gpointer)each->title);
    }
    if (last != NULL && nadir_is_url(last))
        selected = titles->len;
    g_ptr_array_add(titles, _("Another STAC API"));
    self->catalogue =
        add_control(self, _("Catalogue"), nadir_drop_down_new((const char *const *)titles->pdata));
    self->collection = add_control(self, _("Collection"), nadir_drop_down_new(NULL));
    self->address = add_control(self, _("Address"), new_entry(self, "address", "", "https://"));
    self->collection_id =
        add_control(self, _("Collection ID"), new_entry(self, "collection", "", "landsat-c2-l2"));
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->catalogue), selected);
    nadir_connect(self->catalogue, "notify::selected", follow_catalogue, self);
    follow_catalogue(self);
}

static void add_limits(NadirSearchForm *self)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autoptr(GDateTime) year_ago = g_date_time_add_years(now, -1);
    g_autofree char *first_day = g_date_time_format(year_ago, "%F");
    GtkWidget *row = nadir_pack_row(self, 8, NULL);
    gtk_box_set_homogeneous(GTK_BOX(row), TRUE);
    self->from =
        add_control(row, _("Start date"), new_entry(self, "from", first_day, _("YYYY-MM-DD")));
    self->to = add_control(row, _("End date"), new_entry(self, "to", "", _("today")));

    self->clouds = add_control(self, _("Maximum cloud cover in percent"),
                               gtk_spin_button_new_with_range(0, 100, 5));
    GKeyFile *file = self->settings->file;
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(self->clouds),
                              g_key_file_has_key(file, group, "clouds", NULL)
                                  ? g_key_file_get_integer(file, group, "clouds", NULL)
                                  : DEFAULT_CLOUD_PERCENT);
}

NadirSearchForm *nadir_search_form_new(NadirSettings *settings)
{
    NadirSearchForm *self = g_object_new(nadir_search_form_get_type(), "orientation",
                                         GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
    self->settings = settings;
    add_source(self);
    add_limits(self);
    return self;
}

/* NULL if it is empty. */
static const char *read_entry(NadirArena *arena, GtkWidget *entry)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry))));
    return *text != '\0' ? nadir_arena_string(arena, text) : NULL;
}

static void remember_text(NadirSearchForm *self, const char *key, const char *text)
{
    g_autofree char *public = nadir_url_without_secrets(text != NULL ? text : "");
    g_key_file_set_string(self->settings->file, group, key, public);
}

NadirSearch nadir_search_form_submit(NadirSearchForm *form, NadirArena *arena)
{
    const NadirCatalogue *catalogue = selected_catalogue(form);
    const char **collections = nadir_arena_alloc(arena, const char *, 2);
    gtk_spin_button_update(GTK_SPIN_BUTTON(form->clouds));
    const int clouds = gtk_spin_button_get_value_as_int(GTK_SPIN_BUTTON(form->clouds));
    NadirSearch search = {.catalogue = catalogue->name,
                          .collections = collections,
                          .from = read_entry(arena, form->from),
                          .to = read_entry(arena, form->to),
                          .limits_clouds = clouds < 100,
                          .max_cloud_percent = clouds};
    if (catalogue->name != NULL) {
        const guint index = gtk_drop_down_get_selected(GTK_DROP_DOWN(form->collection));
        collections[0] = catalogue->collections[index].id;
    } else {
        const char *address = read_entry(arena, form->address);
        search.catalogue = address != NULL ? address : "";
        collections[0] = read_entry(arena, form->collection_id);
        remember_text(form, "address", address);
    }
    remember_text(form, "catalogue", search.catalogue);
    remember_text(form, "collection", collections[0]);
    remember_text(form, "from", search.from);
    remember_text(form, "to", search.to);
    g_key_file_set_integer(form->settings->file, group, "clouds", clouds);
    return search;
}
