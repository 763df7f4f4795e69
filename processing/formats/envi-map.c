#include "formats/envi-map.h"

#include "core/error.h"
#include "core/number.h"
#include "formats/georeference.h"

/* `map info`: a projection's name, the reference pixel from 1, its position, the pixel size, for
 * UTM the zone and hemisphere, the datum, and options of the form NAME=VALUE. */
enum {
    NAME,
    COLUMN,
    ROW,
    EAST,
    NORTH,
    WIDTH,
    HEIGHT,
    ZONE,
    HEMISPHERE
};

typedef struct {
    const char *const *items;
    int count;
} List;

static const char *find_option(List list, const char *name)
{
    for (int i = 0; i < list.count; i++)
        if (g_ascii_strncasecmp(list.items[i], name, strlen(name)) == 0 &&
            strchr(list.items[i], '=') != NULL)
            return strchr(list.items[i], '=') + 1;
    return NULL;
}

/* As in GDAL, which turns about the corner and takes 180° for a grid that runs northwards. */
static void read_transform(List map, NadirGrid *grid)
{
    double n[ZONE];
    for (int i = COLUMN; i < ZONE; i++)
        n[i] = nadir_number_parse(map.items[i]);
    double degrees = nadir_number_parse(find_option(map, "rotation"));
    gboolean is_south_up = fabs(degrees) == 180;
    double angle = isnan(degrees) || is_south_up ? 0 : degrees * G_PI / 180;
    nadir_grid_set_transform(
        grid, (double[]){n[EAST] - (n[COLUMN] - 1) * n[WIDTH], cos(angle) * n[WIDTH],
                         sin(angle) * n[WIDTH], n[NORTH] + (n[ROW] - 1) * n[HEIGHT],
                         sin(angle) * n[HEIGHT], (is_south_up ? 1 : -cos(angle)) * n[HEIGHT]});
}

typedef struct {
    const char *pattern; /* of ENVI's name */
    const char *proj;
    int geographic_code;
    int utm_base; /* with the zone, EPSG's code in the north; 0 if they follow no rule */
} Datum;

static const Datum *find_datum(List map)
{
    static const Datum known[] = {
        {"^WGS.?(19)?84", "+datum=WGS84", 4326, 32600},
        {"^WGS.?(19)?72", "+ellps=WGS72", 4322, 32200},
        {"^(North America\\w* 1983|NAD.?83)", "+datum=NAD83", 4269},
        {"^(North America\\w* 1927|NAD.?27)", "+datum=NAD27", 4267},
        {"^European 1950", "+ellps=intl +towgs84=-87,-98,-121", 4230},
        {"^Geocentric Datum of Australia", "+ellps=GRS80", 4283},
    };
    gboolean is_named = FALSE;
    for (int i = ZONE; i < map.count; i++) {
        for (guint j = 0; j < G_N_ELEMENTS(known); j++)
            if (g_regex_match_simple(known[j].pattern, map.items[i], G_REGEX_CASELESS, 0))
                return &known[j];
        is_named |=
            !g_regex_match_simple("=|^(north|south|[-\\d.]*)$", map.items[i], G_REGEX_CASELESS, 0);
    }
    return is_named ? NULL : &known[0];
}

/* `projection info`: ENVI's code for the projection, the ellipsoid's axes, and its parameters. */
static char *describe_projection(const NadirEnviHeader *header, const Datum *datum)
{
    static const struct {
        int code;
        const char *name, *parameters[7];
    } known[] = {
        {3, "tmerc", {"lat_0", "lon_0", "x_0", "y_0", "k"}},
        {4, "lcc", {"lat_0", "lon_0", "x_0", "y_0", "lat_1", "lat_2"}},
        {9, "aea", {"lat_0", "lon_0", "x_0", "y_0", "lat_1", "lat_2"}},
        {11, "laea", {"lat_0", "lon_0", "x_0", "y_0"}},
        {31, "stere", {"lat_ts", "lon_0", "x_0", "y_0"}},
    };
    int count;
    const char *const *items = nadir_envi_list(header, "projection info", &count);
    double n[9];
    for (int i = 0; i < 9; i++)
        n[i] = i < count ? nadir_number_parse(items[i]) : NAN;

    for (guint i = 0; i < G_N_ELEMENTS(known); i++) {
        if (known[i].code != n[0])
            continue;
        GString *text = g_string_new(NULL);
        g_string_printf(text, "+proj=%s ", known[i].name);
        for (int j = 0; known[i].parameters[j] != NULL; j++)
            g_string_append_printf(text, "+%s=%s ", known[i].parameters[j],
                                   nadir_number_text(n[3 + j]).text);
        if (known[i].code == 31)
            g_string_append(text, n[3] < 0 ? "+lat_0=-90 " : "+lat_0=90 ");
        if (datum != NULL)
            g_string_append(text, datum->proj);
        else
            g_string_append_printf(text, "+a=%s +b=%s", nadir_number_text(n[1]).text,
                                   nadir_number_text(n[2]).text);
        return g_string_free(text, FALSE);
    }
    return NULL;
}

