/* The scenes that a search has found, each with its thumbnail and a check that includes it.
 *
 * Signal: "changed" (), when a check or the highlighted row changes. */
#pragma once

#include "source/catalogue/item-list.h"
#include "ui/controls/widgets.h"

G_DECLARE_FINAL_TYPE(NadirResultList, nadir_result_list, NADIR, RESULT_LIST, GtkBox)

NadirResultList *nadir_result_list_new(void);

/* All start checked. `list` may be NULL. */
void nadir_result_list_show(NadirResultList *results, NadirItemList *list);
NadirItemList *nadir_result_list_items(NadirResultList *results);

/* A new array of the checked NadirItems, which the list owns. */
GPtrArray *nadir_result_list_checked(NadirResultList *results);
/* That of the selected row, or NULL. */
const NadirItem *nadir_result_list_highlighted(NadirResultList *results);
