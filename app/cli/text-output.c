#include "cli/text-output.h"

#include "core/error.h"
#include "files/staged-file.h"

#include <stdio.h>

gboolean nadir_is_stdout(const char *path)
{
    return g_strcmp0(path, "-") == 0 || g_strcmp0(path, "/dev/stdout") == 0;
}

gboolean nadir_is_same_path(const char *a, const char *b)
{
    if (a == NULL || b == NULL)
        return FALSE;
    g_autofree char *first = g_canonicalize_filename(a, NULL);
    g_autofree char *second = g_canonicalize_filename(b, NULL);
    return g_str_equal(first, second) || nadir_is_same_file(a, b);
}

gboolean nadir_fail_input(const char *path, GError **error)
{
    return nadir_fail_file(error, path, _("It is one of the inputs, so it is never replaced."));
}

/* A pipe or a device. */
static gboolean is_stream(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) &&
           !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
}

static gboolean write_stream(const char *path, const char *text, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileOutputStream) stream = g_file_append_to(file, G_FILE_CREATE_NONE, NULL, error);
    return stream != NULL && g_output_stream_write_all(G_OUTPUT_STREAM(stream), text, strlen(text),
                                                       NULL, NULL, error);
}

gboolean nadir_text_output_check(const char *path, GError **error)
{
    if (path == NULL || nadir_is_stdout(path) || is_stream(path))
        return TRUE;
    g_autoptr(NadirStagedFile) trial = nadir_staged_file_new(path, error);
    return trial != NULL;
}

gboolean nadir_text_output_write(const char *path, const char *text, GError **error)
{
    if (path == NULL)
        return TRUE;
    g_autofree char *lines = g_strconcat(text, g_str_has_suffix(text, "\n") ? "" : "\n", NULL);
    if (nadir_is_stdout(path))
        return fputs(lines, stdout) >= 0 ||
               nadir_fail_file(error, path, _("It cannot be written."));
    if (is_stream(path))
        return write_stream(path, lines, error);

    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    return file != NULL && nadir_staged_file_write(file, 0, lines, strlen(lines), error) &&
           nadir_staged_file_commit(file, error);
}
