#include "measure/region.h"

NadirRegion nadir_region_from_rect(NadirRect rect, NadirVertex corners[4])
{
    corners[0] = (NadirVertex){rect.x, rect.y};
    corners[1] = (NadirVertex){nadir_rect_right(rect), rect.y};
    corners[2] = (NadirVertex){nadir_rect_right(rect), nadir_rect_bottom(rect)};
    corners[3] = (NadirVertex){rect.x, nadir_rect_bottom(rect)};
    return (NadirRegion){corners, 4};
}

NadirRect nadir_region_bounds(NadirRegion region, const NadirGrid *grid)
{
    NadirVertex low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (int i = 0; i < region.count; i++) {
        NadirVertex vertex = region.vertices[i];
        low = (NadirVertex){fmin(low.x, vertex.x), fmin(low.y, vertex.y)};
        high = (NadirVertex){fmax(high.x, vertex.x), fmax(high.y, vertex.y)};
    }
    return nadir_rect_between(
        nadir_first_centre(low.x, 0, grid->width), nadir_first_centre(low.y, 0, grid->height),
        nadir_first_centre(high.x, 0, grid->width), nadir_first_centre(high.y, 0, grid->height));
}

NadirSignal nadir_region_signal(NadirArena *arena, NadirRegion region, const NadirGrid *grid)
{
    /* Kept, because every band of a limited image asks for it. */
    static const NadirOperation operation = {"region-outline"};
    NadirOutline outline = {region.count};
    g_autoptr(GByteArray) settings = g_byte_array_new();
    g_byte_array_append(settings, (const guint8 *)&outline, sizeof outline);
    if (region.count > 0)
        g_byte_array_append(settings, (const guint8 *)region.vertices,
                            region.count * sizeof(NadirVertex));

    NadirNode node = {.operation = &operation,
                      .settings = settings->data,
                      .settings_size = settings->len,
                      .encoding = {NADIR_UINT8},
                      .width = grid->width,
                      .height = grid->height};
    return nadir_node_output(nadir_node_new(arena, &node), 0);
}
