/* The commands of nadir-cli. Each gets the program's arguments from its own name on. */
#pragma once

#include "base/error.h"
#include "pipeline/module.h"

gboolean nadir_command_info(char **arguments, GError **error);
gboolean nadir_command_modules(char **arguments, GError **error);
gboolean nadir_command_search(char **arguments, GError **error);
gboolean nadir_command_run(char **arguments, GError **error);
gboolean nadir_command_batch(char **arguments, GError **error);
gboolean nadir_command_figure(char **arguments, GError **error);
gboolean nadir_command_simulate(char **arguments, GError **error);
gboolean nadir_command_bench(char **arguments, GError **error);
gboolean nadir_command_check_gpu(char **arguments, GError **error);

/* The modules with a line of help each. */
char *nadir_describe_modules(void);
void nadir_print_module_help(const NadirModule *module);
