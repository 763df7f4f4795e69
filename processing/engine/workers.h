/* Parallel loops. The calling thread takes part, so a loop makes progress even while another one
 * occupies every helper. Any number of threads may run loops at once. */
#pragma once

#include <glib.h>

typedef struct NadirWorkers NadirWorkers;
typedef gboolean (*NadirJobFunc)(int index, gpointer data, GError **error);

/* With `favours_main_thread`, every other thread that takes a job gets a lower priority for good.
 */
NadirWorkers *nadir_workers_new(int thread_count, gboolean favours_main_thread);
void nadir_workers_free(NadirWorkers *workers);

/* Hands out jobs 0..count-1 in that order, in short runs, and starts no more after the first that
 * fails. */
gboolean nadir_workers_run(NadirWorkers *workers, int count, NadirJobFunc job, gpointer data,
                           GError **error);

/* The same, and the threads of other loops join in between their own jobs. So these jobs must not
 * wait for anything that another loop's caller may hold. */
gboolean nadir_workers_run_first(NadirWorkers *workers, int count, NadirJobFunc job, gpointer data,
                                 GError **error);
