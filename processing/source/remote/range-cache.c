#include "source/remote/range-cache.h"

#include "source/remote/disk-cache.h"

typedef struct {
    gint64 start, end;
} Extent;

static char *name_extent(Extent extent)
{
    return g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, extent.start, extent.end);
}

static Extent extent_of(NadirByteRange range)
{
    return (Extent){.start = range.offset, .end = range.offset + (gint64)range.size};
}

gboolean nadir_range_cache_put(const char *version, NadirByteRange range, const void *bytes)
{
    g_autofree char *name = name_extent(extent_of(range));
    return nadir_disk_cache_put(version, name, bytes, range.size);
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    gint64 first = ((const Extent *)a)->start;
    gint64 second = ((const Extent *)b)->start;
    return (first > second) - (first < second);
}

/* Those that overlap `wanted`, by their starts. */
static GArray *list_extents(const char *version, Extent wanted)
{
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(Extent));
    g_autoptr(GPtrArray) names = nadir_disk_cache_list(version);
    for (guint i = 0; i < names->len; i++) {
        char *rest = NULL;
        Extent extent = {.start = g_ascii_strtoll(names->pdata[i], &rest, 10)};
        if (*rest == '-' && extent.start >= 0)
            extent.end = g_ascii_strtoll(rest + 1, NULL, 10);
        if (extent.start < wanted.end && extent.end > wanted.start)
            g_array_append_val(extents, extent);
    }
    g_array_sort(extents, compare_starts);
    return extents;
}

static gboolean copy_from(const char *version, Extent extent, Extent part, char *to)
{
    g_autofree char *name = name_extent(extent);
    g_autoptr(GBytes) bytes = nadir_disk_cache_get(version, name);
    if (bytes == NULL || (gint64)g_bytes_get_size(bytes) != extent.end - extent.start)
        return FALSE;
    const char *from = g_bytes_get_data(bytes, NULL);
    memcpy(to, from + (part.start - extent.start), part.end - part.start);
    return TRUE;
}

/* Without `bytes` it only looks. */
static Extent find_first_gap(const char *version, Extent wanted, char *bytes)
{
    g_autoptr(GArray) extents = list_extents(version, wanted);
    Extent gap = wanted;
    for (guint i = 0; i < extents->len && gap.start < gap.end; i++) {
        Extent extent = g_array_index(extents, Extent, i);
        if (extent.start > gap.start)
            return (Extent){.start = gap.start, .end = extent.start};
        Extent part = {.start = gap.start, .end = MIN(extent.end, wanted.end)};
        if (part.end <= part.start)
            continue;
        if (bytes == NULL || copy_from(version, extent, part, bytes + (part.start - wanted.start)))
            gap.start = part.end;
    }
    return gap;
}

NadirByteRange nadir_range_cache_read(const char *version, NadirByteRange range, void *bytes)
{
    Extent gap = find_first_gap(version, extent_of(range), bytes);
    return (NadirByteRange){.offset = gap.start, .size = gap.end - gap.start};
}

gboolean nadir_range_cache_holds(const char *version, NadirByteRange range)
{
    Extent gap = find_first_gap(version, extent_of(range), NULL);
    return gap.start == gap.end;
}
