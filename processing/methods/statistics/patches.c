#include "methods/statistics/patches.h"

#include "base/error.h"

enum {
    MOST_RUNS = 400000000
};

static guint32 find_root(NadirPatchRun *runs, guint32 index)
{
    while (runs[index].patch != index)
        index = runs[index].patch = runs[runs[index].patch].patch;
    return index;
}

static void add_row(NadirPatches *patches, const guint8 *codes, int y)
{
    guint32 first = patches->runs->len, count = first;
    g_array_set_size(patches->runs, first + patches->width);
    g_byte_array_set_size(patches->codes, first + patches->width);
    NadirPatchRun *runs = nadir_patches_run(patches, 0);
    guint8 *kept = patches->codes->data;
    for (int x = 0; x < patches->width; x++) {
        runs[count] = (NadirPatchRun){x, count};
        kept[count] = codes[x];
        count += x == 0 || codes[x] != codes[x - 1];
    }
    g_array_set_size(patches->runs, count);
    g_byte_array_set_size(patches->codes, count);
    patches->rows[y + 1] = count;

    for (guint32 own = first, above = patches->rows[MAX(y - 1, 0)]; own < count; own++) {
        guint32 end = nadir_patches_above(patches, own, y, &above);
        for (guint32 other = above; other < end; other++) {
            if (kept[other] != kept[own])
                continue;
            guint32 a = find_root(runs, own), b = find_root(runs, other);
            runs[MAX(a, b)].patch = MIN(a, b);
        }
    }
}

static void add_strip(NadirRect strip, const guint8 *codes, gpointer data)
{
    NadirPatches *patches = data;
    for (int y = 0; y < strip.height && patches->runs->len < MOST_RUNS; y++)
        add_row(patches, codes + (size_t)y * strip.width, strip.y + y);
}

gboolean nadir_patches_find(NadirPatches *patches, NadirRun *run, NadirSignal codes, GError **error)
{
    patches->width = codes.node->width;
    patches->height = codes.node->height;
    patches->runs = g_array_new(FALSE, FALSE, sizeof(NadirPatchRun));
    patches->codes = g_byte_array_new();
    patches->rows = g_new0(guint32, patches->height + 1);
    if (!nadir_scan_codes(run, codes, add_strip, patches, error))
        return FALSE;
    if (patches->runs->len >= MOST_RUNS)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The map has too many patches. Clip it to a smaller area."));
    NadirPatchRun *runs = nadir_patches_run(patches, 0);
    for (guint32 i = 0; i < patches->runs->len; i++)
        runs[i].patch = runs[i].patch == i ? patches->count++ : runs[runs[i].patch].patch;
    return TRUE;
}

void nadir_patches_clear(NadirPatches *patches)
{
    g_clear_pointer(&patches->runs, g_array_unref);
    g_clear_pointer(&patches->codes, g_byte_array_unref);
    g_clear_pointer(&patches->rows, g_free);
}
