#include "base/number.h"

#include <math.h>

/* Each is exact as a double. */
static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                       1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                       1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};

/* `digits` × 10^−decimals, without trailing zeros. */
static NadirNumberText format_decimal(gboolean is_negative, guint64 digits, int decimals)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    /* The text is made backwards. */
    NadirNumberText number = {""};
    int length = 0;
    for (int place = 0; digits > 0 || place <= decimals; place++) {
        if (place == decimals && decimals > 0)
            number.text[length++] = '.';
        number.text[length++] = (char)('0' + digits % 10);
        digits /= 10;
    }
    if (is_negative)
        number.text[length] = '-';
    g_strreverse(number.text);
    return number;
}

/* The text of %.15g or else of %.17g, where those have no exponent. Through printf and strtod, it
 * would take most of the time of writing a large table. */
static NadirNumberText format_without_exponent(double value)
{
    const double size = fabs(value);
    int decimals = 0; /* for 15 significant digits */
    while (size < 1e14 / powers_of_ten[decimals])
        decimals++;
    /* Both numbers are exact, so their quotient is rounded as strtod would round it. */
    const double short_digits = rint(size * powers_of_ten[decimals]);
    if (short_digits / powers_of_ten[decimals] == size)
        return format_decimal(value < 0, (guint64)short_digits, decimals);

    /* This product is an even integer, and fma gives its rounding error exactly. */
    decimals += 2;
    const double product = size * powers_of_ten[decimals];
    const double error = fma(size, powers_of_ten[decimals], -product);
    return format_decimal(value < 0, (gint64)product + (gint64)rint(error), decimals);
}

NadirNumberText nadir_number_text(double value)
{
    if (fabs(value) >= 1e-4 && fabs(value) < 1e15)
        return format_without_exponent(value);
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
