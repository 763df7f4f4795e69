/* Text from older Windows programs, which do not say what its encoding is. */
#pragma once

#include <glib.h>

/* Counts what tells the code pages apart. Begin with {0}. */
typedef struct {
    gint64 lone_bytes;    /* beyond ASCII, as the accented letters of Western words are */
    gint64 bytes_in_runs; /* next to others beyond ASCII, as the letters of Cyrillic words are */
} NadirCodePageCounts;

void nadir_code_page_count(NadirCodePageCounts *counts, const char *bytes);

/* Windows-1251 or Windows-1252, by the name that iconv and GDAL know. NULL if all was UTF-8. */
const char *nadir_code_page_guess(const NadirCodePageCounts *counts);

/* Returns valid UTF-8. Texts that differ stay different even if the code page is the wrong one. */
char *nadir_code_page_decode(const char *bytes, const char *code_page);
