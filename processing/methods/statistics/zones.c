/* Small zones are gathered in batches and measured on the host. One that is too large for that is
 * measured by reductions. */
#include "methods/statistics/zones.h"

#include "base/hash.h"
#include "engine/analysis.h"
#include "methods/statistics/keep-where.h"
#include "methods/statistics/measure-maths.h"
#include "methods/statistics/quantile.h"
#include "methods/statistics/statistics.h"
#include "raster/areas.h"
#include "raster/operations/pointwise.h"

enum {
    MAX_GATHERED = 8 << 20, /* values of a zone */
    /* From 32 MiB on, malloc would map fresh pages for every batch. */
    BATCH_VALUES = 7 << 20,
    MAX_RUNS = 1 << 20,
    COLUMNS = 64,
};

typedef struct {
    int zone;
    size_t first, count; /* among the batch's values */
} BatchEntry;

typedef struct {
    const NadirImage *image;
    const NadirShapes *shapes;
    int first_shape;
    NadirZones *zones;

    NadirArena *arena;
    NadirSignal *signals; /* the bands, and then the pixels' areas if they differ */
    int signal_count;
    double unit_km2;

    GArray *entries, *runs;
    size_t pixels;
    float *values;
} Measuring;

static const NadirBandStatistics no_statistics = {
    .count = 0, .mean = NAN, .deviation = NAN, .minimum = NAN, .median = NAN, .maximum = NAN};

static size_t zone_size(const NadirZones *zones)
{
    return sizeof(NadirZone) +
           zones->part_count *
               (zones->has_classes ? sizeof(NadirExtent) : sizeof(NadirBandStatistics));
}

size_t nadir_zones_size(const NadirZones *zones)
{
    return sizeof *zones + zones->count * zone_size(zones);
}

NadirZone *nadir_zones_at(const NadirZones *zones, gint64 index)
{
    return (NadirZone *)((char *)(zones + 1) + index * zone_size(zones));
}

/* The band that has the fewest valid pixels, bad and empty ones aside. */
static int find_sparsest(const Measuring *self, const NadirBandStatistics *bands)
{
    int sparsest = 0;
    for (int i = 0; i < self->image->band_count; i++) {
        gboolean counts = bands[i].count > 0 && !self->image->bands[i].is_bad;
        if (counts && (bands[sparsest].count == 0 || self->image->bands[sparsest].is_bad ||
                       bands[i].count < bands[sparsest].count))
            sparsest = i;
    }
    return sparsest;
}

/* Moves the finite values to the front, and counts them. */
static size_t keep_finite(float *values, size_t count)
{
    int gaps = 0;
    for (size_t i = 0; i < count; i++)
        gaps |= !nadir_is_measurable(values[i]);
    if (gaps == 0)
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const float value = values[i];
        values[kept] = value;
        kept += nadir_is_measurable(value);
    }
    return kept;
}

/* The values are dealt out to columns, whose sums the compiler turns into vectors. */
typedef struct {
    double sum[COLUMNS], squares[COLUMNS];
    float minimum[COLUMNS], maximum[COLUMNS];
} Columns;

NADIR_INLINE void add_values(Columns *restrict columns, const float *restrict values, size_t count)
{
#pragma GCC unroll 1
    for (size_t i = 0; i < count; i++) {
        columns->sum[i] += values[i];
        columns->minimum[i] = MIN(values[i], columns->minimum[i]);
        columns->maximum[i] = MAX(values[i], columns->maximum[i]);
    }
}

NADIR_INLINE void add_squares(Columns *restrict columns, const float *restrict values, size_t count,
                              double mean)
{
#pragma GCC unroll 1
    for (size_t i = 0; i < count; i++)
        columns->squares[i] += (values[i] - mean) * (values[i] - mean);
}

