#include "methods/statistics/line-profile.h"

#include "base/error.h"
#include "raster/ground.h"
#include "raster/transformer.h"

/* A segment is measured in chords of at most a pixel, or in this many if it is longer. */
enum {
    MAX_CHORDS = 4096
};

/* A place on the line. Distance is linear from one station to the next. */
typedef struct {
    NadirPosition position;
    double distance;
} Station;

typedef struct {
    const NadirGrid *grid;
    const char *ellipsoid_crs; /* NULL if distances are those on the map */
    gboolean is_in_metres;
    double length, length_pixels; /* so far */
} Ruler;

/* As with areas, the map of a UTM zone is taken to be the ground. */
static Ruler new_ruler(const NadirGrid *grid)
{
    const char *crs = nadir_grid_definition(grid);
    Ruler ruler = {.grid = grid, .is_in_metres = !isnan(nadir_ground_pixel_metres(grid, NAN))};
    if (ruler.is_in_metres && crs != NULL && !nadir_crs_is_utm(crs))
        ruler.ellipsoid_crs = crs;
    return ruler;
}

static double measure_chord(const Ruler *ruler, NadirPosition from, NadirPosition to)
{
    if (!ruler->is_in_metres)
        return hypot(to.x - from.x, to.y - from.y);
    double a[2], b[2];
    nadir_grid_to_map(ruler->grid, from.x, from.y, a);
    nadir_grid_to_map(ruler->grid, to.x, to.y, b);
    if (ruler->ellipsoid_crs == NULL)
        return hypot(b[0] - a[0], b[1] - a[1]) * ruler->grid->projection->metres_per_unit;
    const NadirPosition ends[] = {{a[0], a[1]}, {b[0], b[1]}};
    double points[2][3];
    if (!nadir_crs_to_geocentric(ruler->ellipsoid_crs, ends, 2, points))
        return NAN;
    return hypot(hypot(points[1][0] - points[0][0], points[1][1] - points[0][1]),
                 points[1][2] - points[0][2]);
}

static NadirPosition interpolate(NadirPosition from, NadirPosition to, double fraction)
{
    return (NadirPosition){from.x + fraction * (to.x - from.x),
                           from.y + fraction * (to.y - from.y)};
}

static GArray *measure_part(Ruler *ruler, const NadirPosition *vertices, int count)
{
    GArray *stations = g_array_new(FALSE, FALSE, sizeof(Station));
    Station station = {.position = vertices[0], .distance = ruler->length};
    g_array_append_val(stations, station);
    for (int i = 1; i < count; i++) {
        double pixels = hypot(vertices[i].x - vertices[i - 1].x, vertices[i].y - vertices[i - 1].y);
        int chord_count = 1;
        if (ruler->ellipsoid_crs != NULL && stations->len < NADIR_MAX_PROFILE_SAMPLES)
            chord_count = (int)CLAMP(ceil(pixels), 1, MAX_CHORDS);
        for (int chord = 1; chord <= chord_count; chord++) {
            NadirPosition next =
                interpolate(vertices[i - 1], vertices[i], (double)chord / chord_count);
            station.distance += measure_chord(ruler, station.position, next);
            station.position = next;
            g_array_append_val(stations, station);
        }
        ruler->length_pixels += pixels;
    }
    ruler->length = station.distance;
    return stations;
}

static void add_sample(GArray *distances, GArray *positions, double distance,
                       NadirPosition position)
{
    double in_micrometres = round(distance * 1e6) / 1e6;
    g_array_append_val(distances, in_micrometres);
    g_array_append_val(positions, position);
}

static void sample_part(const GArray *part, double step, GArray *distances, GArray *positions)
{
    const Station *station = &g_array_index(part, Station, 0);
    const Station *last = &g_array_index(part, Station, part->len - 1);
    const double start = station->distance;
    /* A sample that all but falls on the end is left to that. */
    const int count = (int)ceil((last->distance - start) / step - 1e-3);
    for (int i = 0; i < count; i++) {
        double distance = start + i * step;
        while (station + 1 < last && station[1].distance <= distance)
            station++;
        double fraction =
            (distance - station[0].distance) / (station[1].distance - station[0].distance);
        add_sample(distances, positions, distance,
                   interpolate(station[0].position, station[1].position, fraction));
    }
    add_sample(distances, positions, last->distance, last->position);
}

