#include "source/vector/csv-features.h"

#include "base/notes.h"
#include "base/path.h"
#include "raster/transformer.h"
#include "source/formats/table-cells.h"
#include "source/location.h"
#include "source/vector/geometry.h"

enum {
    MAX_TITLE_LINES = 50
};

/* The names of a pair of columns, as regular expressions. */
typedef struct {
    const char *x, *y; /* `y` is NULL for a column of WKT */
    gboolean is_geographic;
} ColumnNames;

#define DEGREES(name)                                                                              \
    "^((decimal|gps|dd)[ _.]?)?(" name                                                             \
    ")([ _.]*[([]?(dd|deg[a-z]*|decimal[ a-z]*|wgs.?84|°?[ _]?[ne]|°)[])]?)?$"
#define METRES(name) "^(utm[ _.]?)?(" name ")([ _.]*[([]?(m|utm)[])]?)?$"

/* The first that a table has is taken. In Nadir's own tables, x and y count pixels. */
static const ColumnNames usual_names[] = {
    {.x = DEGREES("lon|long|lng|longitude?|долгота"),
     .y = DEGREES("lat|latitude?|широта"),
     .is_geographic = TRUE},
    {.x = METRES("easting|east|este|(map|point|coord)[ _.]?x|x[ _.]?coord[a-z]*"),
     .y = METRES("northing|north|norte|(map|point|coord)[ _.]?y|y[ _.]?coord[a-z]*")},
    {.x = METRES("x"), .y = METRES("y")},
    {.x = "^(utm[ _.]?)e$", .y = "^(utm[ _.]?)n$"},
    {.x = "^(wkt|wkt_geom|geometry|geom)$"},
};

typedef struct {
    NadirLine line;
    char separator;
    GPtrArray *names;
    const ColumnNames *kind;
    int x, y;              /* the columns */
    gboolean is_ambiguous; /* there are several of one of them */
} Heading;

static void clear_heading(Heading *heading)
{
    g_clear_pointer(&heading->names, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heading, clear_heading)

/* Returns the number of matches, and sets `column` to the last. */
static int find_columns(const GPtrArray *names, const char *pattern, int *column)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    int count = 0;
    for (guint i = 0; i < names->len; i++) {
        if (g_regex_match(regex, names->pdata[i], 0, NULL)) {
            *column = (int)i;
            count++;
        }
    }
    return count;
}

static gboolean find_coordinate_columns(Heading *heading)
{
    for (guint i = 0; i < G_N_ELEMENTS(usual_names); i++) {
        const ColumnNames *kind = &usual_names[i];
        int x_count = find_columns(heading->names, kind->x, &heading->x);
        int y_count =
            find_columns(heading->names, kind->y != NULL ? kind->y : kind->x, &heading->y);
        if (x_count > 0 && y_count > 0) {
            heading->kind = kind;
            heading->is_ambiguous = x_count > 1 || y_count > 1;
            return TRUE;
        }
    }
    return FALSE;
}