/* Overwrites the values. */
static NadirBandStatistics describe_values(float *values, size_t count)
{
    count = keep_finite(values, count);
    if (count == 0)
        return no_statistics;
    const size_t column_count = MIN(count, COLUMNS);
    Columns columns;
    for (size_t i = 0; i < column_count; i++) {
        columns.sum[i] = 0;
        columns.squares[i] = 0;
        columns.minimum[i] = values[0];
        columns.maximum[i] = values[0];
    }
    for (size_t i = 0; i < count; i += COLUMNS)
        add_values(&columns, values + i, MIN(count - i, COLUMNS));
    double sum = 0;
    float minimum = values[0];
    float maximum = values[0];
    for (size_t i = 0; i < column_count; i++) {
        sum += columns.sum[i];
        minimum = MIN(columns.minimum[i], minimum);
        maximum = MAX(columns.maximum[i], maximum);
    }

    const double mean = sum / (double)count;
    for (size_t i = 0; i < count; i += COLUMNS)
        add_squares(&columns, values + i, MIN(count - i, COLUMNS), mean);
    double squares = 0;
    for (size_t i = 0; i < column_count; i++)
        squares += columns.squares[i];
    return (NadirBandStatistics){.count = (double)count,
                                 .mean = mean,
                                 .deviation = sqrt(squares / (double)count),
                                 .minimum = minimum,
                                 .median = nadir_median_in_range(values, count, minimum, maximum),
                                 .maximum = maximum};
}

static void add_pixel(NadirExtent *extent, double units)
{
    extent->pixels++;
    extent->km2 += units;
}

static void measure_bands(const Measuring *self, NadirZone *zone, const float *values,
                          const float *areas, size_t count)
{
    NadirBandStatistics *bands = nadir_zone_bands(zone);
    g_autofree float *copy = g_new(float, count + 1);
    for (int i = 0; i < self->image->band_count; i++) {
        memcpy(copy, values + i * self->pixels, count * sizeof *copy);
        bands[i] = describe_values(copy, count);
    }
    const int sparsest = find_sparsest(self, bands);
    const float *sparsest_values = values + sparsest * self->pixels;
    zone->valid = (NadirExtent){.pixels = bands[sparsest].count};
    if (areas == NULL)
        zone->valid.km2 = zone->valid.pixels;
    for (size_t i = 0; areas != NULL && i < count; i++)
        if (isfinite(sparsest_values[i]))
            zone->valid.km2 += areas[i];
}

static void measure_classes(const Measuring *self, NadirZone *zone, const float *codes,
                            const float *areas, size_t count)
{
    NadirExtent by_code[256] = {0};
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(codes[i]))
            continue;
        double units = areas != NULL ? areas[i] : 1;
        add_pixel(&zone->valid, units);
        add_pixel(&by_code[(int)codes[i]], units);
    }
    for (int i = 0; i < self->zones->part_count; i++) {
        NadirExtent extent = by_code[self->image->bands->legend->classes[i].code];
        nadir_zone_classes(zone)[i] = (NadirExtent){extent.pixels, extent.km2 * self->unit_km2};
    }
}

/* Areas are summed in the units of the ground's signal, and become km² at the end. */
static void measure_entry(int index, gpointer data)
{
    const Measuring *self = data;
    const BatchEntry *entry = &g_array_index(self->entries, BatchEntry, index);
    NadirZone *zone = nadir_zones_at(self->zones, entry->zone);
    const float *values = self->values + entry->first;
    const int band_count = self->image->band_count;
    const float *areas =
        self->signal_count > band_count ? values + band_count * self->pixels : NULL;
    if (self->zones->has_classes)
        measure_classes(self, zone, values, areas, entry->count);
    else
        measure_bands(self, zone, values, areas, entry->count);

    zone->total = (NadirExtent){.pixels = (double)entry->count};
    if (areas == NULL)
        zone->total.km2 = zone->total.pixels;
    for (size_t i = 0; areas != NULL && i < entry->count; i++)
        zone->total.km2 += areas[i];
    zone->total.km2 *= self->unit_km2;
    zone->valid.km2 *= self->unit_km2;
}

