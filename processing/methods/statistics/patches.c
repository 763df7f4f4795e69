#include "methods/statistics/patches.h"

#include "base/error.h"

enum {
    MAX_RUNS = 400000000
};

/* Union-find with path halving. Until the patches are numbered, a run's `patch` is its parent. */
static guint32 find_root(NadirPatchRun *runs, guint32 index)
{
    while (runs[index].patch != index) {
        guint32 grandparent = runs[runs[index].patch].patch;
        runs[index].patch = grandparent;
        index = grandparent;
    }
    return index;
}

static void add_row(NadirPatches *patches, const guint8 *codes, int y)
{
    guint32 first = patches->runs->len;
    guint32 count = first;
    g_array_set_size(patches->runs, first + patches->width);
    g_byte_array_set_size(patches->codes, first + patches->width);
    NadirPatchRun *runs = nadir_patches_run(patches, 0);
    guint8 *run_codes = patches->codes->data;
    /* Every pixel writes a run, which is kept only where the code changes. That spares a branch. */
    for (int x = 0; x < patches->width; x++) {
        runs[count] = (NadirPatchRun){.x = x, .patch = count};
        run_codes[count] = codes[x];
        count += x == 0 || codes[x] != codes[x - 1];
    }
    g_array_set_size(patches->runs, count);
    g_byte_array_set_size(patches->codes, count);
    patches->rows[y + 1] = count;

    for (guint32 current = first, above = patches->rows[MAX(y - 1, 0)]; current < count;
         current++) {
        guint32 end = nadir_patches_above(patches, current, y, &above);
        for (guint32 other = above; other < end; other++) {
            if (run_codes[other] != run_codes[current])
                continue;
            guint32 a = find_root(runs, current);
            guint32 b = find_root(runs, other);
            runs[MAX(a, b)].patch = MIN(a, b);
        }
    }
}

static void add_strip(NadirRect strip, const guint8 *codes, gpointer data)
{
    NadirPatches *patches = data;
    for (int y = 0; y < strip.height && patches->runs->len < MAX_RUNS; y++)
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
    if (patches->runs->len >= MAX_RUNS)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The map has too many patches. Clip it to a smaller area."));
    NadirPatchRun *runs = nadir_patches_run(patches, 0);
    /* A parent comes before its children, so it has its number by then. */
    for (guint32 i = 0; i < patches->runs->len; i++) {
        if (runs[i].patch == i)
            runs[i].patch = patches->count++;
        else
            runs[i].patch = runs[runs[i].patch].patch;
    }
    return TRUE;
}

void nadir_patches_clear(NadirPatches *patches)
{
    g_clear_pointer(&patches->runs, g_array_unref);
    g_clear_pointer(&patches->codes, g_byte_array_unref);
    g_clear_pointer(&patches->rows, g_free);
}
