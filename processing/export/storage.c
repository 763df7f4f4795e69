#include "export/storage.h"

static NadirSampleType type_of(NadirSignal signal)
{
    return signal.transfer.kind == NADIR_TRANSFER_NONE ? signal.node->encoding.type : NADIR_FLOAT32;
}

/* The source's own value, if every band has the same and no result can collide with it. */
static double inherited_nodata(const NadirImage *image, NadirSampleType type)
{
    for (int i = 0; i < image->band_count; i++) {
        const NadirBand *band = &image->bands[i];
        NadirSignal signal = image->signals[i];
        gboolean as_stored = signal.transfer.kind == NADIR_TRANSFER_NONE &&
                             (signal.node->encoding.has_fill || signal.node->input_count == 0);
        gboolean below_counts = band->nodata == 0 && !nadir_sample_is_signed(type);
        if (band->nodata != image->bands[0].nodata || !(as_stored || below_counts))
            return NAN;
    }
    return image->bands[0].nodata;
}

NadirStorage nadir_storage_choose(const NadirImage *image, const NadirSampleType *type)
{
    NadirStorage storage = {.type = type != NULL ? *type : type_of(image->signals[0])};
    for (int i = 0; i < image->band_count; i++) {
        if (type == NULL)
            storage.type = nadir_sample_common(storage.type, type_of(image->signals[i]));
        if (image->bands[i].has_nodata)
            storage.has_nodata = TRUE;
    }

    storage.nodata = inherited_nodata(image, storage.type);
    if (storage.type == NADIR_FLOAT32 && isinf((float)storage.nodata))
        storage.nodata = NAN;
    if (nadir_sample_is_float(storage.type) || nadir_sample_holds(storage.type, storage.nodata))
        return storage;

    /* Unless a type was asked for, a wider type makes room for a value that no band uses. */
    if (type == NULL && storage.has_nodata) {
        storage.type = nadir_sample_common(storage.type, NADIR_FLOAT32);
        storage.nodata = NAN;
    } else {
        storage.nodata = nadir_sample_is_signed(storage.type) ? nadir_sample_minimum(storage.type)
                                                              : nadir_sample_maximum(storage.type);
    }
    return storage;
}

/* Rounds and saturates the values in place, and gives the number that had to be clipped. */
static int quantise_doubles(const NadirStorage *storage, double *values, int count)
{
    double minimum = nadir_sample_minimum(storage->type);
    double maximum = nadir_sample_maximum(storage->type);
    double reserved = storage->has_nodata ? storage->nodata : NAN;
    int clipped_count = 0;
    for (int i = 0; i < count; i++) {
        double rounded = round(values[i]);
        double fitted = CLAMP(rounded, minimum, maximum);
        if (fitted == reserved)
            fitted += reserved == maximum ? -1 : 1;
        if (fitted != rounded && !isnan(rounded))
            clipped_count++;
        values[i] = isnan(rounded) ? storage->nodata : fitted;
    }
    return clipped_count;
}

/* The same from float32 straight to 8 or 16 bits, the common case, in a form that vectorises. */
static int quantise_floats(const NadirStorage *storage, const float *restrict values, int count,
                           void *restrict to)
{
    int minimum = (int)nadir_sample_minimum(storage->type);
    int maximum = (int)nadir_sample_maximum(storage->type);
    int nodata = (int)storage->nodata;
    int reserved = storage->has_nodata ? nodata : G_MAXINT;
    int beside_nodata = nodata + (nodata == maximum ? -1 : 1);
    int clipped_count = 0;
    guint16 codes[NADIR_TILE];
    for (int i = 0; i < count; i++) {
        float bounded = values[i] > -1e6F ? values[i] : -1e6F;
        bounded = bounded < 1e6F ? bounded : 1e6F;
        /* The largest float below 0.5 rounds halves away from zero, as round() does. */
        int rounded = (int)(bounded + copysignf(0.49999997F, bounded));
        int fitted = nadir_min(nadir_max(rounded, minimum), maximum);
        fitted = fitted == reserved ? beside_nodata : fitted;
        int missing = isnan(values[i]) != 0;
        clipped_count += (fitted != rounded) & (1 - missing);
        codes[i] = (guint16)(missing ? nodata : fitted);
    }
    if (nadir_sample_size(storage->type) == 2)
        memcpy(to, codes, count * sizeof *codes);
    else
        for (int i = 0; i < count; i++)
            ((guint8 *)to)[i] = (guint8)codes[i];
    return clipped_count;
}

static int convert_row(const NadirStorage *storage, NadirEncoding encoding, const void *from,
                       int count, void *to)
{
    gboolean same_fill =
        encoding.has_fill ? (double)encoding.fill == storage->nodata : !storage->has_nodata;
    gboolean is_float = nadir_sample_is_float(storage->type);
    int clipped_count = 0;
    if (encoding.type == storage->type && (is_float || same_fill)) {
        memcpy(to, from, (size_t)count * nadir_sample_size(storage->type));
    } else if (encoding.type == NADIR_FLOAT32 && nadir_sample_size(storage->type) <= 2) {
        clipped_count = quantise_floats(storage, from, count, to);
    } else {
        double values[NADIR_TILE];
        nadir_samples_to_doubles(encoding, from, count, values);
        if (!is_float)
            clipped_count = quantise_doubles(storage, values, count);
        nadir_samples_from_doubles(storage->type, to, count, values);
    }
    /* NaNs too, since their bits differ between back ends and files should not. */
    if (is_float)
        nadir_samples_replace(storage->type, to, count, NAN, storage->nodata);
    return clipped_count;
}

int nadir_storage_convert(const NadirStorage *storage, NadirEngine *engine, const NadirPlane *plane,
                          void *samples)
{
    size_t row_bytes = (size_t)NADIR_TILE * nadir_sample_size(storage->type);
    int clipped_count = 0;
    for (int y = 0; y < plane->area.height; y++) {
        NadirPlane row = *plane;
        row.data += y * plane->pitch;
        row.area = (NadirRect){plane->area.x, plane->area.y + y, plane->area.width, 1};

        float values[NADIR_TILE];
        char *destination = (char *)samples + y * row_bytes;
        if (plane->transfer.kind != NADIR_TRANSFER_NONE) {
            nadir_engine_load_values(engine, &row, values, NADIR_TILE);
            clipped_count +=
                convert_row(storage, NADIR_VALUES, values, row.area.width, destination);
        } else {
            clipped_count +=
                convert_row(storage, plane->encoding, row.data, row.area.width, destination);
        }
    }
    return clipped_count;
}