static gboolean measure_batch(Measuring *self, NadirRun *run, GError **error)
{
    g_autofree float *values =
        nadir_gather(run, self->signals, self->signal_count,
                     (const NadirRunOfPixels *)self->runs->data, self->runs->len, error);
    self->values = values;
    gboolean done =
        values != NULL && nadir_run_each(run, (int)self->entries->len, measure_entry, self, error);
    g_array_set_size(self->entries, 0);
    g_array_set_size(self->runs, 0);
    self->pixels = 0;
    return done;
}

static gboolean measure_large_classes(const Measuring *self, NadirRun *run, NadirSignal inside,
                                      NadirRect area, NadirZone *zone, GError **error)
{
    NadirClassAreas areas;
    const NadirImage *kept = nadir_image_keep_where(self->arena, self->image, inside, 0);
    if (!nadir_measure_classes(run, kept, area, &areas, error))
        return FALSE;
    gint64 fill = kept->signals->node->encoding.fill;
    for (int code = 0; code < 256; code++) {
        if (code == fill)
            continue;
        zone->valid.pixels += (double)areas.pixels[code];
        zone->valid.km2 += areas.km2[code];
    }
    for (int i = 0; i < self->zones->part_count; i++) {
        int code = self->image->bands->legend->classes[i].code;
        if (code != fill)
            nadir_zone_classes(zone)[i] =
                (NadirExtent){(double)areas.pixels[code], areas.km2[code]};
    }
    return TRUE;
}

static NadirExtent extent_of(const Measuring *self, NadirMoments units)
{
    return (NadirExtent){units.count, units.count * units.mean * self->unit_km2};
}

static gboolean measure_large(const Measuring *self, NadirRun *run, int shape, GError **error)
{
    NadirZone *zone = nadir_zones_at(self->zones, shape - self->first_shape);
    NadirSignal inside = nadir_shapes_signal(self->arena, self->shapes, shape);
    NadirRect area = self->shapes->at[shape].bounds;
    const int band_count = self->image->band_count;
    const gboolean has_areas = self->signal_count > band_count;
    const NadirMoments *moments =
        nadir_measure_moments(run, inside, self->signals, self->signal_count, area, error);
    if (moments == NULL)
        return FALSE;
    zone->total = extent_of(self, moments[has_areas ? band_count + 1 : 0]);
    if (self->zones->has_classes)
        return measure_large_classes(self, run, inside, area, zone, error);

    NadirBandStatistics *bands = nadir_zone_bands(zone);
    for (int i = 0; i < band_count; i++) {
        NadirMoments band = moments[i + 1];
        const NadirQuantile *median = nadir_run_analyse(
            run, nadir_quantile_node(self->arena, self->signals[i], inside, area, 0.5), error);
        if (median == NULL)
            return FALSE;
        if (band.count == 0)
            bands[i] = no_statistics;
        else
            bands[i] = (NadirBandStatistics){.count = band.count,
                                             .mean = band.mean,
                                             .deviation = sqrt(MAX(band.squares, 0) / band.count),
                                             .minimum = band.minimum,
                                             .median = median->value,
                                             .maximum = band.maximum};
    }
    int sparsest = find_sparsest(self, bands);
    zone->valid = (NadirExtent){bands[sparsest].count, bands[sparsest].count * self->unit_km2};
    if (!has_areas)
        return TRUE;
    NadirSignal ones = nadir_signal_transfer(
        self->arena, self->signals[sparsest],
        (NadirTransfer){.kind = NADIR_TRANSFER_LINEAR, .gain = 0, .offset = 1}, 0);
    NadirSignal valid_areas = nadir_signal_mask(self->arena, self->signals[band_count], ones);
    moments = nadir_measure_moments(run, inside, &valid_areas, 1, area, error);
    if (moments == NULL)
        return FALSE;
    zone->valid = extent_of(self, moments[1]);
    return TRUE;
}

