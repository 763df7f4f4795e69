/* The desktop program: its options, its engine and its one window. */
#pragma once

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(NadirApplication, nadir_application, NADIR, APPLICATION, AdwApplication)

/* Runs the program to its end, and gives the exit status. */
int nadir_application_run(int argc, char **argv);
