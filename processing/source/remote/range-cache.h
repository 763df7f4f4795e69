/* The ranges of one version of a remote file that the disk cache holds. They are kept as they were
 * fetched, and a read takes its bytes from whichever of them have those. */
#pragma once

#include "engine/io-pool.h"

gboolean nadir_range_cache_put(const char *version, NadirByteRange range, const void *bytes);

/* Copies as much of the beginning of a range as the cache holds. Gives the first part that it
 * lacks, which is empty if the range is complete. */
NadirByteRange nadir_range_cache_read(const char *version, NadirByteRange range, void *bytes);

gboolean nadir_range_cache_holds(const char *version, NadirByteRange range);