static gboolean add_shape(Measuring *self, NadirRun *run, int index, GError **error)
{
    const NadirShape *shape = &self->shapes->at[index];
    guint earlier_runs = self->runs->len;
    size_t count = nadir_shape_list_runs(shape, shape->bounds, self->runs);
    gboolean can_be_masked = !self->zones->has_classes || self->signals->node->encoding.has_fill ||
                             nadir_legend_find(self->image->bands->legend, NADIR_NO_CLASS) == NULL;
    if (count * self->signal_count > MAX_GATHERED && can_be_masked) {
        g_array_set_size(self->runs, earlier_runs);
        return measure_large(self, run, index, error);
    }
    g_array_append_val(
        self->entries,
        ((BatchEntry){.zone = index - self->first_shape, .first = self->pixels, .count = count}));
    self->pixels += count;
    if (self->pixels * self->signal_count < BATCH_VALUES && self->runs->len < MAX_RUNS)
        return TRUE;
    return measure_batch(self, run, error);
}

static int compare_tops(gconstpointer a, gconstpointer b, gpointer data)
{
    const NadirShapes *shapes = data;
    return shapes->at[*(const int *)a].bounds.y - shapes->at[*(const int *)b].bounds.y;
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    Measuring self = *(const Measuring *)node->source;
    const NadirImage *image = self.image;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BatchEntry));
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    self.arena = arena;
    self.entries = entries;
    self.runs = runs;
    const NadirZones *header = node->settings;
    size_t size = nadir_zones_size(header);
    self.zones = g_malloc0(size);
    g_autoptr(GBytes) result = g_bytes_new_take(self.zones, size);
    *self.zones = *header;

    const NadirGround *ground = nadir_ground_measure(arena, &image->grid);
    self.unit_km2 = ground->km2;
    self.signals = nadir_arena_alloc(arena, NadirSignal, image->band_count + 1);
    for (; self.signal_count < image->band_count; self.signal_count++)
        self.signals[self.signal_count] = image->signals[self.signal_count];
    if (ground->lattice != NULL)
        self.signals[self.signal_count++] =
            nadir_ground_signal(arena, ground, &image->grid, &self.unit_km2);

    int *order = nadir_arena_alloc(arena, int, header->count);
    for (int i = 0; i < header->count; i++)
        order[i] = self.first_shape + i;
    g_qsort_with_data(order, (int)header->count, sizeof *order, compare_tops,
                      (gpointer)self.shapes);
    for (int i = 0; i < header->count; i++)
        if (!add_shape(&self, run, order[i], error))
            return NULL;
    return measure_batch(&self, run, error) ? g_steal_pointer(&result) : NULL;
}

const NadirZones *nadir_zones_measure(NadirRun *run, const NadirImage *image,
                                      const NadirShapes *shapes, int only, GError **error)
{
    static const NadirOperation operation = {.name = "zones", .analyse = analyse};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    gboolean has_classes = nadir_image_is_class_map(image);
    NadirZones header = {.count = only < 0 ? shapes->count : 1,
                         .part_count =
                             has_classes ? image->bands->legend->count : image->band_count,
                         .has_classes = has_classes};
    guint64 key = only < 0 ? shapes->key : shapes->at[only].key;
    for (int i = 0; i < header.part_count; i++)
        key = nadir_hash(key, has_classes ? image->bands->legend->classes[i].code
                                          : image->bands[i].is_bad);
    NadirNode node = {
        .operation = &operation,
        .inputs = image->signals,
        .input_count = image->band_count,
        NADIR_SETTINGS(header),
        .source = &(Measuring){.image = image, .shapes = shapes, .first_shape = MAX(only, 0)},
        .key = key};
    return nadir_run_analyse(run, nadir_node_new(arena, &node), error);
}
