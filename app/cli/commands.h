/* The commands of nadir-cli. Each gets the program's arguments from its own name on. */
#pragma once

#include "core/error.h"
#include "pipeline/module.h"

gboolean nadir_command_info(char **arguments, GError **error);
gboolean nadir_command_modules(char **arguments, GError **error);
gboolean nadir_command_run(char **arguments, GError **error);
gboolean nadir_command_batch(char **arguments, GError **error);
gboolean nadir_command_simulate(char **arguments, GError **error);
gboolean nadir_command_bench(char **arguments, GError **error);

typedef struct {
    const char *operands, *summary, *details; /* for --help; `details` may be NULL */
    const GOptionEntry *entries, *more_entries, *job_entries; /* the last two may be NULL */
} NadirUsage;

/* Parses the options, and gives the operands. On --help it prints the help and exits. */
char **nadir_parse_arguments(char **arguments, const NadirUsage *usage, GError **error);

/* Reads the value of an option that is a whole number. A NULL `text` leaves `number` alone. */
gboolean nadir_parse_integer(const char *option, const char *text, int minimum, int maximum,
                             int *number, GError **error);
/* The same for one of the words in "a|b|c". */
gboolean nadir_parse_word(const char *option, const char *text, const char *words, int *index,
                          GError **error);

/* The modules with a line of help each. */
char *nadir_describe_modules(void);
void nadir_print_module_help(const NadirModule *module);
