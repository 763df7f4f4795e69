#include "source/remote/curl.h"

#include "base/error.h"
#include "base/shared-library.h"

#include <dlfcn.h>

NadirCurl libcurl;

/* Gives NULL, or why it failed. */
static gpointer load(gpointer unused)
{
#define FUNCTION(name) {"curl_" #name, &libcurl.name},
    static const NadirSharedFunction functions[] = {NADIR_CURL_FUNCTIONS(FUNCTION){0}};
    if (nadir_shared_library_load(NADIR_CURL_LIBRARY, functions) == NULL)
        return g_strdup(dlerror());
    CURLcode code = libcurl.global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK ? NULL : g_strdup(libcurl.easy_strerror(code));
}

gboolean nadir_curl_load(GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const char *failure = g_once(&once, load, NULL);
    return failure == NULL ||
           nadir_fail(error, NADIR_ERROR_FILE,
                      _("This needs libcurl, which could not be loaded: %s"), failure);
}
