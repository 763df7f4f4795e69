#include "ui/panels/zone-table.h"

#include "figure/labels.h"
#include "raster/areas.h"

enum {
    COLUMNS = 6
};

/* One label for each column, since a cube would need a thousand for its cells. */
GtkWidget *nadir_zone_table_new(void)
{
    GtkWidget *table = nadir_pack_row(NULL, 6, "caption numeric");
    for (int i = 0; i < COLUMNS; i++) {
        GtkWidget *column = nadir_pack_label(table, NULL, NULL);
        g_object_set(column, "hexpand", TRUE, "xalign", i > 0 ? 1.0 : 0.0, "justify",
                     i > 0 ? GTK_JUSTIFY_RIGHT : GTK_JUSTIFY_LEFT, "max-width-chars", 12,
                     "selectable", TRUE, "focusable", FALSE, NULL);
    }
    return table;
}

/* `cells` go along rows. */
static void show_cells(GtkWidget *table, const GPtrArray *cells, guint width)
{
    GtkWidget *label = gtk_widget_get_first_child(table);
    for (guint column = 0; column < COLUMNS; column++, label = gtk_widget_get_next_sibling(label)) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (guint i = column; column < width && i < cells->len; i += width)
            g_string_append_printf(text, "%s%s", i > column ? "\n" : "",
                                   (const char *)cells->pdata[i]);
        nadir_show_text(label, text->str);
    }
    gtk_widget_set_visible(table, cells->len > width);
}

static void add_text(GPtrArray *cells, const char *text)
{
    g_ptr_array_add(cells, g_strdelimit(g_strdup(text), "\r\n", ' '));
}

static void add_number(GPtrArray *cells, double value)
{
    add_text(cells, nadir_readable(value).text);
}

static const char *area_heading(const NadirZone *zone)
{
    return isnan(zone->total.km2) ? _("Pixels") : _("Hectares");
}

static double area_of(NadirExtent extent)
{
    return isnan(extent.km2) ? extent.pixels : nadir_hectares(extent.km2);
}

static void add_class(GPtrArray *cells, const NadirLegend *legend, const NadirClass *class)
{
    g_autofree char *title = nadir_class_title(legend, class);
    add_text(cells, title);
}

static guint list_classes(GPtrArray *cells, const NadirLegend *legend, const NadirZone *zone)
{
    const char *headings[] = {_("Class"), area_heading(zone), _("Share")};
    for (guint i = 0; i < G_N_ELEMENTS(headings); i++)
        add_text(cells, headings[i]);
    for (int i = 0; i < legend->count; i++) {
        NadirExtent extent = nadir_zone_classes(zone)[i];
        if (extent.pixels == 0)
            continue;
        add_class(cells, legend, &legend->classes[i]);
        add_number(cells, area_of(extent));
        g_ptr_array_add(
            cells, g_strdup_printf(_("%.1f %%"), 100 * area_of(extent) / area_of(zone->valid)));
    }
    return G_N_ELEMENTS(headings);
}

static void add_band(GPtrArray *cells, const NadirBand *band)
{
    g_autofree char *with_unit = g_strdup_printf("%s (%s)", band->name, nadir_band_unit(band));
    add_text(cells, *band->unit != '\0' ? with_unit : band->name);
}

static guint list_bands(GPtrArray *cells, const NadirImage *image, const NadirZone *zone)
{
    const char *headings[COLUMNS] = {_("Band"), _("Mean"),   _("Std. dev."),
                                     _("Min."), _("Median"), _("Max.")};
    for (guint i = 0; i < COLUMNS; i++)
        add_text(cells, headings[i]);
    for (int i = 0; i < image->band_count; i++) {
        const NadirBandStatistics *band = &nadir_zone_bands(zone)[i];
        const double numbers[] = {band->mean, band->deviation, band->minimum, band->median,
                                  band->maximum};
        add_band(cells, &image->bands[i]);
        for (guint j = 0; j < G_N_ELEMENTS(numbers); j++)
            add_number(cells, numbers[j]);
    }
    return COLUMNS;
}

void nadir_zone_table_show_chosen(GtkWidget *table, const NadirMeasurements *measurements)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    guint width = 0;
    if (measurements != NULL && measurements->zones->has_classes)
        width = list_classes(cells, nadir_image_legend(measurements->image), measurements->zone);
    else if (measurements != NULL)
        width = list_bands(cells, measurements->image, measurements->zone);
    show_cells(table, cells, width);
}
