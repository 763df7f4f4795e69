#include "startup.h"

#include "base/error.h"

#include <locale.h>

void nadir_start_locale(void)
{
    setlocale(LC_ALL, "");
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_canonicalize_filename("../../share/locale", program);
    bindtextdomain(GETTEXT_PACKAGE, folder);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}

gboolean nadir_backend_choice_parse(const char *word, NadirBackendChoice *choice, GError **error)
{
    static const char *const words[] = {"auto", "cpu", "cuda"};
    for (guint i = 0; i < G_N_ELEMENTS(words); i++) {
        if (word == NULL || g_ascii_strcasecmp(word, words[i]) == 0) {
            *choice = i;
            return TRUE;
        }
    }
    return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s must be one of %s, not “%s”."), "backend",
                      "auto|cpu|cuda", word);
}
