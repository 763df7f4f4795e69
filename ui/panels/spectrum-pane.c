#include "ui/panels/spectrum-pane.h"

#include "base/json-rows.h"
#include "base/json.h"
#include "methods/spectra/hull.h"
#include "ui/controls/plot-view.h"
#include "ui/model/probe.h"
#include "ui/presets/spectral-presets.h"

struct _NadirSpectrumPane {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirBackgroundTask *probing;
    GtkWidget *plot, *pin_button, *detect_button, *continuum, *drag;
};

enum {
    DRAG_ZOOMS,
    DRAG_COMPARES,
    DRAG_EXCLUDES,
};

enum {
    MIN_CUBE_BANDS = 16,
};

/* Values for every band of one image. */
typedef struct {
    const char *name;
    double *values;
} Spectrum;

G_DEFINE_FINAL_TYPE(NadirSpectrumPane, nadir_spectrum_pane, GTK_TYPE_BOX)

static void nadir_spectrum_pane_class_init(NadirSpectrumPaneClass *class)
{
}

static void nadir_spectrum_pane_init(NadirSpectrumPane *self)
{
}

/* An index, a score or an abundance is no spectrum, so this is what they were made from. */
static const NadirImage *find_spectral_image(const NadirFrame *frame)
{
    const NadirImage *bands = frame->bands->output;
    return frame->underived != NULL &&
                   nadir_grid_matches(&frame->underived->output->grid, &bands->grid)
               ? frame->underived->output
               : bands;
}

static gboolean has_wavelengths(const NadirImage *image)
{
    for (int i = 0; i < image->band_count; i++)
        if (!(image->bands[i].wavelength_nm > 0))
            return FALSE;
    return TRUE;
}

static GArray *gather_spectra(NadirSpectrumPane *self, NadirArena *arena, const NadirProbe *probe)
{
    GArray *spectra = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(Spectrum)),
                                       (GDestroyNotify)g_array_unref);
    int count = probe->image->band_count;
    for (int i = 0; probe->values != NULL && i < probe->pixel_count; i++) {
        Spectrum spectrum = {
            .name = nadir_arena_printf(arena, "x %d y %d", probe->pixels[i].x, probe->pixels[i].y),
            .values = nadir_arena_alloc(arena, double, count)};
        for (int band = 0; band < count; band++)
            spectrum.values[band] = probe->values[i * count + band];
        g_array_append_val(spectra, spectrum);
    }

    NadirSelection *survey = self->workspace->selection;
    NadirFocus focus = nadir_selection_focus(survey);
    const NadirMeasurements *measurements = nadir_selection_measurements(survey);
    if (focus.kind == NADIR_FOCUS_REGION && measurements != NULL && measurements->error == NULL &&
        measurements->bands->band_count == count &&
        nadir_image_legend(measurements->bands) == NULL &&
        !nadir_frame_is_derived(nadir_workspace_frame(self->workspace))) {
        const NadirFeatureSet *set = nadir_regions_set(self->workspace->document);
        Spectrum mean = {
            .name = nadir_arena_keep(
                arena,
                nadir_features_name(set->features, focus.index, nadir_feature_set_name_field(set)),
                g_free),
            .values = nadir_arena_alloc(arena, double, count)};
        for (int band = 0; band < count; band++)
            mean.values[band] = nadir_zone_bands(measurements->zone_of_bands)[band].mean;
        g_array_append_val(spectra, mean);
    }
    return spectra;
}

/* Thermal bands lie far from the others, and in another unit. */
static NadirCurve make_curve(NadirArena *arena, const NadirImage *image, const Spectrum *spectrum)
{
    double *x = nadir_arena_alloc(arena, double, image->band_count);
    double *y = nadir_arena_alloc(arena, double, image->band_count);
    gboolean by_wavelength = has_wavelengths(image);
    gboolean skips_thermal = !nadir_band_is_thermal(image->bands);
    int count = 0;
    for (int i = 0; i < image->band_count; i++) {
        const NadirBand *band = &image->bands[i];
        if (skips_thermal && nadir_band_is_thermal(band))
            continue;
        /* An insertion sort keeps the points in order of position. */
        int slot = count;
        count++;
        double position = by_wavelength ? band->wavelength_nm : i + 1;
        for (; slot > 0 && x[slot - 1] > position; slot--) {
            x[slot] = x[slot - 1];
            y[slot] = y[slot - 1];
        }
        x[slot] = position;
        y[slot] = band->is_bad ? NAN : spectrum->values[i];
    }
    return (NadirCurve){.name = spectrum->name, .x = x, .y = y, .count = count};
}

