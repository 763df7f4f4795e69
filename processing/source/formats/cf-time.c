#include "source/formats/cf-time.h"

#include <math.h>

enum {
    SECONDS_PER_DAY = 24 * 3600,
    LAST_YEAR = 9999,
};

typedef enum {
    CALENDAR_STANDARD, /* Julian until 4 October 1582, and Gregorian from the next day, the 15th */
    CALENDAR_GREGORIAN,
    CALENDAR_JULIAN,
    CALENDAR_NO_LEAP,
    CALENDAR_ALL_LEAP,
    CALENDAR_360_DAYS,
    CALENDAR_COUNT
} Calendar;

static const char *const calendar_patterns[CALENDAR_COUNT] = {
    [CALENDAR_STANDARD] = "^(standard|gregorian)$",
    [CALENDAR_GREGORIAN] = "^proleptic_gregorian$",
    [CALENDAR_JULIAN] = "^julian$",
    [CALENDAR_NO_LEAP] = "^(no_?leap|365_day)$",
    [CALENDAR_ALL_LEAP] = "^(all_leap|366_day)$",
    [CALENDAR_360_DAYS] = "^360_day$",
};

/* UDUNITS gives months and years a fixed length, but files that use them mean the calendar's. */
static const struct {
    const char *pattern;
    double seconds, months;
} time_units[] = {
    {"^(nanoseconds?|ns)$", .seconds = 1e-9},
    {"^(microseconds?|us)$", .seconds = 1e-6},
    {"^(milliseconds?|msecs?|ms)$", .seconds = 1e-3},
    {"^(seconds?|secs?|s)$", .seconds = 1},
    {"^(minutes?|mins?)$", .seconds = 60},
    {"^(hours?|hrs?|h)$", .seconds = 3600},
    {"^(days?|d)$", .seconds = SECONDS_PER_DAY},
    {"^weeks?$", .seconds = 7 * SECONDS_PER_DAY},
    {"^(calendar_)?months?$", .months = 1},
    {"^((calendar_|common_)?years?|yrs?)$", .months = 12},
};

typedef struct {
    int year, month, day;
} Date;

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static int days_in_month(Calendar calendar, int year, int month)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (calendar == CALENDAR_360_DAYS)
        return 30;
    if (month != 2 || calendar == CALENDAR_NO_LEAP)
        return lengths[month - 1];
    if (calendar == CALENDAR_ALL_LEAP)
        return 29;
    gboolean is_julian =
        calendar == CALENDAR_JULIAN || (calendar == CALENDAR_STANDARD && year <= 1582);
    gboolean is_leap = year % 4 == 0 && (is_julian || year % 100 != 0 || year % 400 == 0);
    return 28 + is_leap;
}

/* The days that the reform of 1582 left out are taken from the end of its October. */
static int days_elapsed_in_month(Calendar calendar, int year, int month)
{
    if (calendar == CALENDAR_STANDARD && year == 1582 && month == 10)
        return 21;
    return days_in_month(calendar, year, month);
}

static Date add_months(Date date, int months)
{
    int total = 12 * date.year + date.month - 1 + months;
    int year = (int)floor(total / 12.0);
    return (Date){.year = year, .month = total - 12 * year + 1, .day = date.day};
}

static Date add_days(Calendar calendar, Date date, int days)
{
    if (calendar == CALENDAR_STANDARD && date.year == 1582 && date.month == 10 && date.day >= 15)
        date.day -= 10;
    date.day += days;
    while (date.day < 1) {
        date = add_months(date, -1);
        date.day += days_elapsed_in_month(calendar, date.year, date.month);
    }
    while (date.day > days_elapsed_in_month(calendar, date.year, date.month)) {
        date.day -= days_elapsed_in_month(calendar, date.year, date.month);
        date = add_months(date, 1);
    }
    return date;
}

static double number_of(const GMatchInfo *match, const char *name, double fallback)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text != NULL && *text != '\0' ? g_ascii_strtod(text, NULL) : fallback;
}

/* Gives the name of the unit, or NULL. `seconds` are from midnight, in the origin's time zone. */
static char *parse_units(const char *units, Date *origin, double *seconds)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "^\\s*(?<unit>\\w+)\\s+(?:since|after|from)\\s+(?<year>\\d{1,4})(?!\\d)"
        "(?:-(?<month>\\d\\d?)(?:-(?<day>\\d\\d?)"
        "(?:[ T]+(?<hour>\\d\\d?)(?::(?<minute>\\d\\d?)(?::(?<second>\\d\\d?))?)?)?)?)?",
        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, units, 0, &match))
        return NULL;
    *origin = (Date){.year = (int)number_of(match, "year", 0),
                     .month = (int)number_of(match, "month", 1),
                     .day = (int)number_of(match, "day", 1)};
    *seconds = 3600 * number_of(match, "hour", 0) + 60 * number_of(match, "minute", 0) +
               number_of(match, "second", 0);
    if (origin->month < 1 || origin->month > 12 || origin->day < 1 || origin->day > 31)
        return NULL;
    return g_match_info_fetch_named(match, "unit");
}

char *nadir_cf_time_to_date(double value, const char *units, const char *calendar_name)
{
    Calendar calendar = CALENDAR_STANDARD;
    while (calendar_name != NULL && calendar < CALENDAR_COUNT &&
           !matches(calendar_patterns[calendar], calendar_name))
        calendar++;
    Date date;
    double seconds;
    g_autofree char *unit_name = units != NULL ? parse_units(units, &date, &seconds) : NULL;
    if (unit_name == NULL || calendar == CALENDAR_COUNT)
        return NULL;
    guint unit = 0;
    while (unit < G_N_ELEMENTS(time_units) && !matches(time_units[unit].pattern, unit_name))
        unit++;
    if (unit == G_N_ELEMENTS(time_units))
        return NULL;

    const double months = value * time_units[unit].months;
    seconds += value * time_units[unit].seconds;
    if (!(fabs(months) <= 12 * LAST_YEAR && fabs(seconds) <= 366.0 * LAST_YEAR * SECONDS_PER_DAY))
        return NULL;
    date = add_months(date, (int)floor(months));
    const int month_length = days_in_month(calendar, date.year, date.month);
    date.day = MIN(date.day, month_length);
    seconds += (months - floor(months)) * month_length * SECONDS_PER_DAY;
    date = add_days(calendar, date, (int)floor(round(seconds) / SECONDS_PER_DAY));
    if (date.year < 1 || date.year > LAST_YEAR)
        return NULL;
    date.day = MIN(date.day, days_in_month(CALENDAR_GREGORIAN, date.year, date.month));
    return g_strdup_printf("%04d-%02d-%02d", date.year, date.month, date.day);
}
