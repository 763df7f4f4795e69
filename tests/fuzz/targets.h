/* The parsers as fuzz targets. Each takes any bytes, and aborts if it breaks a promise. */
#pragma once

#include <glib.h>

/* Up to a NULL. Each has a folder of its name in samples/. */
extern const char *const nadir_fuzz_targets[];

/* Gives whether the parser accepted the bytes. They go into a file in `folder`. */
gboolean nadir_fuzz(const char *target, const char *folder, const guint8 *bytes, size_t size);
