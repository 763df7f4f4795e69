/* `nadir-cli info`: describes a scene, a spectral library or the variables of a file. */
#include "base/json-rows.h"
#include "base/json.h"
#include "base/number.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/item-table.h"
#include "raster/packing.h"
#include "source/catalogue/item-path.h"
#include "source/formats/library.h"
#include "source/formats/variables.h"
#include "source/input-path.h"
#include "source/products/scene-open.h"

/* NULL for a band whose file is not there. */
static const char *type_name(NadirSignal signal)
{
    return signal.node != NULL ? nadir_sample_name(signal.node->encoding.type) : NULL;
}

static JsonObject *band_to_json(const NadirImage *image, int index)
{
    const NadirBand *band = &image->bands[index];
    const NadirAcquisition *acquisition = nadir_image_acquisition(image, index);
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "name", band->name);
    nadir_json_set_number(json, "wavelength_nm",
                          band->wavelength_nm > 0 ? band->wavelength_nm : NAN);
    json_object_set_string_member(json, "unit", band->unit);
    nadir_json_set_string(json, "role", nadir_role_name(band->role));
    nadir_json_set_number(json, "fwhm_nm", band->fwhm_nm > 0 ? band->fwhm_nm : NAN);
    json_object_set_boolean_member(json, "bad", band->is_bad);
    nadir_json_set_string(json, "type", type_name(image->signals[index]));
    nadir_json_set_number(json, "nodata", band->nodata);

    const NadirBand stored = nadir_band_as_stored(band);
    NadirQuantity scaled_quantity;
    NadirScale scale = nadir_band_scale(&stored, &scaled_quantity);
    json_object_set_string_member(json, "quantity", nadir_quantity_name(stored.quantity));
    nadir_json_set_number(json, "scale", scale.gain != 0 ? scale.gain : NAN);
    nadir_json_set_number(json, "offset", scale.gain != 0 ? scale.offset : NAN);
    nadir_json_set_string(json, "scaled_quantity",
                          scale.gain != 0 ? nadir_quantity_name(scaled_quantity) : NULL);
    nadir_json_set_number(json, "saturation", stored.saturation != 0 ? stored.saturation : NAN);
    nadir_json_set_string(json, "date", acquisition->date);
    return json;
}

static void add_grid(JsonObject *json, const NadirGrid *grid)
{
    json_object_set_int_member(json, "width", grid->width);
    json_object_set_int_member(json, "height", grid->height);
    nadir_json_set_string(json, "crs", nadir_grid_crs(grid));
    JsonArray *transform = json_array_new();
    for (int i = 0; i < 6; i++)
        json_array_add_double_element(transform, grid->transform[i]);
    json_object_set_array_member(json, "transform", transform);
    json_object_set_boolean_member(json, "georeferenced", grid->has_transform);
}

static void add_evidence(JsonObject *json, const NadirImage *image)
{
    const NadirAcquisition *acquisition = &image->acquisition;
    nadir_json_set_string(json, "date",
                          acquisition->date != NULL ? nadir_evidence_name(acquisition->evidence)
                                                    : NULL);
    JsonArray *bands = nadir_json_add_list(json, "bands");
    for (int i = 0; i < image->band_count; i++) {
        JsonObject *band = nadir_rows_add(bands);
        nadir_json_set_string(band, "role", nadir_evidence_name(image->bands[i].role_evidence));
        nadir_json_set_string(band, "values", nadir_evidence_name(image->bands[i].value_evidence));
    }
}

static JsonObject *scene_to_json(const NadirScene *scene)
{
    const NadirImage *image = scene->image;
    const NadirAcquisition *acquisition = &image->acquisition;
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "name", scene->name);
    json_object_set_string_member(json, "format", scene->format);
    add_grid(json, &image->grid);
    nadir_json_set_string(json, "spacecraft", acquisition->spacecraft);
    nadir_json_set_string(json, "sensor", acquisition->sensor);
    nadir_json_set_string(json, "level", acquisition->level);
    nadir_json_set_string(json, "date", acquisition->date);

    nadir_json_set_number(json, "sun_elevation", acquisition->sun_elevation);
    nadir_json_set_number(json, "sun_azimuth", acquisition->sun_azimuth);
    nadir_json_set_number(json, "earth_sun_distance", acquisition->earth_sun_distance);
    json_object_set_boolean_member(json, "simulated", acquisition->is_simulated);

    JsonArray *bands = json_array_new();
    JsonArray *side_bands = json_array_new();
    for (int i = 0; i < image->band_count; i++)
        json_array_add_object_element(bands, band_to_json(image, i));
    for (int i = 0; i < image->side_band_count; i++) {
        JsonObject *side_band = band_to_json(image->side_bands[i], 0);
        add_grid(side_band, &image->side_bands[i]->grid);
        json_array_add_object_element(side_bands, side_band);
    }
    json_object_set_array_member(json, "bands", bands);
    json_object_set_array_member(json, "layers", side_bands);
    add_evidence(nadir_json_add_object(json, "evidence"), image);
    JsonNode *recipe = scene->recipe != NULL ? nadir_json_parse(scene->recipe, "", NULL) : NULL;
    json_object_set_member(json, "recipe", recipe != NULL ? recipe : json_node_new(JSON_NODE_NULL));
    return json;
}

