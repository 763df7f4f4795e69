/* The library's error domain. Messages are whole sentences that a user can act on. */
#pragma once

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#define NADIR_ERROR (nadir_error_quark())

typedef enum {
    NADIR_ERROR_USAGE,  /* a wrong name or value, whatever the scene */
    NADIR_ERROR_FILE,   /* a file cannot be read or written */
    NADIR_ERROR_SCENE,  /* the scene cannot give what was asked */
    NADIR_ERROR_MEMORY, /* the host is out of memory */
    NADIR_ERROR_DEVICE, /* the GPU failed */
    NADIR_ERROR_DEVICE_MEMORY,
    NADIR_ERROR_CHOICE, /* a file has several variables, and none was named */
    NADIR_ERROR_EXISTS, /* an output exists, and may not be replaced */
} NadirError;

GQuark nadir_error_quark(void);

/* Sets the error and gives FALSE, for `return nadir_fail(...)`. */
#define nadir_fail(error, code, ...) (g_set_error(error, NADIR_ERROR, code, __VA_ARGS__), FALSE)

/* As nadir_fail, with the name of the file before the message. */
#define nadir_fail_file(error, path, ...) (nadir_set_file_error(error, path, __VA_ARGS__), FALSE)

void nadir_set_file_error(GError **error, const char *path, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
