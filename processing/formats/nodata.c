#include "formats/nodata.h"

#include <float.h>

NadirEncoding nadir_nodata_settle(NadirNodata *nodata, NadirSampleType type)
{
    /* The limit of float32 is commonly written with too few digits, and so slightly too large. */
    if (type == NADIR_FLOAT32 && fabs(fabs(nodata->value) / FLT_MAX - 1) < 1e-5)
        nodata->value = copysign(FLT_MAX, nodata->value);
    if (!nadir_sample_holds(type, nodata->value) || (type == NADIR_UINT64 && nodata->value > 9e18))
        nodata->value = NAN;

    NadirEncoding encoding = {.type = type};
    if (!nadir_sample_is_float(type) && (nodata->and_zero || !isnan(nodata->value))) {
        encoding.has_fill = true;
        encoding.fill = nodata->and_zero ? 0 : (int64_t)nodata->value;
    }
    return encoding;
}

void nadir_nodata_unify(NadirNodata nodata, NadirEncoding encoding, void *samples, size_t count)
{
    double missing = nadir_sample_is_float(encoding.type) ? NAN : (double)encoding.fill;
    if (!isnan(nodata.value) && nodata.value != missing)
        nadir_samples_replace(encoding.type, samples, count, nodata.value, missing);
    if (nodata.and_zero && missing != 0)
        nadir_samples_replace(encoding.type, samples, count, 0, missing);
}
