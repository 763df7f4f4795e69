/* Scales and offsets that are only a way of storing values: GeoTIFF's tags, CF packing, or the
 * factors of a Level 2 product. Formats and products state one in a band's `calibration.product`.
 * Unpacking moves it into the signal's transfer, so that steps see physical values at no cost.
 * Packing leads back to the stored numbers. */
#pragma once

#include "raster/image.h"

/* Whether its values are physical ones that came from stored numbers. */
gboolean nadir_band_is_unpacked(const NadirBand *band);
/* Whether it is unpacked, or has a scale that is still to be applied. */
gboolean nadir_band_has_packing(const NadirBand *band);
/* Whether it is unpacked, and its signal's node still holds the stored numbers. */
gboolean nadir_band_holds_stored(const NadirBand *band, NadirSignal signal);

/* Each does nothing to a band that is in that state already, or has no packing. Values that steps
 * have computed are packed by the inverse of the scale, without rounding. */
void nadir_band_unpack(NadirArena *arena, NadirBand *band, NadirSignal *signal);
void nadir_band_pack(NadirArena *arena, NadirBand *band, NadirSignal *signal);

/* The same for all bands and side bands. Quality flags and classes are never unpacked. */
const NadirImage *nadir_image_unpack(NadirArena *arena, const NadirImage *image);
const NadirImage *nadir_image_pack(NadirArena *arena, const NadirImage *image);

/* The description of a band's stored numbers. */
NadirBand nadir_band_as_stored(const NadirBand *band);
