#include "ui/dialogs/dialogs.h"

/* Passes over a fact that is not known. */
static void add_fact(GtkGrid *grid, int *row, const char *title, const char *text)
{
    if (text == NULL || *text == '\0')
        return;
    GtkWidget *value = nadir_pack_paragraph(NULL, text, "numeric");
    g_object_set(value, "selectable", TRUE, "hexpand", TRUE, "focusable", FALSE, NULL);
    GtkWidget *heading =
        g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 1.0, "yalign", 0.0, NULL);
    gtk_widget_add_css_class(heading, "dim-label");
    gtk_grid_attach(grid, heading, 0, *row, 1, 1);
    gtk_grid_attach(grid, value, 1, *row, 1, 1);
    (*row)++;
}

static void append_band(GString *text, const NadirImage *image, int index)
{
    const NadirBand *band = &image->bands[index];
    g_autofree char *title = nadir_band_title(band);
    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", title);
    if (band->role != NADIR_ROLE_NONE)
        g_string_append_printf(text, ", %s", nadir_role_title(band->role));
    g_string_append_printf(text, " (%s%s%s)",
                           nadir_sample_name(image->signals[index].node->encoding.type),
                           *band->unit != '\0' ? ", " : "", nadir_band_unit(band));
}

static void add_acquisition(GtkGrid *grid, int *row, const NadirAcquisition *acquisition)
{
    g_autofree char *sun = g_strdup_printf(_("elevation %s°, azimuth %s°"),
                                           nadir_readable(acquisition->sun_elevation).text,
                                           nadir_readable(acquisition->sun_azimuth).text);
    add_fact(grid, row, _("Source"), acquisition->is_simulated ? _("Simulated by Nadir") : NULL);
    add_fact(grid, row, _("Spacecraft"), acquisition->spacecraft);
    add_fact(grid, row, _("Sensor"), acquisition->sensor);
    add_fact(grid, row, _("Level"), acquisition->level);
    g_autofree char *date = acquisition->date != NULL
                                ? g_strdup_printf(_("%s, known from %s"), acquisition->date,
                                                  nadir_evidence_title(acquisition->evidence))
                                : NULL;
    add_fact(grid, row, _("Date"), date);
    add_fact(grid, row, _("Sun"), isnan(acquisition->sun_elevation) ? NULL : sun);
}

static void add_scene(GtkWidget *column, const NadirScene *scene)
{
    const NadirImage *image = scene->image;
    nadir_pack_paragraph(column, scene->name, "heading");
    if (image == NULL) {
        nadir_pack_paragraph(column, _("This is the result of another layer."), "card padded");
        return;
    }
    const double *transform = image->grid.transform;
    GtkGrid *grid = GTK_GRID(nadir_pack(
        column, g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 12, NULL),
        "card padded"));
    int row = 0;
    add_acquisition(grid, &row, &image->acquisition);

    g_autofree char *size =
        g_strdup_printf(_("%d × %d pixels"), image->grid.width, image->grid.height);
    g_autofree char *pixel = g_strdup_printf("%g × %g", hypot(transform[1], transform[4]),
                                             hypot(transform[2], transform[5]));
    g_autofree char *corner = g_strdup_printf(_("E %.10g  N %.10g"), transform[0], transform[3]);
    add_fact(grid, &row, _("Size"), size);
    add_fact(grid, &row, _("Coordinate system"),
             nadir_grid_crs(&image->grid) != NULL ? nadir_grid_crs(&image->grid) : _("not known"));
    add_fact(grid, &row, _("Pixel size"), image->grid.has_transform ? pixel : NULL);
    add_fact(grid, &row, _("Origin"), image->grid.has_transform ? corner : NULL);
    add_fact(grid, &row, _("Opened from"), scene->paths[0]);

    g_autoptr(GString) bands = g_string_new(NULL);
    g_autoptr(GString) side_bands = g_string_new(NULL);
    for (int i = 0; i < image->band_count; i++)
        append_band(bands, image, i);
    for (int i = 0; i < image->side_band_count; i++)
        append_band(side_bands, image->side_bands[i], 0);
    add_fact(grid, &row, _("Bands"), bands->str);
    add_fact(grid, &row, _("Auxiliary bands"), side_bands->str);
}

void nadir_show_information(GtkWindow *parent, const GPtrArray *scenes)
{
    GtkWidget *column = nadir_pack_column(NULL, 8, "padded");
    for (guint i = 0; i < scenes->len; i++)
        add_scene(column, scenes->pdata[i]);
    gtk_window_present(
        GTK_WINDOW(nadir_page_dialog_new(parent, _("Scene Information"), column, NULL, 520)));
}
