#include "source/formats/gdal.h"

#include "base/lapack.h"
#include "base/shared-library.h"
#include "source/formats/gdal-files.h"

#include <dlfcn.h>

NadirGdal gdal;

static _Thread_local struct {
    CPLErr severity;
    char text[400];
} complaint;

static void keep_complaint(CPLErr severity, CPLErrorNum number, const char *text)
{
    if (severity <= MAX(complaint.severity, CE_Debug))
        return;
    complaint.severity = severity;
    g_strlcpy(complaint.text, text, sizeof complaint.text);
}

static CPLHTTPResult *refuse_to_fetch(const char *url, CSLConstList options,
                                      GDALProgressFunc progress, void *progress_data,
                                      CPLHTTPFetchWriteFunc write, void *write_data, void *data)
{
    CPLHTTPResult *result = gdal.VSICalloc(1, sizeof *result);
    result->nStatus = 1;
    result->pszErrBuf = gdal.VSIStrdup("Nadir reads local files only");
    return result;
}

/* The netCDF library has an HTTP client of its own, to which GDAL passes a URL that a VRT names
 * without asking any file system. So the programs export these in place of libcurl's. Code that
 * does want libcurl must look its functions up in that library, as `load` does with GDAL's. */
int curl_easy_perform(void *transfer);
int curl_multi_perform(void *transfers, int *running);

int curl_easy_perform(void *transfer)
{
    return 1; /* "unsupported protocol" */
}

int curl_multi_perform(void *transfers, int *running)
{
    *running = 0;
    return 1;
}

/* Those that talk to servers, or start programs. FITS's library opens sockets for a URL. */
static void remove_remote_drivers(void)
{
    static const char *const remote[] = {"WMS",       "WMTS",    "WCS",      "HTTP",
                                         "PLMOSAIC",  "DAAS",    "OGCAPI",   "STACIT",
                                         "STACTA",    "NGW",     "DODS",     "PostGISRaster",
                                         "GeoRaster", "JPIPKAK", "TileDB",   "KMLSUPEROVERLAY",
                                         "GPSBabel",  "OGR_VRT", "OGR_OGDI", "PGeo",
                                         "GTI",       "GDALG",   "FITS",     NULL};
    for (int i = gdal.GDALGetDriverCount(); i-- > 0;) {
        GDALDriverH driver = gdal.GDALGetDriver(i);
        if (!g_strv_contains(remote, gdal.GDALGetDescription(driver)) &&
            gdal.GDALGetMetadataItem(driver, GDAL_DMD_CONNECTION_PREFIX, NULL) == NULL)
            continue;
        gdal.GDALDeregisterDriver(driver);
        gdal.GDALDestroyDriver(driver);
    }
}

static void set_up(void)
{
    /* No folder can lie under /dev/null. A view in a database could fetch through SpatiaLite. */
    static const char *const options[][2] = {{"GDAL_VRT_ENABLE_PYTHON", "NO"},
                                             {"GDAL_PYTHON_DRIVER_PATH", "/dev/null"},
                                             {"SPATIALITE_LOAD", "NO"},
                                             {"OGR_SQLITE_JOURNAL", "MEMORY"},
                                             {"OGR_GPKG_ALLOW_THREADED_RTREE", "NO"},
                                             {"GDAL_NUM_THREADS", "1"},
                                             {"GDAL_ERROR_ON_LIBJPEG_WARNING", "YES"},
                                             {"CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"},
                                             {"OGR_GEOJSON_MAX_OBJ_SIZE", "1024"}};
    gdal.CPLSetErrorHandler(keep_complaint);
    for (guint i = 0; i < G_N_ELEMENTS(options); i++)
        gdal.CPLSetConfigOption(options[i][0], options[i][1]);
    gdal.CPLHTTPSetFetchCallback(refuse_to_fetch, NULL);
    gdal.OSRSetPROJEnableNetwork(FALSE);
    gdal.GDALSetCacheMax64(32 << 20);
    nadir_gdal_install_file_systems();
    gdal.GDALAllRegister();
    remove_remote_drivers();
}

/* HDF5's H5Eset_auto2, if GDAL uses that library and it keeps its settings for each thread. */
static int (*set_hdf5_printer)(gint64 stack, void *printer, void *data);

static void find_hdf5(void *library)
{
    int (*is_thread_safe)(unsigned *answer) = dlsym(library, "H5is_library_threadsafe");
    unsigned answer = 0;
    if (is_thread_safe != NULL && is_thread_safe(&answer) >= 0 && answer != 0)
        set_hdf5_printer = dlsym(library, "H5Eset_auto2");
}

