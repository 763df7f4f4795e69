#include "project/view-state.h"

NadirDisplayOptions nadir_display_options_new(void)
{
    NadirDisplayOptions options = {.isolated = -1, .divider = 0.5};
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++)
        options.opacities[view] = nadir_views[view].opacity;
    return options;
}

NadirOutlook *nadir_outlook_new(void)
{
    NadirOutlook *outlook = g_new(NadirOutlook, 1);
    *outlook = (NadirOutlook){nadir_display_options_new(),
                              g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return outlook;
}

void nadir_outlook_free(NadirOutlook *outlook)
{
    g_hash_table_unref(outlook->looks);
    g_free(outlook);
}
