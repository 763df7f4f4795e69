#include "cli/item-table.h"

#include "base/error.h"
#include "base/json-rows.h"

#include <stdio.h>

void nadir_print_item_count(const NadirItemList *list)
{
    guint count = list->items->len;
    printf(g_dngettext(GETTEXT_PACKAGE, "%u scene\n", "%u scenes\n", count), count);
}

void nadir_print_items(const NadirItemList *list)
{
    if (list->items->len > 0)
        printf("%-10s  %7s  %s\n", _("Date"), _("Clouds"), _("Scene"));
    for (guint i = 0; i < list->items->len; i++) {
        const NadirItem *item = list->items->pdata[i];
        g_autofree char *clouds = isnan(item->cloud_percent)
                                      ? g_strdup("")
                                      : g_strdup_printf("%.1f %%", item->cloud_percent);
        printf("%-10s  %7s  %s\n", item->date != NULL ? item->date : "", clouds, item->id);
    }
    nadir_print_item_count(list);
}

JsonObject *nadir_items_to_json(const NadirItemList *list)
{
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "format", "items");
    NadirArea area = list->area;
    if (nadir_area_is_valid(area))
        nadir_json_add_numbers(json, "area",
                               (double[]){area.west, area.south, area.east, area.north}, 4);
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    nadir_item_list_add_hosts(list, hosts);
    JsonArray *names = nadir_json_add_list(json, "hosts");
    for (guint i = 0; i < hosts->len; i++)
        json_array_add_string_element(names, hosts->pdata[i]);

    JsonArray *rows = nadir_json_add_list(json, "items");
    for (guint i = 0; i < list->items->len; i++) {
        const NadirItem *item = list->items->pdata[i];
        JsonObject *row = nadir_rows_add(rows);
        json_object_set_string_member(row, "id", item->id);
        nadir_json_set_string(row, "date", item->date);
        nadir_json_set_number(row, "cloud_percent", item->cloud_percent);
    }
    return json;
}
