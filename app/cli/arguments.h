/* A command's options and operands. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *operands, *summary, *details; /* for --help; `details` may be NULL */
    const GOptionEntry *entries, *more_entries, *job_entries; /* the last two may be NULL */
    gboolean reads_scenes; /* so it has the options of the network too */
} NadirUsage;

/* Parses the options, and gives the operands. On --help it prints the help and exits. */
char **nadir_parse_arguments(char **arguments, const NadirUsage *usage, GError **error);

/* Reads the value of an option that is a whole number. A NULL `text` leaves `number` alone. */
gboolean nadir_parse_integer(const char *option, const char *text, int minimum, int maximum,
                             int *number, GError **error);
/* The same for one of the words in "a|b|c". */
gboolean nadir_parse_word(const char *option, const char *text, const char *words, int *index,
                          GError **error);
