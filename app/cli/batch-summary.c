#include "cli/batch-summary.h"

#include "base/temporary-file.h"
#include "export/csv.h"
#include "pipeline/recipe.h"
#include "source/products/scene-open.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/xattr.h>

static const char owner_attribute[] = "user.nadir.batch";

enum {
    TABLE,
    REPORT,
    RECIPE,
    OUTPUT_COUNT
};

typedef struct {
    gint64 offset, size;
} Span;

/* Where one scene's entry of the report and rows of the table lie in the spool. */
typedef struct {
    Span entry, rows;
    JsonArray *columns;
} Part;

struct NadirBatchSummary {
    NadirOutput outputs[OUTPUT_COUNT];
    char *recipe;
    Part *parts;
    guint part_count;
    int spool; /* a descriptor, or -1 */
    gint64 spool_size;
    GError *error;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirBatchSummary, nadir_batch_summary_free)

/* It changes with the steps, and when the file is edited. */
static char *new_fingerprint(const NadirBatchSummary *self, const char *path)
{
    GStatBuf status = {0};
    g_stat(path, &status);
    g_autofree char *facts =
        g_strdup_printf("%lld %lld.%ld %s", (long long)status.st_size,
                        (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, self->recipe);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts, -1);
}

/* For file systems without extended attributes. */
static gboolean looks_like_batch_output(const NadirOutput *output)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(output->path, FALSE, NULL);
    if (file == NULL || g_mapped_file_get_length(file) == 0)
        return FALSE;
    g_autofree char *start =
        g_strndup(g_mapped_file_get_contents(file), MIN(g_mapped_file_get_length(file), 100));
    if (output->kind == NADIR_OUTPUT_TABLE)
        return g_str_has_prefix(start, "scene,date,");
    return output->kind == NADIR_OUTPUT_REPORT && strstr(start, "\"scenes\" :") != NULL;
}

static gboolean is_from_same_batch(const NadirBatchSummary *self, const NadirOutput *output)
{
    char found[80] = "";
    if (getxattr(output->path, owner_attribute, found, sizeof found - 1) < 0)
        return errno == ENOTSUP && looks_like_batch_output(output);
    g_autofree char *expected = new_fingerprint(self, output->path);
    return g_str_equal(found, expected);
}

static NadirStagedFile *begin(const NadirOutput *output, GError **error)
{
    NadirStagedFile *file = nadir_staged_file_new_or_stream(output->path, error);
    if (file != NULL)
        file->refuses_overwrite = !output->may_replace;
    return file;
}

static gboolean commit(const NadirBatchSummary *self, NadirStagedFile *file, GError **error)
{
    if (!nadir_staged_file_commit(file, error))
        return FALSE;
    g_autofree char *fingerprint = new_fingerprint(self, file->target);
    if (!file->is_stream)
        fsetxattr(file->descriptor, owner_attribute, fingerprint, strlen(fingerprint), 0);
    return TRUE;
}

/* These files are written whatever becomes of the scenes, so this cannot wait for their jobs. */
static gboolean is_input(const NadirJobOptions *options, const GArray *items,
                         const NadirOutput *output)
{
    const char *path = output->path;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FALSE;
    if (options->recipe != NULL && nadir_is_same_file(path, options->recipe))
        return output->kind != NADIR_OUTPUT_RECIPE;
    if (nadir_pipeline_reads_file(options->pipeline, path) ||
        nadir_project_reads_file(options->project, path))
        return TRUE;
    g_autofree char *folder = g_path_get_dirname(path);
    for (guint i = 0; i < items->len; i++) {
        const char *scene = g_array_index(items, NadirBatchItem, i).scene;
        if (nadir_is_same_file(scene, path))
            return TRUE;
        g_autofree char *scene_folder = g_path_get_dirname(scene);
        if (!nadir_is_same_file(folder, scene_folder) && !nadir_is_same_file(folder, scene))
            continue;
        g_autoptr(NadirScene) opened = nadir_scene_open((const char *const[]){scene, NULL}, NULL);
        if (opened != NULL && nadir_scene_reads_file(opened, path))
            return TRUE;
    }
    return FALSE;
}

