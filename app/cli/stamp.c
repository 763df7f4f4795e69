#include "cli/stamp.h"

#include "base/hash.h"
#include "base/path.h"
#include "pipeline/step.h"
#include "source/input-path.h"
#include "source/products/scene-open.h"

#include <sys/stat.h>

static const char attribute[] = "xattr::nadir.inputs";

typedef struct {
    gint64 newest_us;
    guint64 hash_sum;
} Stamp;

static gint64 modified_us(const struct stat *status)
{
    return (gint64)status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
}

/* Viewers leave overviews and statistics beside a file, which change no result. */
static void add_file(Stamp *stamp, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || nadir_path_has_extension(path, "ovr|aux.xml"))
        return;
    const gint64 facts[] = {status.st_size, modified_us(&status)};
    stamp->newest_us = MAX(stamp->newest_us, facts[1]);
    stamp->hash_sum += nadir_hash_bytes(0, facts, sizeof facts);
}

static void add_scene(Stamp *stamp, const NadirScene *scene)
{
    for (guint i = 0; scene != NULL && i < scene->files->len; i++)
        add_file(stamp, scene->files->pdata[i]);
}

static void add_step(Stamp *stamp, const NadirStep *step)
{
    for (int i = 0; step->enabled && i < step->value_count; i++) {
        const NadirValue *value = step->values[i];
        NadirParameterType type = nadir_module_parameter(step->module, i)->type;
        if (value == NULL || value->reference != NULL)
            continue;
        g_autofree char *path = nadir_location_file(value->text, NULL);
        if (type == NADIR_PARAMETER_FILE || type == NADIR_PARAMETER_FEATURES)
            add_file(stamp, path);
        add_scene(stamp, value->raster);
    }
}

char *nadir_stamp_new(const char *scene, const GPtrArray *pipeline)
{
    Stamp stamp = {0};
    if (nadir_is_archive(scene)) {
        add_file(&stamp, scene);
    } else {
        g_autoptr(NadirScene) opened = nadir_scene_open((const char *const[]){scene, NULL}, NULL);
        add_scene(&stamp, opened);
    }
    if (stamp.hash_sum == 0)
        return NULL;
    for (guint i = 0; i < pipeline->len; i++)
        add_step(&stamp, pipeline->pdata[i]);
    return g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_MODIFIER "x", stamp.newest_us,
                           stamp.hash_sum);
}

void nadir_stamp_put(const char *output, const char *stamp)
{
    if (stamp == NULL)
        return;
    g_autoptr(GFile) file = g_file_new_for_path(output);
    g_file_set_attribute_string(file, attribute, stamp, G_FILE_QUERY_INFO_NONE, NULL, NULL);
}

gboolean nadir_stamp_differs(const char *output, const char *stamp)
{
    g_autoptr(GFile) file = g_file_new_for_path(output);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, attribute, G_FILE_QUERY_INFO_NONE, NULL, NULL);
    g_autofree char *earlier =
        info != NULL ? g_file_info_get_attribute_as_string(info, attribute) : NULL;
    struct stat status;
    if (stamp == NULL || stat(output, &status) != 0)
        return FALSE;
    if (earlier != NULL)
        return !g_str_equal(earlier, stamp);
    gint64 newest_input_us = g_ascii_strtoll(stamp, NULL, 10);
    return newest_input_us > modified_us(&status);
}
