/* Numbers as text in files and flags: with a decimal point, whatever the locale. */
#pragma once

#include <glib.h>

typedef struct {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} NadirNumberText;

/* The shortest text that reads back as `value`. Use it in place: nadir_number_text(x).text */
NadirNumberText nadir_number_text(double value);

/* The number that fills `text`, spaces aside, or NaN. `text` may be NULL. */
double nadir_number_parse(const char *text);
