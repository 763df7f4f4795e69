#include "source/formats/nodata.h"

#include <float.h>
#include <glib.h>

enum {
    PIECE = 256
};

NadirEncoding nadir_nodata_settle(NadirNodata *nodata, NadirSampleType type)
{
    /* The limit of float32 is commonly written with too few digits, and so slightly too large. */
    if (type == NADIR_FLOAT32 && fabs(fabs(nodata->value) / FLT_MAX - 1) < 1e-5)
        nodata->value = copysign(FLT_MAX, nodata->value);
    if (!nadir_sample_holds(type, nodata->value) || (type == NADIR_UINT64 && nodata->value > 9e18))
        nodata->value = NAN;

    NadirEncoding encoding = {.type = type};
    if (!nadir_sample_is_float(type) && !isnan(nodata->value)) {
        encoding.has_fill = true;
        encoding.fill = (int64_t)nodata->value;
    }
    return encoding;
}

static gboolean has_lowest_float(const float *values, size_t count)
{
    /* Without branches, the loop is vectorised. */
    int is_found = 0;
    for (size_t i = 0; i < count; i++)
        is_found |= (values[i] < -1e38F) & (values[i] >= -FLT_MAX);
    return is_found;
}

/* For float64, and integers of 32 bits and more. */
static gboolean has_odd_value(NadirEncoding encoding, const char *samples, size_t count)
{
    int size = nadir_sample_size(encoding.type);
    int is_found = 0;
    for (size_t done = 0; done < count; done += PIECE) {
        double values[PIECE];
        size_t length = MIN(count - done, PIECE);
        nadir_samples_to_doubles(encoding, samples + done * size, length, values);
        for (size_t i = 0; i < length; i++) {
            if (encoding.type == NADIR_FLOAT64)
                is_found |= values[i] < -1e38 && isfinite(values[i]);
            else
                is_found |= fabs((float)values[i] - values[i]) > 0;
        }
    }
    return is_found;
}

static unsigned find_oddities(NadirEncoding encoding, const void *samples, size_t count)
{
    if (encoding.type == NADIR_FLOAT32)
        return has_lowest_float(samples, count) ? NADIR_ODD_FILL : 0;
    if (nadir_sample_size(encoding.type) < 4 || !has_odd_value(encoding, samples, count))
        return 0;
    return encoding.type == NADIR_FLOAT64 ? NADIR_ODD_FILL : NADIR_ODD_INTEGER;
}

void nadir_nodata_unify(NadirNodata nodata, NadirEncoding encoding, void *samples, size_t count)
{
    if (!isnan(nodata.value) && nadir_sample_is_float(encoding.type))
        nadir_samples_replace(encoding.type, samples, count, nodata.value, NAN);
    unsigned found = nodata.oddities != NULL ? find_oddities(encoding, samples, count) : 0;
    if (found != 0)
        g_atomic_int_or(nodata.oddities, found);
}
