#include "operations/picture.h"

#include "engine/sweep.h"

/* Hoare's selection: the value that sorting would put at `rank`. */
static float select_rank(float *values, ptrdiff_t count, ptrdiff_t rank)
{
    ptrdiff_t first = 0, last = count - 1;
    while (first < last) {
        float pivot = values[rank];
        ptrdiff_t up = first, down = last;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (values[down] > pivot)
                down--;
            if (up <= down) {
                float moved = values[up];
                values[up++] = values[down];
                values[down--] = moved;
            }
        }
        first = down < rank ? up : first;
        last = up > rank ? down : last;
    }
    return values[rank];
}

static void measure_band(float *values, ptrdiff_t count, float *low, float *high)
{
    ptrdiff_t valid = 0;
    for (ptrdiff_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            values[valid++] = values[i];
    *low = *high = 0;
    if (valid > 0) {
        ptrdiff_t tail = valid / 50;
        *low = select_rank(values, valid, tail);
        *high = select_rank(values, valid, valid - 1 - tail);
    }
    if (valid > 0 && *low == *high) {
        *low = select_rank(values, valid, 0);
        *high = select_rank(values, valid, valid - 1);
    }
    if (*low == *high) {
        float margin = MAX(fabsf(*low) / 2, 0.5F);
        *low -= margin;
        *high += margin;
    }
}

gboolean nadir_stretch_measure(NadirRun *run, const NadirImage *image, NadirStretch *stretch,
                               GError **error)
{
    g_autofree float *values = nadir_read_values(run, image->signals, image->band_count,
                                                 nadir_grid_bounds(&image->grid), error);
    if (values == NULL)
        return FALSE;
    ptrdiff_t count = (ptrdiff_t)image->grid.width * image->grid.height;
    for (int i = 0; i < 3; i++) {
        if (i < image->band_count) {
            measure_band(values + i * count, count, &stretch->low[i], &stretch->high[i]);
        } else {
            stretch->low[i] = stretch->low[0];
            stretch->high[i] = stretch->high[0];
        }
    }
    return TRUE;
}

void nadir_palette_from_legend(NadirPalette *palette, const NadirLegend *legend,
                               gboolean over_imagery)
{
    *palette = (NadirPalette){0};
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        uint8_t *rgba = palette->rgba[class->code];
        for (int channel = 0; channel < 3; channel++)
            rgba[channel] = (uint8_t)(class->rgb >> (16 - 8 * channel));
        rgba[3] = class->is_background && over_imagery ? 0 : NADIR_OPAQUE;
    }
}

const NadirImage *nadir_picture_new(NadirArena *arena, const NadirImage *imagery,
                                    const NadirStretch *stretch, const NadirImage *classes,
                                    double opacity)
{
    static const NadirOperation paint = {.name = "picture"};
    const NadirImage *under = imagery != NULL ? imagery : classes;
    const NadirImage *over = classes != NULL ? classes : imagery;
    NadirPictureSettings settings = {.stretch = *stretch,
                                     .opacity = (float)opacity,
                                     .has_imagery = imagery != NULL,
                                     .has_classes = classes != NULL};
    if (classes != NULL)
        nadir_palette_from_legend(&settings.palette, nadir_image_legend(classes), imagery != NULL);

    /* The kernel always has four inputs. Those that it will not use repeat another. */
    NadirSignal inputs[4] = {[3] = over->signals[0]};
    for (int i = 0; i < 3; i++)
        inputs[i] = under->signals[i % under->band_count];
    const NadirNode *node = nadir_node_new(arena, &(NadirNode){.operation = &paint,
                                                               .inputs = inputs,
                                                               .input_count = 4,
                                                               NADIR_SETTINGS(settings),
                                                               .encoding = {NADIR_UINT8, TRUE, 0},
                                                               .output_count = 3});

    NadirImage *picture = nadir_image_new(arena, under, 3);
    for (int i = 0; i < 3; i++) {
        NadirRole role = NADIR_ROLE_RED - i;
        picture->bands[i] = (NadirBand){
            .name = nadir_role_name(role), .unit = "", .role = role, .has_nodata = TRUE};
        picture->signals[i] = nadir_node_output(node, i);
    }
    return picture;
}
