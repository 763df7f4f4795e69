#include "base/code-page.h"

static gboolean is_ascii(char byte)
{
    return (guchar)byte < 0x80;
}

/* The number of bytes of UTF-8, or -1 if it is in another encoding. A field of fixed width may have
 * cut the last character short. */
static gssize measure_utf8(const char *bytes)
{
    const char *end;
    if (g_utf8_validate(bytes, -1, &end))
        return end - bytes;
    gboolean is_cut_short = g_utf8_get_char_validated(end, (gssize)strlen(end)) == (gunichar)-2;
    gboolean has_multibyte_characters = g_utf8_strlen(bytes, end - bytes) < end - bytes;
    return is_cut_short && has_multibyte_characters ? end - bytes : -1;
}

void nadir_code_page_count(NadirCodePageCounts *counts, const char *bytes)
{
    if (measure_utf8(bytes) >= 0)
        return;
    for (const char *at = bytes; *at != '\0'; at++) {
        if (is_ascii(*at))
            continue;
        if (is_ascii(at[1]) && (at == bytes || is_ascii(at[-1])))
            counts->lone_bytes++;
        else
            counts->bytes_in_runs++;
    }
}

const char *nadir_code_page_guess(const NadirCodePageCounts *counts)
{
    /* Western words have pairs too, as in “ação”. */
    if (counts->bytes_in_runs > 3 * counts->lone_bytes + 2)
        return "CP1251";
    return counts->bytes_in_runs + counts->lone_bytes > 0 ? "CP1252" : NULL;
}

char *nadir_code_page_decode(const char *bytes, const char *code_page)
{
    gssize utf8_size = measure_utf8(bytes);
    if (utf8_size >= 0)
        return g_strndup(bytes, utf8_size);
    char *text = g_convert(bytes, -1, "UTF-8", code_page, NULL, NULL, NULL);
    if (text != NULL)
        return text;
    /* A few bytes mean nothing in a Windows code page. Latin-1 has a character for each. */
    return g_convert(bytes, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
}
