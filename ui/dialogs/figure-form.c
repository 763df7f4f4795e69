/* The sections of every figure: its texts, its page and its legend. */
#include "ui/controls/slider.h"
#include "ui/dialogs/figure-form-private.h"

G_DEFINE_FINAL_TYPE(NadirFigureForm, nadir_figure_form, GTK_TYPE_BOX)

static void nadir_figure_form_class_init(NadirFigureFormClass *class)
{
}

static void nadir_figure_form_init(NadirFigureForm *self)
{
}

const NadirFigureOptions *nadir_figure_form_options(NadirFigureForm *self)
{
    return &nadir_document_project(self->document)->figures[self->kind];
}

NadirFigureOptions nadir_figure_form_edit(NadirFigureForm *self)
{
    return nadir_figure_options_copy(nadir_figure_form_options(self));
}

void nadir_figure_form_commit(NadirFigureForm *self, NadirFigureOptions options, GtkWidget *field)
{
    if (self->is_refreshing ||
        nadir_figure_options_equal(&options, nadir_figure_form_options(self))) {
        nadir_figure_options_clear(&options);
        return;
    }
    if (field != self->typed_field)
        self->typing = field != NULL ? nadir_new_drag() : 0;
    self->typed_field = field;
    NadirProject *project = nadir_document_edit_project(self->document);
    nadir_figure_options_clear(&project->figures[self->kind]);
    project->figures[self->kind] = options;
    nadir_document_commit_project(self->document, project, self->typing);
}

static const char *text_or_null(GtkWidget *field)
{
    const char *text = nadir_field_text(field);
    return *text != '\0' ? text : NULL;
}

static void show_text_or_nothing(GtkWidget *field, const char *text)
{
    nadir_field_show(field, text != NULL ? text : "");
}

static void type_text(NadirFigureForm *self, GtkWidget *field)
{
    NadirFigureOptions options = nadir_figure_form_edit(self);
    char **place = &options.legend_title;
    if (field == self->title)
        place = &options.title;
    else if (field == self->credit)
        place = &options.credit;
    nadir_figure_set_text(place, text_or_null(field));
    nadir_figure_form_commit(self, options, field);
}

static void type_number(NadirFigureForm *self, GtkWidget *field)
{
    const int minimum = field == self->dpi ? NADIR_MIN_DPI : NADIR_MIN_PAGE_MM;
    const int maximum = field == self->dpi ? NADIR_MAX_DPI : NADIR_MAX_PAGE_MM;
    const gboolean is_automatic = field == self->height && text_or_null(field) == NULL;
    const double number = is_automatic ? 0 : nadir_readable_parse(nadir_field_text(field));
    if (!is_automatic && !(number >= minimum && number <= maximum)) {
        g_autofree char *limits =
            g_strdup_printf(_("Give a number from %d to %d."), minimum, maximum);
        nadir_field_mark_invalid(field);
        nadir_show_text(self->page_error, limits);
        return;
    }
    nadir_show_text(self->page_error, NULL);
    NadirFigureOptions options = nadir_figure_form_edit(self);
    if (field == self->width)
        options.width_mm = number;
    else if (field == self->height)
        options.height_mm = number;
    else
        options.dpi = (int)number;
    nadir_figure_form_commit(self, options, field);
}

/* The first item of the list is any size that no paper has. */
static void choose_paper(NadirFigureForm *self)
{
    const guint item = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->paper));
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.width_mm = item > 0 ? nadir_papers[item - 1].width_mm : NADIR_DEFAULT_WIDTH_MM;
    options.height_mm = item > 0 ? nadir_papers[item - 1].height_mm : 0;
    nadir_figure_form_commit(self, options, NULL);
}

static void toggle_legend(NadirFigureForm *self, GtkWidget *check)
{
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.hides_legend = !gtk_check_button_get_active(GTK_CHECK_BUTTON(check));
    nadir_figure_form_commit(self, options, NULL);
}

/* A row of the entries holds a check button and a field. */
static const char *name_of_entry(GtkWidget *row)
{
    return g_object_get_data(G_OBJECT(row), "entry");
}