static gboolean check_outputs(NadirBatchSummary *self, const NadirJobOptions *options,
                              const GArray *items, GError **error)
{
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        NadirOutput *output = &self->outputs[i];
        if (output->path == NULL)
            continue;
        if (!nadir_output_check_name(output, error))
            return FALSE;
        if (is_input(options, items, output))
            return nadir_output_fail_as_input(output->path, error);
        output->may_replace = options->overwrite || is_from_same_batch(self, output);
        if (!nadir_output_check_destination(output, error))
            return FALSE;
    }
    return nadir_outputs_check_distinct(self->outputs, OUTPUT_COUNT, error);
}

static gboolean write_recipe(const NadirBatchSummary *self, GError **error)
{
    if (self->outputs[RECIPE].path == NULL)
        return TRUE;
    g_autofree char *lines = g_strconcat(self->recipe, "\n", NULL);
    g_autoptr(NadirStagedFile) file = begin(&self->outputs[RECIPE], error);
    return file != NULL && nadir_staged_file_append(file, lines, strlen(lines), error) &&
           commit(self, file, error);
}

NadirBatchSummary *nadir_batch_summary_new(const NadirJobOptions *options, const GArray *items,
                                           GError **error)
{
    g_autoptr(NadirBatchSummary) self = g_new(NadirBatchSummary, 1);
    *self = (NadirBatchSummary){
        .outputs = {[TABLE] = {.kind = NADIR_OUTPUT_TABLE, .path = options->table},
                    [REPORT] = {.kind = NADIR_OUTPUT_REPORT, .path = options->report},
                    [RECIPE] = {.kind = NADIR_OUTPUT_RECIPE, .path = options->saved_recipe}},
        .recipe = nadir_recipe_to_text(options->pipeline, TRUE),
        .parts = g_new0(Part, items->len),
        .part_count = items->len,
        .spool = -1};
    if (!check_outputs(self, options, items, error))
        return NULL;
    if (options->table != NULL || options->report != NULL) {
        self->spool = nadir_temporary_open(error);
        if (self->spool < 0)
            return NULL;
    }
    return write_recipe(self, error) ? g_steal_pointer(&self) : NULL;
}

void nadir_batch_summary_free(NadirBatchSummary *summary)
{
    for (guint i = 0; i < summary->part_count; i++)
        g_clear_pointer(&summary->parts[i].columns, json_array_unref);
    if (summary->spool >= 0)
        g_close(summary->spool, NULL);
    g_clear_error(&summary->error);
    g_free(summary->parts);
    g_free(summary->recipe);
    g_free(summary);
}

static Span store(NadirBatchSummary *self, const char *text)
{
    Span span = {.offset = self->spool_size, .size = (gint64)strlen(text)};
    if (self->spool >= 0 && self->error == NULL)
        nadir_temporary_write(self->spool, span.offset, text, span.size, &self->error);
    self->spool_size += span.size;
    return span;
}

static char *fetch(NadirBatchSummary *self, Span span)
{
    char *text = g_malloc0(span.size + 1);
    if (self->error == NULL)
        nadir_temporary_read(self->spool, span.offset, text, span.size, &self->error);
    return text;
}

static gboolean check_spool(const NadirBatchSummary *self, GError **error)
{
    if (self->error != NULL)
        g_propagate_error(error, g_error_copy(self->error));
    return self->error == NULL;
}

void nadir_batch_summary_add(NadirBatchSummary *summary, guint index, const char *entry,
                             JsonArray *columns, const char *rows)
{
    Part *part = &summary->parts[index];
    part->entry = store(summary, entry);
    part->rows = store(summary, rows);
    part->columns = columns != NULL ? json_array_ref(columns) : NULL;
}

