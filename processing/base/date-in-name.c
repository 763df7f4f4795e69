#include "base/date-in-name.h"

#include <string.h>

#define YEAR "(?<year>(?:19|20)\\d\\d)"
#define MONTH_NAME                                                                                 \
    "(?<![a-z])(?<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|"          \
    "aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
#define GAP "[-_. ]"
#define START "(?<!\\d)"
#define END "(?!\\d)"
#define TIME "(?:[0-2]\\d[0-5]\\d(?:[0-5]\\d)?)?"
#define PERIOD_START "(?<!\\d)(?<!\\d" GAP ")"
#define PERIOD_END "(?!" GAP "?(?:\\d|n?m\\b))"

/* Each list has the surest spelling first. */
static const char *const day_spellings[] = {
    START YEAR GAP "?(?<month>\\d\\d)" GAP "?(?<day>\\d\\d)" TIME END,
    START YEAR GAP "?" MONTH_NAME GAP "?(?<day>\\d\\d?)" END,
    START "(?<day>\\d\\d?)(?:st|nd|rd|th)?" GAP "?" MONTH_NAME GAP "?" YEAR END,
    MONTH_NAME GAP "?(?<day>\\d\\d?)(?:st|nd|rd|th)?,?" GAP "?" YEAR END,
    START YEAR "(?<ordinal>\\d{3})" END,
    START "(?<day>\\d\\d?)\\.(?<month>\\d\\d?)\\." YEAR END,
    START "(?<day>1[3-9]|[23]\\d)[-_](?<month>\\d\\d?)[-_]" YEAR END,
    START "(?<month>\\d\\d?)[-_.](?<day>1[3-9]|[23]\\d)[-_.]" YEAR END,
    START "(?<day>\\d\\d)[-_](?<month>\\k<day>)[-_]" YEAR END,
    START YEAR "(?<gap>[-_.])(?<month>\\d\\d?)\\k<gap>(?<day>\\d\\d?)(?![a-z0-9])",
    START YEAR "(?:" GAP "|" GAP "?(?:doy|day|d)" GAP "?)(?<ordinal>\\d{3})(?![a-z0-9])",
    NULL,
};

static const char *const period_spellings[] = {
    PERIOD_START YEAR GAP "?(?<month>\\d\\d)" PERIOD_END,
    PERIOD_START YEAR GAP "?" MONTH_NAME,
    MONTH_NAME GAP "?" YEAR PERIOD_END,
    PERIOD_START YEAR PERIOD_END,
    NULL,
};

static int fetch_number(const GMatchInfo *match, const char *group, int fallback)
{
    g_autofree char *digits = g_match_info_fetch_named(match, group);
    return digits != NULL ? (int)g_ascii_strtoll(digits, NULL, 10) : fallback;
}

static int fetch_month(const GMatchInfo *match)
{
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    g_autofree char *name = g_match_info_fetch_named(match, "name");
    for (int i = 0; name != NULL && i < (int)G_N_ELEMENTS(months); i++)
        if (g_ascii_strncasecmp(name, months[i], strlen(months[i])) == 0)
            return i + 1;
    return fetch_number(match, "month", 1);
}

/* NULL if there is no such day. */
static char *format_match(const GMatchInfo *match)
{
    int year = fetch_number(match, "year", 0);
    g_autoptr(GDateTime) first =
        g_date_time_new_utc(year, fetch_month(match), fetch_number(match, "day", 1), 0, 0, 0);
    if (first == NULL)
        return NULL;
    g_autoptr(GDateTime) day = g_date_time_add_days(first, fetch_number(match, "ordinal", 1) - 1);
    if (g_date_time_get_year(day) != year)
        return NULL;
    return g_date_time_format(day, "%F");
}

static GPtrArray *compile_all(const char *const *spellings)
{
    GPtrArray *patterns = g_ptr_array_new();
    for (const char *const *spelling = spellings; *spelling != NULL; spelling++)
        g_ptr_array_add(patterns, g_regex_new(*spelling, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    return patterns;
}

static const char *find_first(NadirArena *arena, const GPtrArray *patterns, const char *name)
{
    for (guint i = 0; i < patterns->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(patterns->pdata[i], name, 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            char *date = format_match(match);
            if (date != NULL)
                return nadir_arena_keep(arena, date, g_free);
        }
    }
    return NULL;
}

const char *nadir_date_in_name(NadirArena *arena, const char *name)
{
    static GPtrArray *patterns;
    if (g_once_init_enter(&patterns))
        g_once_init_leave(&patterns, compile_all(day_spellings));
    return find_first(arena, patterns, name);
}

const char *nadir_period_in_name(NadirArena *arena, const char *name)
{
    static GPtrArray *patterns;
    if (g_once_init_enter(&patterns))
        g_once_init_leave(&patterns, compile_all(period_spellings));
    return find_first(arena, patterns, name);
}
