/* Replays the fuzzers' samples: seeds, which must be accepted, and inputs that once found a fault.
 * A cut at any length must not crash either. */
#include "targets.h"

#include <glib/gstdio.h>

static void test_target(gconstpointer target)
{
    g_autofree char *scratch = g_dir_make_tmp("nadir-fuzz-XXXXXX", NULL);
    g_autofree char *folder = g_build_filename(SAMPLES, target, NULL);
    g_autoptr(GDir) samples = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(samples);
    for (const char *name; (name = g_dir_read_name(samples)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *bytes = NULL;
        gsize size;
        g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        if (!nadir_fuzz(target, scratch, (guint8 *)bytes, size) && g_str_has_prefix(name, "seed-"))
            g_test_fail_printf("%s was refused", path);
        for (gsize cut = 0; cut < size; cut += 1 + size / 16)
            nadir_fuzz(target, scratch, (guint8 *)bytes, cut);
    }
    g_assert_cmpint(g_rmdir(scratch), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const char *const *target = nadir_fuzz_targets; *target != NULL; target++) {
        g_autofree char *name = g_strconcat("/fuzz/", *target, NULL);
        g_test_add_data_func(name, *target, test_target);
    }
    return g_test_run();
}
