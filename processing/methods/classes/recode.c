#include "methods/classes/recode.h"

#include "methods/classes/recode-maths.h"

GBytes *nadir_list_repaints(const NadirPatches *patches, const guint8 *heirs, gint64 merged_patches)
{
    NadirSieving sieving = {.merged_patches = merged_patches};
    for (guint32 i = 0; i < patches->runs->len; i++)
        sieving.count += heirs[nadir_patches_run(patches, i)->patch] != patches->codes->data[i];

    size_t size = sizeof sieving + sieving.count * sizeof(NadirRepaint);
    NadirSieving *result = g_malloc(size);
    NadirRepaint *next = (NadirRepaint *)(result + 1);
    for (int y = 0; y < patches->height; y++) {
        for (guint32 i = patches->rows[y]; i < patches->rows[y + 1]; i++) {
            const NadirPatchRun *own = nadir_patches_run(patches, i);
            if (heirs[own->patch] == patches->codes->data[i])
                continue;
            *next = (NadirRepaint){own->x, y, nadir_patches_end(patches, i, y) - own->x,
                                   heirs[own->patch]};
            sieving.pixels += next++->length;
        }
    }
    *result = sieving;
    return g_bytes_new_take(result, size);
}

NadirSignal nadir_build_repainting(const NadirBuild *build, const NadirNode *analysis)
{
    static const NadirOperation operation = {"repaint"};
    return nadir_build_node(build, (NadirNode){&operation, analysis->inputs, 1, analysis,
                                               .encoding = analysis->inputs->node->encoding});
}
