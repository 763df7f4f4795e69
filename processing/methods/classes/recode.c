#include "methods/classes/recode.h"

#include "methods/classes/recode-maths.h"

GBytes *nadir_list_recoded_runs(const NadirPatches *patches, const guint8 *new_codes,
                                gint64 merged_patches)
{
    NadirRecoding sieving = {.merged_patches = merged_patches};
    for (guint32 i = 0; i < patches->runs->len; i++)
        sieving.count += new_codes[nadir_patches_run(patches, i)->patch] != patches->codes->data[i];

    size_t size = sizeof sieving + sieving.count * sizeof(NadirRecodedRun);
    NadirRecoding *result = g_malloc(size);
    NadirRecodedRun *next = (NadirRecodedRun *)nadir_recoded_runs(result);
    for (int y = 0; y < patches->height; y++) {
        for (guint32 i = patches->rows[y]; i < patches->rows[y + 1]; i++) {
            const NadirPatchRun *run = nadir_patches_run(patches, i);
            if (new_codes[run->patch] == patches->codes->data[i])
                continue;
            int length = nadir_patches_end(patches, i, y) - run->x;
            *next++ = (NadirRecodedRun){
                .x = run->x, .y = y, .length = length, .code = new_codes[run->patch]};
            sieving.pixels += length;
        }
    }
    *result = sieving;
    return g_bytes_new_take(result, size);
}

NadirSignal nadir_build_recoding(const NadirBuild *build, const NadirNode *analysis)
{
    static const NadirOperation operation = {.name = "repaint"};
    return nadir_build_node(build, (NadirNode){.operation = &operation,
                                               .inputs = analysis->inputs,
                                               .input_count = 1,
                                               .analysis = analysis,
                                               .encoding = analysis->inputs->node->encoding});
}