/* The compared range is shaded, and the continuum is removed within it. */
static void show_plot(NadirSpectrumPane *self, NadirArena *arena, NadirPlot plot,
                      const NadirImage *image)
{
    const gboolean is_cube = image->band_count >= MIN_CUBE_BANDS;
    double range[2] = {-INFINITY, INFINITY};
    if (has_wavelengths(image) &&
        nadir_preset_get_range(nadir_workspace_frame(self->workspace)->layer, range)) {
        plot.shaded_from = range[0];
        plot.shaded_to = range[1];
    }
    if (is_cube && gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->continuum))) {
        NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, plot.curve_count);
        for (int i = 0; i < plot.curve_count; i++)
            curves[i] = nadir_curve_remove_continuum(arena, plot.curves[i], range[0], range[1]);
        plot = (NadirPlot){.x_title = plot.x_title,
                           .y_title = _("Continuum removed"),
                           .curves = curves,
                           .curve_count = plot.curve_count};
    }
    gtk_widget_set_visible(self->continuum, is_cube);
    gtk_widget_set_visible(self->drag, is_cube);
    nadir_plot_view_show(self->plot, &plot);
}

static void draw(gpointer owner, gpointer job, const GError *error)
{
    NadirSpectrumPane *self = owner;
    const NadirProbe *probe = job;
    const NadirImage *image = probe->image;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirMark *mark = nadir_workspace_focused_mark(self->workspace);
    if (mark != NULL && mark->plot.curve_count > 0) {
        show_plot(self, arena, mark->plot, image);
        gtk_widget_show(GTK_WIDGET(self));
        return;
    }
    const GArray *spectra = gather_spectra(self, arena, probe);
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, spectra->len);
    for (guint i = 0; i < spectra->len; i++)
        curves[i] = make_curve(arena, image, &g_array_index(spectra, Spectrum, i));
    NadirPlot plot = {.x_title = has_wavelengths(image) ? _("Wavelength (nm)") : _("Band"),
                      .y_title =
                          *image->bands->unit != '\0' ? nadir_band_unit(image->bands) : _("Value"),
                      .curves = curves,
                      .curve_count = (int)spectra->len};
    show_plot(self, arena, plot, image);
    gtk_widget_set_visible(GTK_WIDGET(self), spectra->len > 0 && image->band_count > 1);
}

static gboolean has_pixel(NadirFocus focus)
{
    return focus.kind == NADIR_FOCUS_PIXEL ||
           (focus.kind == NADIR_FOCUS_MARK && focus.pixel.x >= 0);
}

static void refresh(NadirSpectrumPane *self)
{
    NadirSelection *survey = self->workspace->selection;
    NadirFocus focus = nadir_selection_focus(survey);
    g_autoptr(GArray) pixels = g_array_copy((GArray *)nadir_selection_pins(survey));
    if (focus.kind == NADIR_FOCUS_NONE && pixels->len == 0) {
        nadir_background_task_cancel(self->probing);
        gtk_widget_hide(GTK_WIDGET(self));
        return;
    }
    gboolean is_pinned = nadir_selection_find_pin(survey, focus.pixel) >= 0;
    if (has_pixel(focus) && !is_pinned)
        g_array_append_val(pixels, focus.pixel);
    gtk_button_set_label(GTK_BUTTON(self->pin_button),
                         has_pixel(focus) && is_pinned ? _("Unpin") : _("Pin"));
    gtk_widget_set_sensitive(self->pin_button, has_pixel(focus));
    gtk_widget_set_sensitive(self->detect_button, has_pixel(focus));

    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    nadir_probe_start(self->probing, frame, find_spectral_image(frame), NULL,
                      (const NadirPixel *)pixels->data, (int)pixels->len);
}

static void toggle_pin(NadirSpectrumPane *self)
{
    NadirPixel pixel = nadir_selection_focus(self->workspace->selection).pixel;
    nadir_pins_toggle(self->workspace->document, pixel.x, pixel.y);
}

static void clear_plot(NadirSpectrumPane *self)
{
    nadir_pins_clear(self->workspace->document);
    nadir_selection_set_focus(self->workspace->selection, (NadirFocus){0});
}

static void detect(NadirSpectrumPane *self)
{
    NadirPixel pixel = nadir_selection_focus(self->workspace->selection).pixel;
    NadirLayer *layer = nadir_document_edit(self->workspace->document);
    nadir_preset_detect(layer, pixel.x, pixel.y);
    nadir_document_commit(self->workspace->document, layer, 0);
}

