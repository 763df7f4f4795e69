/* A Deflate encoder (RFC 1950 and 1951) for imagery after a predictor. Such residuals are noisy, so
 * a search for matches takes most of libdeflate's time and finds little. This one gives a tile one
 * Huffman code, and looks only for runs and for repeats of the row above. */
#pragma once

#include <glib.h>

/* Gives a zlib stream, or NULL if the bytes are so regular that a full search will pay.
 * `row_bytes` is from 5 to 32768. Any thread may call it. */
GBytes *nadir_quick_deflate(const guint8 *bytes, size_t size, size_t row_bytes);