/* The separator is the one that makes columns of coordinates out of a line. */
static gboolean find_heading(const char *text, Heading *heading)
{
    for (NadirLine line = {.rest = text};
         nadir_line_next(&line) && line.number <= MAX_TITLE_LINES;) {
        for (const char *separator = "\t;,| "; *separator != '\0'; separator++) {
            /* A title may well have the words “latitude” and “longitude” in it. */
            if (*separator == ' ' && strpbrk(line.rest, "\t;") != NULL)
                continue;
            clear_heading(heading);
            *heading = (Heading){.line = line,
                                 .separator = *separator,
                                 .names = nadir_line_split(&line, *separator)};
            if (heading->names->len > 1 && find_coordinate_columns(heading))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean nadir_csv_has_coordinates(const char *text)
{
    g_auto(Heading) heading = {0};
    return find_heading(text, &heading);
}

/* Such as 12.5°, 12.5 W, or N 38°30'15". Returns NaN for anything else. `hemispheres` has the
 * positive one and then the negative one. */
static double parse_angle(const char *cell, const char *hemispheres)
{
    g_autofree char *pattern =
        g_strdup_printf("^([-+%s]?) *([\\d.,]+) *(?:[°º]|(?:[°º:] *| )([\\d.,]+) "
                        "*(?:['′’]|(?:['′’:] *| )([\\d.,]+) *(?:[\"″”]|'')?)?)? *([%s]?)$",
                        hemispheres, hemispheres);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, cell, 0, &match))
        return NAN;
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    double degrees = 0;
    for (int i = 0; i < 3; i++) {
        double part;
        if (nadir_cell_parse(groups[2 + i], &part) == NADIR_TOKEN_EMPTY)
            continue;
        if (i > 0 && part >= 60)
            return NAN;
        degrees += part / pow(60, i);
    }
    gboolean is_negative =
        *groups[1] == '-' || *groups[1] == hemispheres[1] || *groups[5] == hemispheres[1];
    return is_negative ? -degrees : degrees;
}

typedef struct {
    const char *path;
    const Heading *heading;
    int line;
} Row;

/* Gives NaN for an empty cell. */
static gboolean parse_coordinate(Row row, const char *cell, const char *hemispheres, double *value,
                                 GError **error)
{
    if (nadir_cell_parse(cell, value) != NADIR_TOKEN_TEXT)
        return TRUE;
    if (row.heading->kind->is_geographic)
        *value = parse_angle(cell, hemispheres);
    if (!isnan(*value))
        return TRUE;
    return nadir_fail_file(error, row.path, _("In line %d, “%.60s” is not a coordinate."), row.line,
                           cell);
}

static NadirFeature *read_point(Row row, char **values, GError **error)
{
    NadirPosition point;
    if (!parse_coordinate(row, values[row.heading->x], "EW", &point.x, error) ||
        !parse_coordinate(row, values[row.heading->y], "NS", &point.y, error))
        return NULL;
    if (row.heading->kind->is_geographic && (fabs(point.y) > 90 || fabs(point.x) > 360)) {
        nadir_set_file_error(error, row.path,
                             _("In line %d, %s is no latitude or %s is no longitude. Are the "
                               "columns swapped, or in metres?"),
                             row.line, values[row.heading->y], values[row.heading->x]);
        return NULL;
    }
    gboolean has_position = !isnan(point.x) && !isnan(point.y);
    return nadir_feature_new(&(NadirFeature){
        .vertices = &point, .vertex_count = has_position ? 1 : 0, .values = values});
}

static NadirFeature *read_wkt(Row row, char **values, GError **error)
{
    char *text = values[row.heading->x];
    g_autoptr(NadirGeometry) geometry = NULL;
    if (!nadir_gdal_load(error))
        return NULL;
    if (*text != '\0' && gdal.OGR_G_CreateFromWkt(&text, NULL, &geometry) != OGRERR_NONE) {
        nadir_set_file_error(error, row.path, _("In line %d, the geometry is not valid WKT."),
                             row.line);
        return NULL;
    }
    return nadir_feature_from_geometry(geometry, values);
}

static NadirFeature *read_row(Row row, const GPtrArray *cells, GError **error)
{
    const Heading *heading = row.heading;
    const guint count = heading->names->len;
    guint filled_count = cells->len;
    while (filled_count > 0 && *(const char *)cells->pdata[filled_count - 1] == '\0')
        filled_count--;
    if (filled_count > count || (int)cells->len <= MAX(heading->x, heading->y)) {
        nadir_set_file_error(error, row.path,
                             _("The table is ragged: line %d has %u cells, and the heading %u. "
                               "With decimal commas, separate the cells by semicolons."),
                             row.line, cells->len, count);
        return NULL;
    }
    g_autofree char **values = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        values[i] = (char *)nadir_cell_unescape(i < cells->len ? cells->pdata[i] : "");
    return heading->kind->y != NULL ? read_point(row, values, error) : read_wkt(row, values, error);
}

static gboolean read_rows(NadirFeatures *features, const Heading *heading, const char *path,
                          GError **error)
{
    NadirLine line = heading->line;
    /* A name such as “#4” is no comment. */
    line.keeps_comments = TRUE;
    while (nadir_line_next(&line)) {
        g_autoptr(GPtrArray) cells = nadir_line_split(&line, heading->separator);
        if (*line.start == '#' && (int)cells->len <= MAX(heading->x, heading->y))
            continue;
        if (features->items->len == NADIR_MAX_FEATURES)
            return nadir_fail_file(error, path,
                                   _("It has more than the limit of %d features or %d vertices."),
                                   NADIR_MAX_FEATURES, NADIR_MAX_VERTICES);
        NadirFeature *feature =
            read_row((Row){.path = path, .heading = heading, .line = line.number}, cells, error);
        if (feature == NULL)
            return FALSE;
        g_ptr_array_add(features->items, feature);
    }
    return TRUE;
}

static gboolean could_be_degrees(const NadirFeatures *features)
{
    for (guint i = 0; i < features->items->len; i++) {
        const NadirFeature *feature = nadir_features_at(features, i);
        for (int j = 0; j < feature->vertex_count; j++)
            if (fabs(feature->vertices[j].x) > 360 || fabs(feature->vertices[j].y) > 90)
                return FALSE;
    }
    return TRUE;
}

static void assume_crs(NadirFeatures *features, const Heading *heading)
{
    if (heading->kind->is_geographic) {
        features->crs = g_strdup(NADIR_DEGREES);
    } else if (could_be_degrees(features)) {
        features->crs = g_strdup(NADIR_DEGREES);
        nadir_notes_add(features->notes, _("It names no coordinate system, and is taken to be in "
                                           "degrees. Name another as in FILE:EPSG:32612."));
    } else {
        features->takes_scene_crs = TRUE;
        nadir_notes_add(features->notes, _("It names no coordinate system, and is taken to be in "
                                           "the scene's. Name another as in FILE:EPSG:32612."));
    }
}

/* `text` is from the user or from a .prj file. */
static gboolean set_crs(NadirFeatures *features, const Heading *heading, const char *text,
                        const char *path, GError **error)
{
    g_autoptr(NadirSystem) system = nadir_system_new(text);
    if (system == NULL)
        return nadir_fail_file(error, path, _("“%.60s” is not a known coordinate system."), text);
    /* Its latitudes and longitudes are not in the projection of its other columns. */
    if (heading->kind->is_geographic && !gdal.OSRIsGeographic(system))
        features->crs = g_strdup(NADIR_DEGREES);
    else
        features->crs = nadir_system_define(system);
    return TRUE;
}

static NadirFeatures *new_empty_set(const Heading *heading)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < heading->names->len; i++) {
        const char *name = heading->names->pdata[i];
        g_ptr_array_add(fields,
                        *name != '\0' ? g_strdup(name) : g_strdup_printf("field_%u", i + 1));
    }
    g_ptr_array_add(fields, NULL);
    return nadir_features_new(NULL, (const char *const *)fields->pdata);
}

