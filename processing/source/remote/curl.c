#include "source/remote/curl.h"

#include "base/error.h"

#include <dlfcn.h>

NadirCurl libcurl;

/* Gives NULL, or why it failed. */
static gpointer load(gpointer unused)
{
    void *library = dlopen(NADIR_CURL_LIBRARY, RTLD_LAZY);
    if (library == NULL)
        return g_strdup(dlerror());
#define FIND(name)                                                                                 \
    libcurl.name = dlsym(library, "curl_" #name);                                                  \
    if (libcurl.name == NULL)                                                                      \
        return g_strdup(dlerror());
    NADIR_CURL_FUNCTIONS(FIND)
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
