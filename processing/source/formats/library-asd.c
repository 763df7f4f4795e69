/* The binary files of ASD's FieldSpec spectrometers. A header of fixed size is followed by the
 * target's spectrum, and from version 2 on by that of the white reference. All is little-endian. */
#include "base/error.h"
#include "base/path.h"
#include "source/formats/library-private.h"
#include "source/location.h"

/* Offsets in the header */
enum {
    DATA_TYPE = 186,
    FIRST_WAVELENGTH = 191,
    WAVELENGTH_STEP = 195,
    DATA_FORMAT = 199,
    CHANNEL_COUNT = 204,
    HEADER_SIZE = 484,
};

enum {
    TYPE_REFLECTANCE = 1,
    FORMAT_FLOAT = 0,
    FORMAT_DOUBLE = 2,
    REFERENCE_HEADER_SIZE = 20, /* a flag, two times, and the length of the description after it */
    MAX_FILE_SIZE = 4 << 20,
};

static guint16 read_word(const char *bytes)
{
    guint16 word;
    memcpy(&word, bytes, sizeof word);
    return GUINT16_FROM_LE(word);
}

static double read_real(const char *bytes, size_t size)
{
    G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
    if (size == sizeof(float)) {
        float value;
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    double value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* `rest` is what follows the target's spectrum. Returns NULL if no reference was taken. */
static const char *find_reference(const char *rest, size_t rest_size, size_t spectrum_size)
{
    if (rest_size < REFERENCE_HEADER_SIZE || read_word(rest) == 0)
        return NULL;
    size_t offset = REFERENCE_HEADER_SIZE + read_word(rest + REFERENCE_HEADER_SIZE - 2);
    return offset + spectrum_size <= rest_size ? rest + offset : NULL;
}

static gboolean parse(NadirLibraryReader *reader, const char *bytes, size_t size, const char *path,
                      GError **error)
{
    if (size < HEADER_SIZE || g_ascii_strncasecmp(bytes, "as", 2) != 0 ||
        (bytes[DATA_FORMAT] != FORMAT_FLOAT && bytes[DATA_FORMAT] != FORMAT_DOUBLE))
        return nadir_fail_file(
            error, path, _("It cannot be read as an ASD file. Export the reflectance as text."));
    const int count = read_word(bytes + CHANNEL_COUNT);
    const size_t value_size = bytes[DATA_FORMAT] == FORMAT_FLOAT ? sizeof(float) : sizeof(double);
    const size_t spectrum_size = count * value_size;
    if (size < HEADER_SIZE + spectrum_size)
        return nadir_fail_file(error, path, _("It ends before its last channel."));

    const char *target = bytes + HEADER_SIZE;
    const char *reference = NULL;
    const gboolean is_version_1 = g_str_has_prefix(bytes, "ASD");
    if (!is_version_1)
        reference = find_reference(target + spectrum_size, size - HEADER_SIZE - spectrum_size,
                                   spectrum_size);
    if (reference == NULL && !(is_version_1 && bytes[DATA_TYPE] == TYPE_REFLECTANCE))
        return nadir_fail_file(error, path,
                               _("It has no white reference, so it gives no reflectance."));

    double *wavelengths = nadir_arena_alloc(reader->arena, double, count);
    double *values = nadir_arena_alloc(reader->arena, double, count);
    for (int i = 0; i < count; i++) {
        wavelengths[i] = read_real(bytes + FIRST_WAVELENGTH, sizeof(float)) +
                         i * read_real(bytes + WAVELENGTH_STEP, sizeof(float));
        values[i] = read_real(target + i * value_size, value_size);
        if (reference != NULL)
            values[i] /= read_real(reference + i * value_size, value_size);
    }
    if (!nadir_library_convert_wavelengths(wavelengths, count, NULL, path, error))
        return FALSE;
    nadir_library_add(reader, nadir_path_title(reader->arena, path), wavelengths, values, count, 1);
    return TRUE;
}

gboolean nadir_library_read_asd(NadirLibraryReader *reader, const char *path, GError **error)
{
    g_autoptr(NadirArena) scratch = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(scratch, path, error);
    if (file == NULL)
        return FALSE;
    const size_t size = MIN(file->size, MAX_FILE_SIZE);
    char *bytes = nadir_arena_alloc(scratch, char, size + 1);
    g_ptr_array_add(reader->files, g_strdup(path));
    return nadir_location_read(file, 0, bytes, size, error) &&
           parse(reader, bytes, size, path, error);
}