static const NadirProjection *read_projection(const NadirEnviHeader *header, List map)
{
    const Datum *datum = find_datum(map);
    const char *units = find_option(map, "units");
    units = units == NULL               ? "m"
            : strcasestr(units, "feet") ? "ft"
            : strcasestr(units, "km")   ? "km"
                                        : "m";
    guint64 zone = 0;
    g_autofree char *definition = NULL;

    if (datum != NULL && strcasestr(map.items[NAME], "Geographic") != NULL)
        return nadir_projection_from_geographic_epsg(header->arena, datum->geographic_code);
    if (datum != NULL && map.count > HEMISPHERE && strcasestr(map.items[NAME], "UTM") != NULL &&
        g_ascii_string_to_unsigned(map.items[ZONE], 10, 1, 60, &zone, NULL)) {
        gboolean south = g_ascii_toupper(*map.items[HEMISPHERE]) == 'S';
        if (datum->utm_base != 0 && g_str_equal(units, "m"))
            return nadir_projection_from_epsg(header->arena,
                                              datum->utm_base + 100 * south + (int)zone);
        definition = g_strdup_printf("+proj=utm +zone=%d %s%s", (int)zone, south ? "+south " : "",
                                     datum->proj);
    } else {
        definition = describe_projection(header, datum);
    }
    if (definition == NULL)
        return NULL;
    g_autofree char *text = g_strdup_printf("%s +units=%s +type=crs", definition, units);
    return nadir_projection_from_text(header->arena, text);
}

/* `geo points`: column and row from 1, latitude and longitude. */
static void read_control_points(const NadirEnviHeader *header, NadirGrid *grid, GPtrArray *notes)
{
    int count;
    nadir_envi_list(header, "geo points", &count);
    const double *n = nadir_envi_numbers(header, "geo points", MIN(count, 40000) / 4 * 4, notes);
    if (n == NULL || count == 0)
        return;
    double *points = nadir_arena_alloc(header->arena, double, count / 4 * 6);
    for (size_t i = 0; i < (size_t)count / 4; i++, n += 4)
        memcpy(points + 6 * i, (double[]){n[0] - 1, n[1] - 1, 0, n[3], n[2], 0}, 6 * sizeof *n);
    grid->control_points = points;
    grid->control_point_count = count / 4;
    grid->projection = nadir_projection_from_geographic_epsg(header->arena, 4326);
}

void nadir_envi_read_map(const NadirEnviHeader *header, NadirGrid *grid, GPtrArray *notes)
{
    memcpy(grid->transform, (double[]){0, 1, 0, 0, 0, 1}, sizeof grid->transform);
    List map;
    map.items = nadir_envi_list(header, "map info", &map.count);
    if (map.count == 0) {
        read_control_points(header, grid, notes);
        return;
    }
    map.count = MIN(map.count, 16);
    if (map.count >= ZONE)
        read_transform(map, grid);

    const char *wkt = nadir_envi_text(header, "coordinate system string");
    if (grid->has_transform && wkt != NULL)
        grid->projection = nadir_projection_from_text(header->arena, wkt);
    if (grid->has_transform && grid->projection == NULL)
        grid->projection = read_projection(header, map);

    g_autofree char *name = g_filename_display_basename(header->path);
    if (!grid->has_transform)
        g_ptr_array_add(
            notes, g_strdup_printf(
                       _("%s: “map info” is not understood, so the cube has no position."), name));
    else if (grid->projection == NULL && strcasestr(map.items[NAME], "Arbitrary") == NULL)
        g_ptr_array_add(notes,
                        g_strdup_printf(_("%s: The projection in “map info” is not known."), name));
}
