#include "source/products/earth-search.h"

#include "base/json.h"
#include "base/number.h"
#include "source/location.h"
#include "source/products/makers.h"

#include <math.h>

static JsonNode *load_item(const char *path)
{
    g_autofree char *text = nadir_location_load_text(path, NULL);
    return text != NULL ? nadir_json_parse(text, path, NULL) : NULL;
}

void nadir_earth_search_read_item(NadirProduct *product, const char *raster_path)
{
    if (product == NULL || product->offset != NADIR_OFFSET_REMOVED)
        return;
    /* The JPEG 2000 assets are ESA's own files. */
    gboolean is_original = nadir_path_has_extension(raster_path, "jp2");
    if (is_original)
        nadir_sentinel_set_offset(product, NADIR_OFFSET_OPEN);

    g_autofree char *folder = g_path_get_dirname(raster_path);
    g_autofree char *path = g_strdup_printf("%s/%s.json", folder, product->name);
    g_autoptr(JsonNode) item = load_item(path);
    JsonNode *properties =
        item != NULL ? nadir_json_member(item, "properties", JSON_TYPE_OBJECT) : NULL;
    if (properties == NULL)
        return;
    double baseline = nadir_number_parse(nadir_json_text(properties, "s2:processing_baseline"));
    gboolean is_subtracted =
        !is_original && nadir_json_flag(properties, "earthsearch:boa_offset_applied", FALSE);
    if (isnan(baseline) && !is_subtracted)
        return;

    gboolean has_offset = baseline >= NADIR_FIRST_BASELINE_WITH_OFFSET && !is_subtracted;
    nadir_sentinel_set_offset(product, has_offset ? NADIR_OFFSET_STATED : NADIR_OFFSET_FIXED);
    product->evidence = NADIR_EVIDENCE_PRODUCT;
    product->acquisition.sun_elevation =
        nadir_json_number_in(properties, "view:sun_elevation", NAN);
    product->acquisition.sun_azimuth = nadir_json_number_in(properties, "view:sun_azimuth", NAN);
    g_ptr_array_add(product->files, g_steal_pointer(&path));
}
