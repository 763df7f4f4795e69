#include "base/notes.h"

void nadir_notes_add(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL))
        g_ptr_array_add(notes, g_steal_pointer(&note));
}

void nadir_notes_add_all(GPtrArray *notes, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++)
        nadir_notes_add(notes, "%s", (const char *)others->pdata[i]);
}
