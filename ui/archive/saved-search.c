#include "ui/archive/saved-search.h"

#include "base/error.h"
#include "base/staged-file.h"
#include "source/remote/network.h"

#include <errno.h>

void nadir_search_allow_results(const NadirItemList *list)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    nadir_item_list_add_hosts(list, hosts);
    for (guint i = 0; i < list->items->len; i++) {
        const NadirItem *item = list->items->pdata[i];
        if (item->thumbnail != NULL)
            nadir_hosts_add(hosts, item->thumbnail);
    }
    for (guint i = 0; i < hosts->len; i++)
        nadir_network_allow_host(hosts->pdata[i]);
}

char *nadir_search_save(const NadirItemList *list, const GPtrArray *chosen, GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "nadir", "searches", NULL);
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        nadir_set_file_error(error, folder, _("It cannot be written: %s."), g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = nadir_item_list_to_text(list, chosen);
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    const NadirItem *first = chosen->pdata[0];
    g_autofree char *name = g_strdup_printf("%.60s_%.12s.json", first->collection, checksum);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.", '-');
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
        !nadir_file_replace(path, text->str, text->len, error))
        return NULL;
    return g_steal_pointer(&path);
}