/* Excludes each run of neighbouring bands that lie within a range of the plot. */
static void exclude_bands(NadirLayer *layer, const NadirImage *image, double from, double to)
{
    const gboolean by_wavelength = has_wavelengths(image);
    int run_start = -1;
    for (int i = 0; i < image->band_count; i++) {
        const double position = by_wavelength ? image->bands[i].wavelength_nm : i + 1;
        const gboolean is_within = position >= from && position <= to;
        if (is_within && run_start < 0) {
            run_start = i;
        } else if (!is_within && run_start >= 0) {
            nadir_preset_exclude_bands(layer, run_start + 1, i);
            run_start = -1;
        }
    }
    if (run_start >= 0)
        nadir_preset_exclude_bands(layer, run_start + 1, image->band_count);
}

static gboolean take_drag(NadirSpectrumPane *self, double from, double to)
{
    const guint kind = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->drag));
    const NadirImage *image = find_spectral_image(nadir_workspace_frame(self->workspace));
    if (kind == DRAG_ZOOMS || !gtk_widget_get_visible(self->drag) ||
        (kind == DRAG_COMPARES && !has_wavelengths(image)))
        return FALSE;
    NadirLayer *layer = nadir_document_edit(self->workspace->document);
    if (kind == DRAG_COMPARES)
        nadir_preset_set_range(layer, from, to);
    else
        exclude_bands(layer, image, from, to);
    nadir_document_commit(self->workspace->document, layer, 0);
    return TRUE;
}

static void add_controls(NadirSpectrumPane *self, GtkWidget *row)
{
    self->pin_button = nadir_pack(row, gtk_button_new(), "flat");
    nadir_set_tooltip(self->pin_button, _("Keep this spectrum on the plot"));
    self->detect_button = nadir_pack(row, gtk_button_new_with_label(_("Detect")), "flat");
    nadir_set_tooltip(self->detect_button, _("Map the pixels that are like this one"));
    self->continuum = nadir_pack(row, gtk_toggle_button_new_with_label(_("Continuum")), "flat");
    nadir_set_tooltip(self->continuum, _("Remove the continuum"));
    self->drag = nadir_pack(
        row,
        nadir_drop_down_new((const char *const[]){_("Drag to zoom"), _("Drag to set the range"),
                                                  _("Drag to exclude bands"), NULL}),
        NULL);
    nadir_set_accessible_name(self->drag, _("Dragging"));
    gtk_widget_set_hexpand(nadir_pack_label(row, NULL, NULL), TRUE);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(nadir_pack_icon_button(
                                       row, "document-save-symbolic", _("Save the values as CSV"))),
                                   "win.export-spectra");
    nadir_plot_view_pack_button(self->plot, row);
    nadir_connect(
        nadir_pack_icon_button(row, "edit-clear-all-symbolic", _("Clear the plot and its pins")),
        "clicked", clear_plot, self);
    nadir_connect(self->pin_button, "clicked", toggle_pin, self);
    nadir_connect(self->detect_button, "clicked", detect, self);
    nadir_connect(self->continuum, "toggled", refresh, self);
}

GtkWidget *nadir_spectrum_pane_new(const NadirWorkspace *workspace)
{
    NadirSpectrumPane *self =
        g_object_new(nadir_spectrum_pane_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                     "spacing", 4, "visible", FALSE, NULL);
    self->workspace = workspace;
    self->probing = nadir_probe_task_new(self, workspace->document, draw);
    GtkWidget *row = nadir_pack_row(self, 4, NULL);
    self->plot = nadir_pack(self, nadir_plot_view_new(140), NULL);
    nadir_plot_view_allow_exploring(self->plot);
    add_controls(self, row);
    nadir_connect(self->plot, "dragged", take_drag, self);
    nadir_connect(workspace->selection, "changed", refresh, self);
    /* This follows every change of the document too. */
    nadir_connect(workspace->insights, "changed", refresh, self);
    return GTK_WIDGET(self);
}

const NadirResultTable *nadir_spectrum_pane_tabulate(GtkWidget *pane, NadirArena *arena)
{
    NadirSpectrumPane *self = NADIR_SPECTRUM_PANE(pane);
    const NadirProbe *probe = nadir_background_task_last(self->probing);
    if (probe == NULL)
        return NULL;
    const GArray *spectra = gather_spectra(self, arena, probe);
    JsonArray *rows = json_array_new();
    gboolean by_wavelength = has_wavelengths(probe->image);
    for (int band = 0; band < probe->image->band_count; band++) {
        JsonObject *row = nadir_rows_add(rows);
        json_object_set_double_member(row, by_wavelength ? "wavelength_nm" : "band",
                                      by_wavelength ? probe->image->bands[band].wavelength_nm
                                                    : band + 1);
        for (guint i = 0; i < spectra->len; i++) {
            const Spectrum *spectrum = &g_array_index(spectra, Spectrum, i);
            nadir_json_set_number(row, spectrum->name,
                                  probe->image->bands[band].is_bad ? NAN : spectrum->values[band]);
        }
    }
    return nadir_result_table_from_rows(arena, rows);
}