static void edit_entry(NadirFigureForm *self, GtkWidget *control)
{
    GtkWidget *row = gtk_widget_get_parent(control);
    GtkWidget *check = gtk_widget_get_first_child(row);
    GtkWidget *field = gtk_widget_get_last_child(row);
    const gboolean is_shown = gtk_check_button_get_active(GTK_CHECK_BUTTON(check));
    NadirFigureOptions options = nadir_figure_form_edit(self);
    nadir_figure_set_legend_text(&options, name_of_entry(row), is_shown ? text_or_null(field) : "");
    nadir_figure_form_commit(self, options, control == field ? field : NULL);
}

static void refresh_legend(NadirFigureForm *self, const NadirFigureOptions *options)
{
    gtk_check_button_set_active(GTK_CHECK_BUTTON(self->legend), !options->hides_legend);
    gtk_widget_set_sensitive(self->legend_title, !options->hides_legend);
    gtk_widget_set_sensitive(self->entries, !options->hides_legend);
    show_text_or_nothing(self->legend_title, options->legend_title);
    for (GtkWidget *row = gtk_widget_get_first_child(self->entries); row != NULL;
         row = gtk_widget_get_next_sibling(row)) {
        const char *text = g_tree_lookup(options->legend_texts, name_of_entry(row));
        const gboolean is_shown = text == NULL || *text != '\0';
        gtk_check_button_set_active(GTK_CHECK_BUTTON(gtk_widget_get_first_child(row)), is_shown);
        gtk_widget_set_sensitive(gtk_widget_get_last_child(row), is_shown);
        show_text_or_nothing(gtk_widget_get_last_child(row), text);
    }
}

static void refresh(NadirFigureForm *self)
{
    const NadirFigureOptions *options = nadir_figure_form_options(self);
    const NadirPaper *paper = nadir_figure_find_paper(options);
    self->is_refreshing = TRUE;
    show_text_or_nothing(self->title, options->title);
    show_text_or_nothing(self->credit, options->credit);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->paper),
                               paper != NULL ? paper - nadir_papers + 1 : 0);
    nadir_field_show(self->width, nadir_readable(options->width_mm).text);
    nadir_field_show(self->height,
                     options->height_mm > 0 ? nadir_readable(options->height_mm).text : "");
    nadir_field_show(self->dpi, nadir_readable(options->dpi).text);
    refresh_legend(self, options);
    if (self->kind == NADIR_FIGURE_MAP)
        nadir_figure_form_refresh_maps(self);
    self->is_refreshing = FALSE;
}

/* A field that is left with a wrong number shows the last right one again. */
static void finish_typing(NadirFigureForm *self)
{
    self->typed_field = NULL;
    self->typing = 0;
    refresh(self);
}

static GtkWidget *new_field(NadirFigureForm *self, const char *name, int width,
                            NadirFormHandler handler)
{
    GtkWidget *field = nadir_field_new(name, width);
    nadir_connect(field, "typed", handler, self);
    nadir_connect(field, "entered", finish_typing, self);
    return field;
}

static GtkWidget *add_text(NadirFigureForm *self, const char *title)
{
    nadir_pack_label(self, title, NULL);
    return nadir_pack(self, new_field(self, title, 0, type_text), NULL);
}

static GtkWidget *add_number(NadirFigureForm *self, const char *title)
{
    return nadir_pack_titled(self, title, new_field(self, title, 6, type_number));
}

GtkWidget *nadir_figure_form_add_check(NadirFigureForm *self, GtkWidget *box, const char *title,
                                       NadirFormHandler handler)
{
    GtkWidget *check =
        g_object_new(GTK_TYPE_CHECK_BUTTON, "child", nadir_pack_label(NULL, title, NULL), NULL);
    nadir_set_accessible_name(check, title);
    nadir_connect(check, "toggled", handler, self);
    return nadir_pack(box, check, NULL);
}

GtkWidget *nadir_figure_form_add_list(NadirFigureForm *self, GtkWidget *box, const char *title,
                                      const char *const *items, void (*handler)(NadirFigureForm *))
{
    GtkWidget *list = nadir_pack_titled(box, title, nadir_drop_down_new(items));
    nadir_connect(list, "notify::selected", handler, self);
    return list;
}