/* HDF5 prints even the errors that netCDF expects, which silences it only in one thread. */
static void silence_hdf5(void)
{
    static _Thread_local gboolean is_silent;
    const gint64 default_stack = 0;
    if (!is_silent && set_hdf5_printer != NULL)
        set_hdf5_printer(default_stack, NULL, NULL);
    is_silent = TRUE;
}

/* Gives NULL, or why it failed. */
static gpointer load(gpointer unused)
{
    nadir_lapack(); /* GDAL may link OpenBLAS too, whose threads this stops */
#define FUNCTION(name) {#name, &gdal.name},
    static const NadirSharedFunction functions[] = {NADIR_GDAL_FUNCTIONS(FUNCTION){0}};
    void *library = nadir_shared_library_load(NADIR_GDAL_LIBRARY, functions);
    if (library == NULL)
        return g_strdup(dlerror());
    set_up();
    find_hdf5(library);
    return NULL;
}

gboolean nadir_gdal_load(GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const char *failure = g_once(&once, load, NULL);
    silence_hdf5();
    complaint.severity = CE_None;
    return failure == NULL ||
           nadir_fail(error, NADIR_ERROR_FILE, _("This needs GDAL, which could not be loaded: %s"),
                      failure);
}

void nadir_gdal_record_failure(const char *message)
{
    keep_complaint(CE_Failure, CPLE_FileIO, message);
}

gboolean nadir_gdal_has_failed(void)
{
    return complaint.severity >= CE_Failure;
}

const char *nadir_gdal_take_complaint(void)
{
    gboolean has_one = complaint.severity != CE_None;
    complaint.severity = CE_None;
    return has_one ? complaint.text : "";
}

gboolean nadir_gdal_fail(const char *path, const char *what, GError **error)
{
    g_autofree char *cause = g_utf8_make_valid(nadir_gdal_take_complaint(), -1);
    if (!nadir_check_not_cancelled(error))
        return FALSE;
    if (*g_strstrip(cause) == '\0')
        return nadir_fail_file(error, path, "%s.", what);
    return nadir_fail_file(error, path, "%s (%s).", what, cause);
}

void nadir_dataset_close(NadirDataset *dataset)
{
    gdal.GDALClose(dataset);
}

void nadir_system_free(NadirSystem *system)
{
    gdal.OSRDestroySpatialReference(system);
}

NadirSystem *nadir_system_new(const char *text)
{
    /* GDAL would take any other text for a file, or for a name to guess at. */
    if (!g_regex_match_simple("^(\\w+:\\w+(\\+\\d+)?$|\\+\\w+=|\\w+\\s*\\[)", text, G_REGEX_RAW,
                              0) ||
        !nadir_gdal_load(NULL))
        return NULL;
    g_autoptr(NadirSystem) system = gdal.OSRNewSpatialReference(NULL);
    gdal.OSRSetAxisMappingStrategy(system, OAMS_TRADITIONAL_GIS_ORDER);
    return gdal.OSRSetFromUserInput(system, text) == OGRERR_NONE ? g_steal_pointer(&system) : NULL;
}

static char *write_wkt(NadirSystem *system)
{
    char *wkt = NULL;
    gdal.OSRExportToWktEx(system, &wkt, (const char *[]){"FORMAT=WKT2_2018", "MULTILINE=NO", NULL});
    char *copy = g_utf8_make_valid(wkt != NULL ? wkt : "", -1);
    gdal.VSIFree(wkt);
    return copy;
}

char *nadir_system_define(NadirSystem *system)
{
    g_autoptr(NadirSystem) flat = gdal.OSRClone(system);
    gdal.OSRStripVertical(flat);
    g_autofree char *wkt = write_wkt(flat);
    const char *code = gdal.OSRGetAuthorityCode(flat, NULL);
    /* A code alone would lose the file's own shift to WGS 84. */
    if (code == NULL || g_strcmp0(gdal.OSRGetAuthorityName(flat, NULL), "EPSG") != 0 ||
        g_str_has_prefix(wkt, "BOUNDCRS"))
        return g_steal_pointer(&wkt);
    return g_strconcat("EPSG:", code, NULL);
}

char *nadir_gdal_memory_name(const char *ending)
{
    static int count;
    return g_strdup_printf("/vsimem/nadir-%d%s", g_atomic_int_add(&count, 1), ending);
}