NadirFeatures *nadir_csv_load_features(const char *path, const char *crs, GError **error)
{
    g_autofree char *text = nadir_location_load_table(path, error);
    if (text == NULL)
        return NULL;
    if (strstr(text, "\uFFFD") != NULL) {
        nadir_set_file_error(error, path,
                             _("Its text is not UTF-8, so its names cannot be told apart. Save it "
                               "again as CSV in UTF-8."));
        return NULL;
    }
    g_auto(Heading) heading = {0};
    if (!find_heading(text, &heading)) {
        nadir_set_file_error(error, path,
                             _("It has no columns of coordinates. Call them “latitude” and "
                               "“longitude”, or “x” and “y”."));
        return NULL;
    }
    if (heading.is_ambiguous) {
        nadir_set_file_error(error, path,
                             _("The table is ambiguous: several columns are called like the same "
                               "coordinate. Rename all but one pair."));
        return NULL;
    }
    g_autoptr(NadirFeatures) features = new_empty_set(&heading);
    if (!read_rows(features, &heading, path, error))
        return NULL;

    g_autofree char *prj_path = nadir_path_with_extension(path, "prj");
    g_autofree char *prj = nadir_location_load_text(prj_path, NULL);
    if (crs == NULL)
        crs = prj;
    if (crs == NULL)
        assume_crs(features, &heading);
    else if (!set_crs(features, &heading, crs, path, error))
        return NULL;
    return g_steal_pointer(&features);
}
