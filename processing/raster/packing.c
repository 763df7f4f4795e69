#include "raster/packing.h"

#include "raster/operations/pointwise.h"

typedef void (*BandEdit)(NadirArena *arena, NadirBand *band, NadirSignal *signal);

static NadirTransfer linear(double gain, double offset)
{
    return (NadirTransfer){
        .kind = NADIR_TRANSFER_LINEAR, .gain = (float)gain, .offset = (float)offset};
}

/* A band of a product whose files are missing has no node. */
static gboolean holds_floats(NadirSignal signal)
{
    return signal.node != NULL && nadir_sample_is_float(signal.node->encoding.type);
}

static gboolean has_unpacking_transfer(const NadirBand *band, NadirSignal signal)
{
    const NadirTransfer *unpacking = &band->packing.unpacked_transfer;
    return signal.transfer.kind == unpacking->kind && signal.transfer.gain == unpacking->gain &&
           signal.transfer.offset == unpacking->offset;
}

gboolean nadir_band_is_unpacked(const NadirBand *band)
{
    return band->packing.calibration.product.gain != 0;
}

gboolean nadir_band_has_packing(const NadirBand *band)
{
    return nadir_band_is_unpacked(band) || band->calibration.product.gain != 0;
}

gboolean nadir_band_holds_stored(const NadirBand *band, NadirSignal signal)
{
    return nadir_band_is_unpacked(band) && has_unpacking_transfer(band, signal) &&
           holds_floats(signal) == band->packing.stores_floats;
}

void nadir_band_unpack(NadirArena *arena, NadirBand *band, NadirSignal *signal)
{
    const NadirScale scale = band->calibration.product;
    if (scale.gain == 0)
        return;
    if (signal->transfer.kind > NADIR_TRANSFER_LINEAR)
        *signal = nadir_signal_resolve(arena, *signal, 0);
    NadirPacking packing = {.calibration = band->calibration,
                            .quantity = band->quantity,
                            .unit = band->unit,
                            .saturation = band->saturation,
                            .stored_transfer = signal->transfer,
                            .stores_floats = holds_floats(*signal)};
    *signal = nadir_signal_transfer(arena, *signal, linear(scale.gain, scale.offset), 0);
    packing.unpacked_transfer = signal->transfer;

    NadirQuantity quantity;
    nadir_band_scale(band, &quantity);
    if (quantity != band->quantity)
        nadir_band_set_quantity(band, quantity);
    nadir_band_rescale_saturation(band, scale);
    band->calibration.product = (NadirScale){0};
    band->packing = packing;
}

NadirBand nadir_band_as_stored(const NadirBand *band)
{
    NadirBand stored = *band;
    if (!nadir_band_is_unpacked(band))
        return stored;
    stored.calibration = band->packing.calibration;
    stored.quantity = band->packing.quantity;
    stored.unit = band->packing.unit;
    if (band->saturation != 0)
        stored.saturation = band->packing.saturation;
    stored.packing = (NadirPacking){0};
    return stored;
}

void nadir_band_pack(NadirArena *arena, NadirBand *band, NadirSignal *signal)
{
    if (!nadir_band_is_unpacked(band))
        return;
    const NadirScale scale = band->packing.calibration.product;
    if (has_unpacking_transfer(band, *signal))
        signal->transfer = band->packing.stored_transfer;
    else
        *signal = nadir_signal_transfer(arena, *signal,
                                        linear(1 / scale.gain, -scale.offset / scale.gain), 0);
    *band = nadir_band_as_stored(band);
}

static const NadirImage *edit_bands(NadirArena *arena, const NadirImage *image, BandEdit edit)
{
    NadirImage *edited = nadir_image_copy(arena, image);
    for (int i = 0; i < image->band_count; i++)
        edit(arena, &edited->bands[i], &edited->signals[i]);
    const NadirImage **sides = nadir_image_edit_side_bands(arena, edited);
    for (int i = 0; i < image->side_band_count; i++) {
        NadirImage *side = nadir_image_copy(arena, sides[i]);
        edit(arena, side->bands, side->signals);
        sides[i] = side;
    }
    return edited;
}

static void unpack_unless_codes(NadirArena *arena, NadirBand *band, NadirSignal *signal)
{
    if (band->role != NADIR_ROLE_QUALITY && band->legend == NULL)
        nadir_band_unpack(arena, band, signal);
}

const NadirImage *nadir_image_unpack(NadirArena *arena, const NadirImage *image)
{
    return edit_bands(arena, image, unpack_unless_codes);
}

const NadirImage *nadir_image_pack(NadirArena *arena, const NadirImage *image)
{
    return edit_bands(arena, image, nadir_band_pack);
}