static GArray *new_array(NadirArena *arena, guint item_size)
{
    return nadir_arena_keep(arena, g_array_new(FALSE, FALSE, item_size),
                            (GDestroyNotify)g_array_unref);
}

/* Fills all of the profile but its values. */
static gboolean place_samples(NadirLineProfile *profile, NadirArena *arena, const NadirImage *image,
                              const NadirShape *line, double step, GError **error)
{
    Ruler ruler = new_ruler(&image->grid);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    int first = 0;
    for (int i = 0; i < line->ring_count; i++) {
        g_ptr_array_add(parts,
                        measure_part(&ruler, line->vertices + first, line->rings[i].end - first));
        first = line->rings[i].end;
    }
    if (isnan(ruler.length))
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The line leaves the ground that the scene's coordinate system can show."));
    if (isnan(step))
        step = ruler.length > 0 ? ruler.length / ruler.length_pixels : 1;
    const int max_count =
        MIN(NADIR_MAX_PROFILE_SAMPLES, NADIR_MAX_PROFILE_VALUES / image->band_count);
    if (ruler.length / step > max_count)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The profile would pass the limit of %d samples. Give a longer --step."), max_count);

    GArray *distances = new_array(arena, sizeof(double));
    GArray *positions = new_array(arena, sizeof(NadirPosition));
    for (guint i = 0; i < parts->len; i++)
        sample_part(parts->pdata[i], step, distances, positions);
    *profile = (NadirLineProfile){.count = (int)distances->len,
                                  .is_in_metres = ruler.is_in_metres,
                                  .distances = (const double *)distances->data,
                                  .positions = (const NadirPosition *)positions->data};
    return TRUE;
}

/* A position on the grid's far edge has the last pixel, so that a line may end there. */
static int find_pixel(double position, int size)
{
    /* A rounding error must not choose between the two sides of a pixel's border. */
    const double tolerance = 1e-6;
    if (position < -tolerance || position > size + tolerance)
        return -1;
    return MIN((int)(position + tolerance), size - 1);
}

static gboolean read_values(NadirLineProfile *profile, NadirRun *run, NadirArena *arena,
                            const NadirImage *image, double wrap_width, GError **error)
{
    g_autofree NadirRunOfPixels *pixels = g_new(NadirRunOfPixels, profile->count);
    g_autofree int *samples = g_new(int, profile->count); /* to which each of those belongs */
    int count = 0;
    for (int i = 0; i < profile->count; i++) {
        NadirPosition position = profile->positions[i];
        if (wrap_width > 0)
            position.x -= wrap_width * floor(position.x / wrap_width);
        pixels[count] = (NadirRunOfPixels){.x = find_pixel(position.x, image->grid.width),
                                           .y = find_pixel(position.y, image->grid.height),
                                           .length = 1};
        samples[count] = i;
        if (pixels[count].x >= 0 && pixels[count].y >= 0)
            count++;
    }
    g_autofree float *gathered =
        nadir_gather(run, image->signals, image->band_count, pixels, count, error);
    if (gathered == NULL)
        return FALSE;

    double *values = nadir_arena_alloc(arena, double, (size_t)profile->count * image->band_count);
    for (size_t band = 0; band < (size_t)image->band_count; band++) {
        double *row = values + band * profile->count;
        for (int i = 0; i < profile->count; i++)
            row[i] = NAN;
        for (int i = 0; i < count; i++)
            row[samples[i]] = gathered[band * count + i];
    }
    profile->inside_count = count;
    profile->values = values;
    return TRUE;
}

const NadirLineProfile *nadir_line_profile_measure(NadirRun *run, NadirArena *arena,
                                                   const NadirImage *image,
                                                   const NadirShapes *shapes, int index,
                                                   double step, GError **error)
{
    NadirLineProfile *profile = nadir_arena_alloc(arena, NadirLineProfile, 1);
    if (!place_samples(profile, arena, image, &shapes->at[index], step, error) ||
        !read_values(profile, run, arena, image, shapes->wrap_width, error))
        return NULL;
    return profile;
}

gboolean nadir_line_profile_fail_outside(GError **error)
{
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The lines lie outside the scene. Check their coordinate system."));
}
