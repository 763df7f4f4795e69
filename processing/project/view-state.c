#include "project/view-state.h"

NadirDisplayOptions nadir_display_options_new(void)
{
    NadirDisplayOptions options = {.isolated_class = -1, .divider = 0.5};
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++)
        options.opacities[view] = nadir_views[view].opacity;
    return options;
}

NadirViewState *nadir_view_state_new(void)
{
    NadirViewState *view_state = g_new(NadirViewState, 1);
    *view_state = (NadirViewState){.options = nadir_display_options_new(),
                                   .looks = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return view_state;
}

void nadir_view_state_free(NadirViewState *view_state)
{
    g_hash_table_unref(view_state->looks);
    g_free(view_state);
}
