#include "base/number.h"

#include <math.h>

NadirNumberText nadir_number_text(double value)
{
    NadirNumberText number;
    g_ascii_formatd(number.text, sizeof number.text, "%.15g", value);
    if (g_ascii_strtod(number.text, NULL) != value)
        g_ascii_dtostr(number.text, sizeof number.text, value);
    return number;
}

double nadir_number_parse(const char *text)
{
    if (text == NULL)
        return NAN;
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (end == text)
        return NAN;
    while (g_ascii_isspace(*end))
        end++;
    return *end == '\0' ? value : NAN;
}
