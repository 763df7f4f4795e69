/* The sections of a figure's form that only maps have: the extent, the graticule and the panels. */
#include "ui/dialogs/figure-form-private.h"

static const NadirGrid *grid_of(NadirFigureForm *self)
{
    return &nadir_document_frame(self->document)->result->output->grid;
}

static void commit_box(NadirFigureForm *self, NadirBox box)
{
    const NadirGrid *grid = grid_of(self);
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.extent = grid->has_transform ? NADIR_EXTENT_BOX : NADIR_EXTENT_WINDOW;
    options.box = box;
    nadir_figure_set_text(&options.box_crs, nadir_grid_definition(grid));
    nadir_figure_form_commit(self, options, NULL);
}

static void choose_extent(NadirFigureForm *self)
{
    const NadirExtentKind kind = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->extent));
    if (kind == NADIR_EXTENT_BOX) {
        commit_box(self, self->shown_extent);
        return;
    }
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.extent = kind;
    nadir_figure_form_commit(self, options, NULL);
}

static void use_view(NadirFigureForm *self)
{
    commit_box(self, nadir_extent_of_area(grid_of(self), self->view));
}

static void enter_edge(NadirFigureForm *self, GtkWidget *field)
{
    double edges[NADIR_BOX_EDGES];
    for (int i = 0; i < NADIR_BOX_EDGES; i++)
        edges[i] = nadir_readable_parse(nadir_field_text(self->edges[i]));
    if (!(edges[0] < edges[2] && edges[1] < edges[3])) {
        nadir_field_mark_invalid(field);
        nadir_show_text(self->map_error, _("Each minimum must be a number below its maximum."));
        return;
    }
    nadir_show_text(self->map_error, NULL);
    commit_box(self, (NadirBox){.low = {edges[0], edges[1]}, .high = {edges[2], edges[3]}});
}

static void edit_marks(NadirFigureForm *self)
{
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.graticule = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->graticule));
    options.coordinates = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->coordinates));
    nadir_figure_form_commit(self, options, NULL);
}

static void toggle_polygons(NadirFigureForm *self, GtkWidget *check)
{
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.hides_features = !gtk_check_button_get_active(GTK_CHECK_BUTTON(check));
    nadir_figure_form_commit(self, options, NULL);
}

static void toggle_backdrop(NadirFigureForm *self, GtkWidget *check)
{
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.keeps_colours = !gtk_check_button_get_active(GTK_CHECK_BUTTON(check));
    nadir_figure_form_commit(self, options, NULL);
}

static gboolean has_choropleth(const NadirProject *project)
{
    for (guint i = 0; i < project->sets->len; i++)
        if (nadir_project_set_at(project, i)->choropleth.column != NULL)
            return TRUE;
    return FALSE;
}

static void choose_columns(NadirFigureForm *self)
{
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.columns = (int)gtk_drop_down_get_selected(GTK_DROP_DOWN(self->columns));
    nadir_figure_form_commit(self, options, NULL);
}

static guint layer_of(GtkWidget *check)
{
    return GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(check), "layer"));
}

static int list_panels(NadirFigureForm *self, guint panels[NADIR_MAX_MAPS])
{
    return nadir_page_list_panels(nadir_document_project(self->document), self->view_state, panels);
}

static int find_panel(const guint *panels, int count, guint layer)
{
    for (int i = 0; i < count; i++)
        if (panels[i] == layer)
            return i;
    return -1;
}

/* The panels stand in the order in which they were ticked. */
static void toggle_panel(NadirFigureForm *self, GtkWidget *check)
{
    guint panels[NADIR_MAX_MAPS];
    int count = list_panels(self, panels);
    const int index = find_panel(panels, count, layer_of(check));
    if (gtk_check_button_get_active(GTK_CHECK_BUTTON(check)) == (index >= 0))
        return;
    if (index < 0 && count == NADIR_MAX_MAPS) {
        g_autofree char *limit = g_strdup_printf(_("A figure has at most %d maps."), count);
        nadir_show_text(self->panel_error, limit);
        gtk_check_button_set_active(GTK_CHECK_BUTTON(check), FALSE);
        return;
    }
    if (index < 0) {
        panels[count] = layer_of(check);
        count++;
    } else {
        count--;
        memmove(&panels[index], &panels[index + 1], (count - index) * sizeof *panels);
    }
    nadir_show_text(self->panel_error, NULL);
    NadirFigureOptions options = nadir_figure_form_edit(self);
    options.has_panels = TRUE;
    options.panel_count = count;
    memcpy(options.panels, panels, count * sizeof *panels);
    nadir_figure_form_commit(self, options, NULL);
}