void nadir_figure_form_add_heading(NadirFigureForm *self, const char *title)
{
    gtk_widget_set_margin_top(nadir_pack_label(self, title, "heading"), 10);
}

static void add_page_section(NadirFigureForm *self)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, _("Custom"));
    for (const NadirPaper *paper = nadir_papers; paper->word != NULL; paper++)
        g_strv_builder_add(builder, _(paper->title));
    g_auto(GStrv) papers = g_strv_builder_end(builder);
    nadir_figure_form_add_heading(self, _("Page"));
    self->paper = nadir_figure_form_add_list(self, GTK_WIDGET(self), _("Page size"),
                                             (const char *const *)papers, choose_paper);
    self->width = add_number(self, _("Width in mm"));
    self->height = add_number(self, _("Height in mm"));
    nadir_field_hint(self->height, _("auto"));
    self->dpi = add_number(self, _("Resolution in dpi"));
    self->page_error = nadir_pack_paragraph(self, NULL, "caption error");
}

static void add_entry_row(NadirFigureForm *self, const NadirLegendEntry *entry)
{
    GtkWidget *row = nadir_pack_row(self->entries, 2, NULL);
    g_object_set_data_full(G_OBJECT(row), "entry", g_strdup(entry->name), g_free);
    g_autofree char *show = g_strdup_printf(_("Show “%s” in the legend"), entry->text);
    GtkWidget *check = nadir_pack(row, gtk_check_button_new(), NULL);
    nadir_set_name_and_tooltip(check, show);
    nadir_connect(check, "toggled", edit_entry, self);
    nadir_field_hint(nadir_pack(row, new_field(self, entry->text, 0, edit_entry), NULL),
                     entry->text);
}

/* The rows stay while the entries do, so that typing in one goes on. */
static void list_entries(NadirFigureForm *self, const GArray *entries)
{
    g_autoptr(GString) names = g_string_new(NULL);
    const char *title = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const NadirLegendEntry *entry = &g_array_index(entries, NadirLegendEntry, i);
        g_string_append_printf(names, "%s\n", entry->name);
        if (entry->is_title)
            title = entry->text;
    }
    nadir_field_hint(self->legend_title, title);
    if (g_strcmp0(names->str, g_object_get_data(G_OBJECT(self->entries), "names")) == 0)
        return;
    g_object_set_data_full(G_OBJECT(self->entries), "names", g_strdup(names->str), g_free);
    nadir_empty_box(self->entries);
    for (guint i = 0; i < entries->len; i++)
        add_entry_row(self, &g_array_index(entries, NadirLegendEntry, i));
}

void nadir_figure_form_show_page(GtkWidget *form, const NadirPage *page)
{
    NadirFigureForm *self = NADIR_FIGURE_FORM(form);
    list_entries(self, nadir_page_legend_entries(page));
    if (self->kind == NADIR_FIGURE_MAP)
        self->shown_extent = nadir_page_extent(page);
    refresh(self);
}

GtkWidget *nadir_figure_form_new(NadirDocument *document, NadirFigureKind kind,
                                 const NadirViewState *view_state, NadirRect view)
{
    NadirFigureForm *self = g_object_new(nadir_figure_form_get_type(), "orientation",
                                         GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
    self->document = document;
    self->kind = kind;
    self->view_state = view_state;
    self->view = view;
    self->title = add_text(self, _("Title"));
    self->credit = add_text(self, _("Credit"));
    if (kind == NADIR_FIGURE_MAP)
        nadir_field_hint(self->credit, _("That of the sensor"));
    add_page_section(self);
    if (kind == NADIR_FIGURE_MAP)
        nadir_figure_form_add_maps(self);
    nadir_figure_form_add_heading(self, _("Legend"));
    self->legend =
        nadir_figure_form_add_check(self, GTK_WIDGET(self), _("Show the legend"), toggle_legend);
    self->legend_title = add_text(self, _("Legend title"));
    nadir_pack_label(self, _("Entries"), NULL);
    self->entries = nadir_pack_column(self, 4, NULL);
    nadir_connect(document, "changed", refresh, self);
    refresh(self);
    return GTK_WIDGET(self);
}