G_GNUC_PRINTF(2, 3)
static void print_property(const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%s%*s", label, (int)MAX(12 - g_utf8_strlen(label, -1), 1), "");
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

static double round_to_six_digits(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", value), NULL);
}

static void print_evidence(const char *label, const NadirImage *image, gboolean of_values)
{
    g_autoptr(GString) sources = g_string_new(NULL);
    for (NadirEvidence evidence = NADIR_EVIDENCE_COUNT - 1; evidence > NADIR_EVIDENCE_NONE;
         evidence--) {
        gboolean is_used = FALSE;
        for (int i = 0; i < image->band_count; i++) {
            const NadirBand *band = &image->bands[i];
            NadirEvidence band_evidence = of_values ? band->value_evidence : band->role_evidence;
            if (band_evidence == evidence)
                is_used = TRUE;
        }
        if (is_used)
            g_string_append_printf(sources, "%s%s", sources->len > 0 ? ", " : "",
                                   nadir_evidence_title(evidence));
    }
    print_property(label, _("known from %s"),
                   sources->len > 0 ? sources->str : nadir_evidence_title(NADIR_EVIDENCE_NONE));
}

static void print_scale(NadirScale scale)
{
    printf(" × %s %s %s", nadir_number_text(round_to_six_digits(scale.gain)).text,
           scale.offset < 0 ? "−" : "+",
           nadir_number_text(round_to_six_digits(fabs(scale.offset))).text);
}

/* The unit that steps see, after the packing that leads to it or before its calibration. */
static void print_values(const NadirBand *band)
{
    if (nadir_band_is_unpacked(band)) {
        print_scale(band->packing.calibration.product);
        if (*band->unit != '\0')
            printf(" → %s", band->unit);
        return;
    }
    printf(" %s", band->unit);
    NadirQuantity calibrated;
    NadirScale scale = nadir_band_scale(band, &calibrated);
    if (scale.gain == 0)
        return;
    print_scale(scale);
    if (calibrated != NADIR_QUANTITY_UNKNOWN)
        printf(" → %s", nadir_quantity_name(calibrated));
}

static void print_band(const NadirBand *band, NadirSignal signal)
{
    g_autofree char *wavelength =
        band->wavelength_nm > 0 ? g_strdup_printf("%.0f nm", band->wavelength_nm) : g_strdup("");
    printf("%-12s %-8s %9s  %-8s", band->name,
           band->role != NADIR_ROLE_NONE ? nadir_role_name(band->role) : "", wavelength,
           signal.node != NULL ? type_name(signal) : "");
    print_values(band);
    if (band->acquisition != NULL && band->acquisition->date != NULL)
        printf("  %s", band->acquisition->date);
    if (band->is_bad)
        printf("  %s", _("(bad band)"));
}

static void print_bands(const NadirImage *image)
{

    printf("\n%s\n", _("Bands"));
    for (int i = 0; i < image->band_count; i++) {
        printf("%4d  ", i + 1);
        print_band(&image->bands[i], image->signals[i]);
        putchar('\n');
    }
    for (int i = 0; i < image->side_band_count; i++) {
        const NadirImage *side_band = image->side_bands[i];
        if (i == 0)
            printf("\n%s\n", _("Auxiliary bands, for select --bands NAME"));
        printf("      ");
        print_band(side_band->bands, *side_band->signals);
        printf("  %d × %d\n", side_band->grid.width, side_band->grid.height);
    }
}

static void print_scene(const NadirScene *scene)
{
    const NadirImage *image = scene->image;
    const NadirAcquisition *acquisition = &image->acquisition;
    const double *transform = image->grid.transform;
    print_property(_("Scene"), "%s%s", scene->name,
                   acquisition->is_simulated ? _(" (simulated)") : "");
    if (acquisition->spacecraft != NULL && acquisition->sensor != NULL)
        print_property(_("Sensor"), "%s %s %s", acquisition->spacecraft, acquisition->sensor,
                       acquisition->level != NULL ? acquisition->level : "");
    else if (acquisition->sensor != NULL)
        print_property(_("Sensor"), "%s", acquisition->sensor);
    if (acquisition->date != NULL)
        print_property(_("Date"), _("%s, known from %s"), acquisition->date,
                       nadir_evidence_title(acquisition->evidence));
    if (!isnan(acquisition->sun_elevation))
        print_property(_("Sun"), _("elevation %s°"),
                       nadir_number_text(acquisition->sun_elevation).text);
    print_property(_("Size"), "%d × %d", image->grid.width, image->grid.height);
    if (nadir_grid_crs(&image->grid) != NULL)
        print_property(_("Projection"), "%s", nadir_grid_crs(&image->grid));
    if (image->grid.has_transform) {
        print_property(_("Corner"), "%s, %s", nadir_number_text(transform[0]).text,
                       nadir_number_text(transform[3]).text);
        print_property(_("Pixel"), "%s × %s",
                       nadir_number_text(hypot(transform[1], transform[4])).text,
                       nadir_number_text(hypot(transform[2], transform[5])).text);
    }

    print_evidence(_("Roles"), image, FALSE);
    print_evidence(_("Values"), image, TRUE);
    print_bands(image);
}

static JsonArray *numbers_to_json(const double *numbers, int count)
{
    JsonArray *array = json_array_sized_new(count);
    for (int i = 0; i < count; i++) {
        if (isfinite(numbers[i]))
            json_array_add_double_element(array, numbers[i]);
        else
            json_array_add_null_element(array);
    }
    return array;
}

static JsonObject *library_to_json(const NadirLibrary *library)
{
    JsonArray *spectra = json_array_new();
    for (int i = 0; i < library->count; i++) {
        const NadirSpectrum *spectrum = &library->spectra[i];
        JsonObject *json = json_object_new();
        json_object_set_string_member(json, "name", spectrum->name);
        json_object_set_array_member(
            json, "wavelengths_nm",
            spectrum->wavelengths_nm != NULL
                ? numbers_to_json(spectrum->wavelengths_nm, spectrum->count)
                : NULL);
        json_object_set_array_member(json, "values",
                                     numbers_to_json(spectrum->values, spectrum->count));
        json_array_add_object_element(spectra, json);
    }
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "format", "library");
    json_object_set_array_member(json, "spectra", spectra);
    return json;
}

