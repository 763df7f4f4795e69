#include "methods/time/compositing.h"

#include "methods/classes/legends.h"
#include "raster/class-map.h"

NadirSignal nadir_build_reduction(const NadirBuild *build, NadirCompositeMethod method,
                                  const NadirSignal *dates, int count)
{
    static const NadirOperation operation = {.name = "composite"};
    NadirCompositing job = {.method = method, .date_count = count};
    NadirNode node = {.operation = &operation,
                      .inputs = dates,
                      .input_count = count,
                      NADIR_SETTINGS(job),
                      .encoding = NADIR_VALUES};
    return nadir_build_node(build, node);
}

NadirSignal nadir_build_picked_band(const NadirBuild *build, NadirBand *band, NadirSignal result,
                                    const NadirSignal *dates, int count)
{
    band->has_nodata = TRUE;
    if (band->legend == NULL)
        return result;
    const NadirEncoding encoding = nadir_codes_encoding(band, dates, count);
    band->nodata = encoding.has_fill ? NADIR_NO_CLASS : NAN;
    if (!encoding.has_fill)
        return result;
    return nadir_signal_map_codes(
        build->arena, result, (NadirCodeMapping){.encoding = encoding, .step = build->position});
}