static char *fetch_entry(const void *data, guint index)
{
    NadirBatchSummary *self = *(NadirBatchSummary *const *)data;
    return fetch(self, self->parts[index].entry);
}

gboolean nadir_batch_summary_write_report(NadirBatchSummary *summary, guint count,
                                          const char *backend, GError **error)
{
    if (summary->outputs[REPORT].path == NULL)
        return TRUE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirLazyJson *document = nadir_lazy_json_new(arena);
    g_autoptr(JsonObject) report = json_object_new();
    json_object_set_string_member(report, "backend", backend);
    NadirLazyList scenes = {.count = count, .make_item = fetch_entry, .data = &summary};
    nadir_lazy_json_add(document, report, "scenes", scenes, sizeof summary);

    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(NadirStagedFile) file = begin(&summary->outputs[REPORT], error);
    return file != NULL && nadir_lazy_json_write(document, report, text, file, error) &&
           check_spool(summary, error) && commit(summary, file, error);
}

/* Cuts the first field off CSV text, and gives it with its quotes. */
static const char *take_field(char **text)
{
    char *field = *text;
    char *end = field;
    gboolean is_quoted = FALSE;
    while (is_quoted || (*end != ',' && *end != '\n')) {
        if (*end == '"')
            is_quoted = !is_quoted;
        end++;
    }
    *end = '\0';
    *text = end + 1;
    return field;
}

/* Scenes can have different columns, as for their classes. */
static gboolean write_part(NadirBatchSummary *self, const Part *part, GPtrArray *columns,
                           GString *text, const NadirStagedFile *file, GError **error)
{
    guint own_count = json_array_get_length(part->columns);
    g_autofree guint *column_indices = g_new(guint, own_count);
    for (guint i = 0; i < own_count; i++)
        g_ptr_array_find_with_equal_func(columns, json_array_get_string_element(part->columns, i),
                                         g_str_equal, &column_indices[i]);
    g_autofree const char **fields = g_new0(const char *, columns->len);
    g_autofree char *rows = fetch(self, part->rows);
    for (char *rest = rows; self->error == NULL && *rest != '\0';) {
        for (guint i = 0; i < own_count; i++)
            fields[column_indices[i]] = take_field(&rest);
        for (guint i = 0; i < columns->len; i++) {
            g_string_append(text, fields[i] != NULL ? fields[i] : "");
            g_string_append_c(text, i + 1 < columns->len ? ',' : '\n');
        }
        if (!nadir_staged_file_drain(file, text, error))
            return FALSE;
    }
    return check_spool(self, error);
}

/* The names of all the scenes' columns, each once, in the order in which they first occur. */
static GPtrArray *merge_columns(const NadirBatchSummary *self, guint count)
{
    GPtrArray *columns = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        JsonArray *names = self->parts[i].columns;
        for (guint j = 0; names != NULL && j < json_array_get_length(names); j++) {
            const char *name = json_array_get_string_element(names, j);
            if (!g_ptr_array_find_with_equal_func(columns, name, g_str_equal, NULL))
                g_ptr_array_add(columns, (gpointer)name);
        }
    }
    return columns;
}

gboolean nadir_batch_summary_write_table(NadirBatchSummary *summary, guint count, GError **error)
{
    if (summary->outputs[TABLE].path == NULL)
        return TRUE;
    g_autoptr(GPtrArray) columns = merge_columns(summary, count);
    g_autoptr(NadirStagedFile) file = begin(&summary->outputs[TABLE], error);
    if (file == NULL)
        return FALSE;
    g_autoptr(GString) text = g_string_new(NULL);
    nadir_csv_append_header(text, (const char *const *)columns->pdata, (int)columns->len);
    for (guint i = 0; i < count; i++)
        if (summary->parts[i].columns != NULL &&
            !write_part(summary, &summary->parts[i], columns, text, file, error))
            return FALSE;
    return nadir_staged_file_append(file, text->str, text->len, error) &&
           commit(summary, file, error);
}
