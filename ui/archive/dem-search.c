#include "ui/archive/dem-search.h"

#include "source/catalogue/search.h"
#include "ui/archive/saved-search.h"

/* Positions among the rational polynomial coefficients */
enum {
    RPC_LATITUDE_OFFSET = 4,
    RPC_LONGITUDE_OFFSET = 5,
    RPC_LATITUDE_SCALE = 9,
    RPC_LONGITUDE_SCALE = 10,
};

GtkWidget *nadir_show_dem_question(GtkWindow *parent)
{
    GtkWidget *widget = adw_message_dialog_new(
        parent, _("Fetch the Copernicus DEM?"),
        _("It has pixels of 30 m. Only the part under this layer is fetched, from the catalogue "
          "that you choose."));
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    adw_message_dialog_add_response(dialog, "cancel", _("_Cancel"));
    for (const NadirCatalogue *catalogue = nadir_catalogues; catalogue->name != NULL; catalogue++)
        adw_message_dialog_add_response(dialog, catalogue->name, catalogue->title);
    adw_message_dialog_set_default_response(dialog, nadir_catalogues->name);
    nadir_present_dialog(widget);
    return widget;
}

/* A raw scene lies within the range to which its coefficients are normalised. */
static gboolean find_area(const NadirGrid *grid, NadirArea *area, GError **error)
{
    const double *rpc = grid->rpc;
    if (grid->has_transform || rpc == NULL)
        return nadir_area_of_grid(grid, area, error);
    const NadirPosition middle = {rpc[RPC_LONGITUDE_OFFSET], rpc[RPC_LATITUDE_OFFSET]};
    const NadirPosition reach = {rpc[RPC_LONGITUDE_SCALE], rpc[RPC_LATITUDE_SCALE]};
    const NadirPosition corners[] = {{middle.x - reach.x, middle.y - reach.y},
                                     {middle.x + reach.x, middle.y + reach.y}};
    *area = nadir_area_around(corners, G_N_ELEMENTS(corners));
    return nadir_area_is_valid(*area) || nadir_area_of_grid(grid, area, error);
}

char *nadir_dem_find(const char *catalogue, const NadirGrid *grid, GCancellable *cancellable,
                     GError **error)
{
    NadirArea area;
    if (!find_area(grid, &area, error))
        return NULL;
    g_autoptr(NadirItemList) list = nadir_search_dem(catalogue, area, cancellable, error);
    if (list == NULL)
        return NULL;
    nadir_search_allow_results(list);
    return nadir_search_save(list, list->items, error);
}
