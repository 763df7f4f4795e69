#include "cli/arguments.h"
#include "source/remote/snapshot.h"

static gboolean go_online(const char *option, const char *value, gpointer data, GError **error)
{
    nadir_network_allow_all();
    return TRUE;
}

static gboolean refresh(const char *option, const char *value, gpointer data, GError **error)
{
    nadir_snapshots_expire_all();
    return go_online(option, value, data, error);
}

static const GOptionEntry network_entries[] = {
    {"online", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, go_online,
     N_("Allow the network, for remote scenes that are not in the cache"), NULL},
    {"refresh", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, refresh,
     N_("As --online, and ask whether cached files have changed"), NULL},
    {0},
};

char **nadir_parse_arguments(char **arguments, const NadirUsage *usage, GError **error)
{
    g_autofree char *program = g_strconcat("nadir-cli ", arguments[0], NULL);
    g_set_prgname(program);
    char **operands = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL}, {0}};

    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->details);
    const GOptionEntry *lists[] = {usage->entries, usage->job_entries,
                                   usage->reads_scenes ? network_entries : NULL,
                                   usage->more_entries, rest};
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i] != NULL)
            g_option_context_add_main_entries(context, lists[i], GETTEXT_PACKAGE);

    g_auto(GStrv) words = g_strdupv(arguments);
    if (!g_option_context_parse_strv(context, &words, error))
        return NULL;
    return operands != NULL ? operands : g_new0(char *, 1);
}

gboolean nadir_parse_integer(const char *option, const char *text, int minimum, int maximum,
                             int *number, GError **error)
{
    gint64 parsed = *number;
    if (text != NULL && !g_ascii_string_to_signed(text, 10, minimum, maximum, &parsed, NULL))
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--%s must be a whole number from %d to %d, not “%s”."), option,
                          minimum, maximum, text);
    *number = (int)parsed;
    return TRUE;
}

gboolean nadir_parse_word(const char *option, const char *text, const char *words, int *index,
                          GError **error)
{
    if (text == NULL)
        return TRUE;
    g_auto(GStrv) list = g_strsplit(words, "|", -1);
    for (int i = 0; list[i] != NULL; i++) {
        if (g_ascii_strcasecmp(text, list[i]) == 0) {
            *index = i;
            return TRUE;
        }
    }
    return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s must be one of %s, not “%s”."), option,
                      words, text);
}
