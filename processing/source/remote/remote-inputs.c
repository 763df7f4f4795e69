#include "source/remote/remote-inputs.h"

#include "source/remote/concurrent.h"
#include "source/remote/url.h"

static gboolean open_file(guint index, gpointer files, GError **error)
{
    return nadir_remote_file_open(((GPtrArray *)files)->pdata[index], error);
}

const NadirRemoteInputs *nadir_remote_inputs_open(NadirArena *arena, const char *const *paths,
                                                  GError **error)
{
    guint count = g_strv_length((char **)paths);
    NadirRemoteInputs inputs = {
        .addresses = nadir_arena_copy(arena, paths, count * sizeof *paths),
        .files = nadir_arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .path_count = count};
    for (guint i = 0; i < count; i++) {
        if (!nadir_is_url(paths[i]))
            continue;
        /* The folder names the product of a file such as B04.tif. */
        g_autofree char *name = nadir_url_tail(paths[i], 2);
        NadirRemoteFile *file = nadir_remote_file_mount(arena, paths[i], name);
        inputs.addresses[i] = nadir_remote_file_address(file);
        g_ptr_array_add(inputs.files, file);
    }
    if (!nadir_run_concurrently(inputs.files->len, open_file, inputs.files, error))
        return NULL;
    return nadir_arena_copy(arena, &inputs, sizeof inputs);
}

gboolean nadir_remote_inputs_check(const NadirRemoteInputs *inputs, const GPtrArray *used_files,
                                   GError **error)
{
    for (guint i = 0; i < inputs->files->len; i++)
        if (!nadir_remote_file_check_reads(inputs->files->pdata[i], error))
            return FALSE;
    return inputs->files->len < inputs->path_count ||
           nadir_remote_files_check_alone(used_files, 0, error);
}
