#include "methods/time/units.h"

#include "methods/radiometry/temperature.h"

typedef enum {
    LENGTH,
    TEMPERATURE
} Dimension;

typedef struct {
    const char *spellings; /* a regular expression */
    Dimension dimension;
    NadirScale to_si;
} Unit;

#define METRES "met(er|re)s?"
#define DEGREES "(°|deg(rees?)?[ _]?)"

static const Unit units[] = {
    {"m|" METRES, LENGTH, {.gain = 1}},
    {"mm|milli" METRES, LENGTH, {.gain = 1e-3}},
    {"cm|centi" METRES, LENGTH, {.gain = 1e-2}},
    {"km|kilo" METRES, LENGTH, {.gain = 1e3}},
    {"in|inch(es)?", LENGTH, {.gain = 0.0254}},
    {"ft|foot|feet", LENGTH, {.gain = 0.3048}},
    {"ftUS|us-ft|US survey f(oo|ee)t", LENGTH, {.gain = 1200.0 / 3937}},
    {DEGREES "?(K|kelvin)", TEMPERATURE, {.gain = 1}},
    {DEGREES "?(C|celsius)", TEMPERATURE, {.gain = 1, .offset = NADIR_ZERO_CELSIUS}},
    {DEGREES "?(F|fahrenheit)", TEMPERATURE, {.gain = 5.0 / 9, .offset = 459.67 * 5 / 9}},
};

static const Unit *find_unit(const char *name)
{
    for (guint i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autofree char *pattern = g_strdup_printf("^(%s)$", units[i].spellings);
        if (g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return &units[i];
    }
    return NULL;
}

NadirScale nadir_unit_conversion(const char *from, const char *to)
{
    if (g_ascii_strcasecmp(from, to) == 0)
        return (NadirScale){.gain = 1};
    const Unit *source = find_unit(from);
    const Unit *target = find_unit(to);
    if (source == NULL || target == NULL || source->dimension != target->dimension)
        return (NadirScale){0};
    return (NadirScale){.gain = source->to_si.gain / target->to_si.gain,
                        .offset =
                            (source->to_si.offset - target->to_si.offset) / target->to_si.gain};
}
