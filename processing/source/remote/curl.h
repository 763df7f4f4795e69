/* libcurl's functions, looked up in the library on first use. Linking would bind one of them to a
 * stub with which formats/gdal.c keeps netCDF off the network. */
#pragma once

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <glib.h>

#define NADIR_CURL_FUNCTIONS(X)                                                                    \
    X(global_init)                                                                                 \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)                                                                                \
    X(slist_append)                                                                                \
    X(slist_free_all)                                                                              \
    X(multi_init)                                                                                  \
    X(multi_setopt)                                                                                \
    X(multi_add_handle)                                                                            \
    X(multi_remove_handle)                                                                         \
    X(multi_perform)                                                                               \
    X(multi_poll)                                                                                  \
    X(multi_wakeup)                                                                                \
    X(multi_info_read)

typedef struct {
#define NADIR_CURL_POINTER(name) __typeof__(curl_##name) *(name);
    NADIR_CURL_FUNCTIONS(NADIR_CURL_POINTER)
} NadirCurl;

/* Valid once nadir_curl_load has succeeded. */
extern NadirCurl libcurl;

gboolean nadir_curl_load(GError **error);