static void print_library(const NadirLibrary *library)
{
    printf("%s\n", _("Spectra"));
    for (int i = 0; i < library->count; i++) {
        const NadirSpectrum *spectrum = &library->spectra[i];
        const double *wavelengths = spectrum->wavelengths_nm;
        printf("%4d  %-40s %5d", i + 1, spectrum->name, spectrum->count);
        if (wavelengths != NULL)
            printf("  %.0f–%.0f nm", wavelengths[0], wavelengths[spectrum->count - 1]);
        putchar('\n');
    }
}

static gboolean describe_library(const char *path, gboolean as_json, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLibrary *library = nadir_library_load(arena, path, error);
    if (library == NULL)
        return FALSE;
    nadir_console_warn_all(library->notes);
    if (as_json)
        nadir_console_print_json(nadir_json_wrap(library_to_json(library)));
    else
        print_library(library);
    return TRUE;
}

static void describe_variables(const char *path, gboolean as_json)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(JsonObject) json = json_object_new();
    json_object_set_string_member(json, "format", "variables");
    JsonArray *list = nadir_json_add_list(json, "variables");
    if (!as_json)
        printf("%s\n", _("Variables, for FILE:NAME or FILE:NAME,NAME"));
    for (const NadirVariable *variable = nadir_variables_list(arena, path); variable->name != NULL;
         variable++) {
        JsonObject *row = nadir_rows_add(list);
        json_object_set_string_member(row, "name", variable->name);
        json_object_set_string_member(row, "description", variable->description);
        if (!as_json)
            printf("  %-24s %s\n", variable->name, variable->description);
    }
    if (as_json)
        nadir_console_print_json(nadir_json_wrap(g_steal_pointer(&json)));
}

/* It makes no request for their rasters. */
static void describe_items(const NadirItemList *list, gboolean as_json)
{
    if (as_json)
        nadir_console_print_json(nadir_json_wrap(nadir_items_to_json(list)));
    else
        nadir_print_items(list);
}

gboolean nadir_command_info(char **arguments, GError **error)
{
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL}, {0}};
    NadirUsage usage = {
        .operands = "SCENE",
        .summary =
            _("Describes a scene: a folder, a bundle, a product's metadata or any "
              "raster. It also lists a spectral library, a file's variables, or STAC items."),
        .entries = entries,
        .reads_scenes = TRUE};
    g_auto(GStrv) paths = nadir_parse_arguments(arguments, &usage, error);
    if (paths == NULL)
        return FALSE;
    if (paths[0] == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name a scene."));

    if (paths[1] == NULL && nadir_is_item_path(paths[0]) && nadir_item_path_id(paths[0]) == NULL) {
        g_autoptr(NadirItemList) list = nadir_item_path_load(paths[0], error);
        if (list == NULL)
            return FALSE;
        if (list->items->len != 1) {
            describe_items(list, as_json);
            return TRUE;
        }
    }
    if (paths[1] == NULL && nadir_library_is_at(paths[0]))
        return describe_library(paths[0], as_json, error);

    g_autoptr(NadirScene) scene = nadir_scene_describe((const char *const *)paths, error);
    if (paths[1] == NULL && g_error_matches(*error, NADIR_ERROR, NADIR_ERROR_CHOICE) &&
        g_file_test(paths[0], G_FILE_TEST_IS_REGULAR) && !nadir_is_archive(paths[0])) {
        g_clear_error(error);
        describe_variables(paths[0], as_json);
        return TRUE;
    }
    if (scene == NULL)
        return FALSE;
    nadir_console_warn_all(scene->notes);
    if (as_json)
        nadir_console_print_json(nadir_json_wrap(scene_to_json(scene)));
    else
        print_scene(scene);
    return TRUE;
}
