#include "methods/classes/recode.h"

#include "methods/classes/recode-maths.h"

G_STATIC_ASSERT(NADIR_MAX_SIDE <= 1 << 20); /* a run's column has 20 bits */

/* What changes in a strip. */
typedef struct {
    NadirRecodedRun *runs;
    size_t run_count;
    gint64 pixels, unshared_patches;
} Changes;

typedef struct {
    NadirRecodeFunc choose;
    gpointer data;
    Changes *strips;
    gint64 *row_lengths;             /* in runs */
    atomic_bool *has_shared_changed; /* for each shared patch */
} Recoder;

/* Appends as many runs as the pixels need, and gives their number. */
static int append_runs(Changes *changes, int x, int end, guint8 code)
{
    int count = 0;
    for (; x < end; x += NADIR_MAX_RECODED_LENGTH) {
        const int length = MIN(end - x, NADIR_MAX_RECODED_LENGTH);
        changes->runs[changes->run_count] =
            (NadirRecodedRun){.x = x, .length = length, .code = code};
        changes->run_count++;
        changes->pixels += length;
        count++;
    }
    return count;
}

static void recode_strip(const NadirPatchStrip *strip, gpointer data)
{
    const Recoder *self = data;
    g_autofree guint8 *new_codes = g_malloc(strip->count);
    self->choose(strip, new_codes, self->data);

    const size_t max_runs = strip->rows[strip->height] +
                            (size_t)strip->width * strip->height / NADIR_MAX_RECODED_LENGTH;
    g_autofree NadirRecodedRun *runs = g_new(NadirRecodedRun, max_runs);
    Changes changes = {.runs = runs};
    for (guint32 i = 0; i < strip->count; i++) {
        const NadirPatch *patch = &strip->patches[i];
        if (patch->shared == NADIR_NOT_SHARED)
            changes.unshared_patches += new_codes[i] != patch->code;
        else if (new_codes[i] != patch->code)
            atomic_store(&self->has_shared_changed[patch->shared], true);
    }
    for (int y = strip->first_own_row; y < strip->height; y++) {
        for (guint32 i = strip->rows[y]; i < strip->rows[y + 1]; i++) {
            const NadirPatchRun run = strip->runs[i];
            if (new_codes[run.patch] != strip->patches[run.patch].code)
                self->row_lengths[strip->top + y] += append_runs(
                    &changes, run.x, nadir_patch_run_end(strip, i, y), new_codes[run.patch]);
        }
    }
    changes.runs = g_memdup2(runs, changes.run_count * sizeof *runs);
    self->strips[strip->index] = changes;
}

static GBytes *join_strips(const Recoder *self, const NadirPatches *patches)
{
    size_t size = sizeof(NadirRecoding) + (patches->height + 1) * sizeof(gint64);
    for (int i = 0; i < patches->strip_count; i++)
        size += self->strips[i].run_count * sizeof(NadirRecodedRun);
    NadirRecoding *result = g_malloc(size);
    *result = (NadirRecoding){.height = patches->height};

    gint64 *rows = (gint64 *)nadir_recoded_rows(result);
    rows[0] = 0;
    for (int y = 0; y < patches->height; y++)
        rows[y + 1] = rows[y] + self->row_lengths[y];
    NadirRecodedRun *next = (NadirRecodedRun *)nadir_recoded_runs(result);
    for (int i = 0; i < patches->strip_count; i++) {
        const Changes *changes = &self->strips[i];
        if (changes->run_count > 0)
            memcpy(next, changes->runs, changes->run_count * sizeof *next);
        next += changes->run_count;
        result->pixels += changes->pixels;
        result->merged_patches += changes->unshared_patches;
    }
    for (guint32 i = 0; i < patches->shared_count; i++)
        result->merged_patches += atomic_load(&self->has_shared_changed[i]);
    return g_bytes_new_take(result, size);
}

GBytes *nadir_recode_patches(const NadirPatches *patches, NadirRun *run, NadirRecodeFunc choose,
                             gpointer data, GError **error)
{
    Recoder self = {.choose = choose,
                    .data = data,
                    .strips = g_new0(Changes, patches->strip_count),
                    .row_lengths = g_new0(gint64, patches->height),
                    .has_shared_changed = g_new0(atomic_bool, patches->shared_count + 1)};
    GBytes *result = NULL;
    if (nadir_patches_visit(patches, run, recode_strip, &self, error))
        result = join_strips(&self, patches);
    for (int i = 0; i < patches->strip_count; i++)
        g_free(self.strips[i].runs);
    g_free(self.strips);
    g_free(self.row_lengths);
    g_free((gpointer)self.has_shared_changed);
    return result;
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