static void add_edges(NadirFigureForm *self)
{
    const char *titles[NADIR_BOX_EDGES] = {_("X min."), _("Y min."), _("X max."), _("Y max.")};
    GtkWidget *grid = nadir_pack(
        self, g_object_new(GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 6, NULL), "caption");
    for (int i = 0; i < NADIR_BOX_EDGES; i++) {
        self->edges[i] = nadir_field_new(titles[i], 9);
        nadir_connect(self->edges[i], "entered", enter_edge, self);
        GtkWidget *label = nadir_pack_label(NULL, titles[i], NULL);
        gtk_widget_set_hexpand(label, TRUE);
        gtk_grid_attach(GTK_GRID(grid), label, i / 2 * 2, i % 2, 1, 1);
        gtk_grid_attach(GTK_GRID(grid), self->edges[i], i / 2 * 2 + 1, i % 2, 1, 1);
    }
    self->map_error = nadir_pack_paragraph(self, NULL, "caption error");
}

static void add_panels(NadirFigureForm *self)
{
    const NadirProject *project = nadir_document_project(self->document);
    GtkWidget *box = GTK_WIDGET(self);
    if (project->layers->len == 1)
        return;
    nadir_figure_form_add_heading(self, _("Side by side"));
    self->panels = nadir_pack_column(box, 0, NULL);
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirLayer *layer = nadir_project_layer_at(project, i);
        GtkWidget *check =
            nadir_figure_form_add_check(self, self->panels, layer->name, toggle_panel);
        g_object_set_data(G_OBJECT(check), "layer", GUINT_TO_POINTER(layer->id));
    }
    self->panel_error = nadir_pack_paragraph(box, NULL, "caption error");
    const char *const counts[NADIR_MAX_MAPS + 2] = {
        _("Automatic"), "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    self->columns = nadir_figure_form_add_list(self, box, _("Columns"), counts, choose_columns);
}

void nadir_figure_form_add_maps(NadirFigureForm *self)
{
    const char *const extents[] = {_("Automatic"), _("Whole scene"), _("Polygons and points"),
                                   _("Custom"), NULL};
    const char *const graticules[] = {_("Ticks"), _("Lines"), _("None"), NULL};
    const char *const coordinates[] = {_("Degrees"), _("Map units"), NULL};
    GtkWidget *box = GTK_WIDGET(self);
    self->shown_extent = nadir_extent_of_area(grid_of(self), nadir_grid_bounds(grid_of(self)));
    nadir_figure_form_add_heading(self, _("Map"));
    self->extent = nadir_figure_form_add_list(self, box, _("Extent"), extents, choose_extent);
    add_edges(self);
    GtkWidget *view = nadir_pack_button(box, GTK_TYPE_BUTTON, _("Use the Current View"), NULL);
    gtk_widget_set_sensitive(view, !nadir_rect_is_empty(self->view));
    nadir_connect(view, "clicked", use_view, self);
    self->graticule = nadir_figure_form_add_list(self, box, _("Graticule"), graticules, edit_marks);
    self->coordinates =
        nadir_figure_form_add_list(self, box, _("Coordinates"), coordinates, edit_marks);
    self->polygons =
        nadir_figure_form_add_check(self, box, _("Show polygons and points"), toggle_polygons);
    self->backdrop = nadir_figure_form_add_check(self, box, _("Grey background"), toggle_backdrop);
    gtk_widget_set_visible(self->backdrop, has_choropleth(nadir_document_project(self->document)));
    add_panels(self);
}

static void refresh_panels(NadirFigureForm *self)
{
    guint panels[NADIR_MAX_MAPS];
    const int count = list_panels(self, panels);
    for (GtkWidget *check = gtk_widget_get_first_child(self->panels); check != NULL;
         check = gtk_widget_get_next_sibling(check))
        gtk_check_button_set_active(GTK_CHECK_BUTTON(check),
                                    find_panel(panels, count, layer_of(check)) >= 0);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->columns),
                               nadir_figure_form_options(self)->columns);
    gtk_widget_set_sensitive(self->columns, count > 1);
}

void nadir_figure_form_refresh_maps(NadirFigureForm *self)
{
    const NadirFigureOptions *options = nadir_figure_form_options(self);
    const NadirBox box = self->shown_extent;
    const double edges[NADIR_BOX_EDGES] = {box.low.x, box.low.y, box.high.x, box.high.y};
    /* Enough decimals for a tenth of a pixel. */
    const NadirGrid *grid = grid_of(self);
    const double decimals = grid->has_transform ? ceil(1 - log10(nadir_grid_pixel_size(grid))) : 0;
    for (int i = 0; i < NADIR_BOX_EDGES; i++) {
        g_autofree char *text = g_strdup_printf("%.*f", (int)fmax(decimals, 0), edges[i]);
        nadir_field_show(self->edges[i], text);
    }
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->extent), MIN(options->extent, NADIR_EXTENT_BOX));
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->graticule), options->graticule);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->coordinates), options->coordinates);
    gtk_widget_set_sensitive(self->coordinates, options->graticule != NADIR_GRATICULE_NONE);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(self->polygons), !options->hides_features);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(self->backdrop), !options->keeps_colours);
    if (self->panels != NULL)
        refresh_panels(self);
}
