#include "methods/spectra/references.h"
#include "ui/controls/finder.h"
#include "ui/controls/plot-view.h"
#include "ui/dialogs/dialogs.h"
#include "ui/presets/spectral-presets.h"

typedef struct {
    const NadirWorkspace *workspace;
    int position;
    NadirValue *value;
    const NadirSpectrum *chosen;
    GtkWidget *plot, *button;
} Browser;

static void free_browser(gpointer browser)
{
    nadir_value_unref(((Browser *)browser)->value);
    g_free(browser);
}

/* Plots a spectrum beside the target that is chosen in the window. */
static void show_spectrum(GObject *dialog, int index)
{
    Browser *browser = g_object_get_data(dialog, "browser");
    const NadirSpectrum *spectrum = &nadir_value_library(browser->value)->spectra[index];
    browser->chosen = spectrum;
    g_autofree double *numbers = g_new(double, spectrum->count);
    for (int i = 0; i < spectrum->count; i++)
        numbers[i] = i + 1;
    const gboolean by_wavelength = spectrum->wavelengths_nm != NULL;
    const NadirMark *mark = by_wavelength ? nadir_workspace_focused_mark(browser->workspace) : NULL;
    NadirCurve curves[2] = {{.name = spectrum->name,
                             .x = by_wavelength ? spectrum->wavelengths_nm : numbers,
                             .y = spectrum->values,
                             .count = spectrum->count,
                             .rgb = 0x808080}};
    NadirPlot plot = {.x_title = by_wavelength ? _("Wavelength (nm)") : _("Band"),
                      .y_title = _("Value"),
                      .curves = curves,
                      .curve_count = 1};
    if (mark != NULL) {
        curves[1] = mark->plot.curves[0];
        plot.curve_count = 2;
    }
    nadir_plot_view_show(browser->plot, &plot);
    gtk_widget_set_sensitive(browser->button, TRUE);
}

static void add_spectrum(GtkWindow *dialog)
{
    const Browser *browser = g_object_get_data(G_OBJECT(dialog), "browser");
    NadirDocument *document = browser->workspace->document;
    NadirLayer *layer = nadir_document_edit(document);
    nadir_preset_add_material(layer, nadir_document_step_in(document, layer, browser->position),
                              browser->chosen->name);
    nadir_document_commit(document, layer, 0);
    gtk_window_close(dialog);
}

void nadir_show_library(GtkWindow *parent, const NadirWorkspace *workspace, int position)
{
    const NadirValue *value =
        nadir_preset_library_of(nadir_workspace_frame(workspace)->outcomes[position].step);
    if (value == NULL)
        return;
    Browser *browser = g_new(Browser, 1);
    *browser = (Browser){.workspace = workspace,
                         .position = position,
                         .value = nadir_value_ref((NadirValue *)value)};
    const NadirLibrary *library = nadir_value_library(value);
    GtkWidget *page = nadir_pack_row(NULL, 12, "padded");
    GtkWidget *finder = nadir_pack(page, nadir_finder_new(_("Search the library"), 300), NULL);
    for (int i = 0; i < library->count; i++)
        nadir_finder_add(finder, library->spectra[i].name, NULL, NULL);
    browser->plot = nadir_pack(page, nadir_plot_view_new(300), NULL);
    nadir_plot_view_allow_exploring(browser->plot);
    browser->button =
        nadir_pack(NULL, gtk_button_new_with_label(_("Add to the Targets")), "suggested-action");
    GtkWidget *dialog = nadir_page_dialog_new(parent, _("Library"), page, browser->button, 900);
    g_object_set_data_full(G_OBJECT(dialog), "browser", browser, free_browser);
    nadir_connect(finder, "chosen", show_spectrum, dialog);
    nadir_connect(browser->button, "clicked", add_spectrum, dialog);
    show_spectrum(G_OBJECT(dialog), 0);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(gtk_widget_get_first_child(finder));
}
