#include "raster/image.h"

#include "base/error.h"
#include "base/hash.h"

enum {
    MAX_NAMES_LISTED = 12
};

NadirImage *nadir_image_new(NadirArena *arena, const NadirImage *like, int band_count)
{
    NadirImage *image = nadir_arena_copy(arena, like, sizeof *like);
    image->band_count = band_count;
    image->bands = nadir_arena_alloc(arena, NadirBand, band_count);
    image->signals = nadir_arena_alloc(arena, NadirSignal, band_count);
    return image;
}

NadirImage *nadir_image_copy(NadirArena *arena, const NadirImage *image)
{
    NadirImage *copy = nadir_image_new(arena, image, image->band_count);
    for (int i = 0; i < image->band_count; i++) {
        copy->bands[i] = image->bands[i];
        copy->signals[i] = image->signals[i];
    }
    return copy;
}

NadirImage *nadir_image_new_single(NadirArena *arena, const NadirImage *like, NadirBand band,
                                   NadirSignal signal)
{
    NadirImage *image = nadir_image_new(arena, like, 1);
    image->bands[0] = band;
    image->signals[0] = signal;
    return image;
}

static char *list_bands(const NadirImage *image)
{
    GString *list = g_string_new(NULL);
    for (int i = 0; i < MIN(image->band_count, MAX_NAMES_LISTED); i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", image->bands[i].name);
    if (image->band_count > MAX_NAMES_LISTED)
        g_string_append_printf(list, " … %s", image->bands[image->band_count - 1].name);
    for (int i = 0; i < image->side_band_count; i++)
        g_string_append_printf(list, ", %s", image->side_bands[i]->bands->name);
    return g_string_free(list, FALSE);
}

int nadir_image_find_role(const NadirImage *image, NadirRole role, GError **error)
{
    for (int i = 0; i < image->band_count; i++)
        if (image->bands[i].role == role)
            return i;

    g_autofree char *names = list_bands(image);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("The %s band is missing. The bands here are %s."), nadir_role_title(role), names);
    return -1;
}

static gboolean has_name(const NadirBand *band, const char *word)
{
    return g_str_equal(band->name, word);
}

static gboolean has_name_in_any_case(const NadirBand *band, const char *word)
{
    return g_ascii_strcasecmp(band->name, word) == 0;
}

static int fail_ambiguous(const char *word, int first, int second, GError **error)
{
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("“%s” could mean band %d or band %d. Give the band's number, or rename it with "
                  "“describe --names”."),
                word, first + 1, second + 1);
    return -1;
}

/* Within one date, the first band of a role is the usual one. */
static int find_only_role(const NadirImage *image, NadirRole role, GError **error)
{
    int first = nadir_image_find_role(image, role, error);
    if (first < 0)
        return -1;
    for (int i = first + 1; i < image->band_count; i++)
        if (image->bands[i].role == role &&
            g_strcmp0(nadir_image_acquisition(image, i)->date,
                      nadir_image_acquisition(image, first)->date) != 0)
            return fail_ambiguous(nadir_role_name(role), first, i, error);
    return first;
}

int nadir_image_find_band(const NadirImage *image, const char *word, GError **error)
{
    /* From the strictest to the loosest. */
    static gboolean (*const matchers[])(const NadirBand *, const char *) = {
        has_name, has_name_in_any_case, nadir_band_is_called};
    for (guint matcher = 0; matcher < G_N_ELEMENTS(matchers); matcher++) {
        int found = -1;
        for (int i = 0; i < image->band_count; i++) {
            if (!matchers[matcher](&image->bands[i], word))
                continue;
            if (found >= 0)
                return fail_ambiguous(word, found, i, error);
            found = i;
        }
        if (found >= 0)
            return found;
    }

    NadirRole role = nadir_role_from_name(word);
    if (role != NADIR_ROLE_NONE)
        return find_only_role(image, role, error);

    guint64 number;
    if (g_ascii_string_to_unsigned(word, 10, 1, image->band_count, &number, NULL))
        return (int)number - 1;

    g_autofree char *names = list_bands(image);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("There is no band “%s”. The bands here are %s."), word, names);
    return -1;
}

const NadirImage *nadir_image_find_side_band(const NadirImage *image, const char *word)
{
    NadirRole role = nadir_role_from_name(word);
    for (int i = 0; i < image->side_band_count; i++) {
        const NadirBand *band = image->side_bands[i]->bands;
        gboolean fits =
            nadir_band_is_called(band, word) || (role != NADIR_ROLE_NONE && band->role == role);
        if (fits && nadir_image_find_band(image, word, NULL) < 0)
            return image->side_bands[i];
    }
    return NULL;
}

const NadirImage *nadir_image_take_band(NadirArena *arena, const NadirImage *image,
                                        const char *word, GError **error)
{
    const NadirImage *side = nadir_image_find_side_band(image, word);
    if (side != NULL && side->skip_reason != NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("Band %s could not go through an earlier step. %s"), side->bands->name,
                    side->skip_reason);
        return NULL;
    }
    if (side != NULL)
        return side;
    int band = nadir_image_find_band(image, word, error);
    if (band < 0)
        return NULL;
    return nadir_image_new_single(arena, image, image->bands[band], image->signals[band]);
}

const NadirImage **nadir_image_edit_side_bands(NadirArena *arena, NadirImage *image)
{
    const NadirImage **list = nadir_arena_alloc(arena, const NadirImage *, image->side_band_count);
    for (int i = 0; i < image->side_band_count; i++)
        list[i] = image->side_bands[i];
    image->side_bands = list;
    return list;
}

const NadirAcquisition *nadir_image_acquisition(const NadirImage *image, int band)
{
    const NadirAcquisition *own = image->bands[band].acquisition;
    return own != NULL ? own : &image->acquisition;
}

gboolean nadir_image_is_class_map(const NadirImage *image)
{
    return nadir_image_legend(image) != NULL &&
           image->signals->node->encoding.type == NADIR_UINT8 &&
           image->signals->transfer.kind == NADIR_TRANSFER_NONE;
}

const NadirLegend *nadir_image_legend(const NadirImage *image)
{
    return image->band_count == 1 ? image->bands[0].legend : NULL;
}

guint64 nadir_image_key(const NadirImage *image)
{
    guint64 key = 0;
    for (int i = 0; i < image->band_count; i++)
        key = nadir_hash(key, nadir_signal_key(image->signals[i]));
    return key;
}
