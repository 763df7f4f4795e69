/* The options that choose where and with how much memory a command computes. */
#pragma once

#include "engine/engine.h"
#include "startup.h"

typedef struct {
    char *backend, *threads, *memory; /* as typed */
    GOptionEntry entries[4];

    NadirBackendChoice choice;
    NadirEngineOptions parsed;
} NadirEngineFlags;

/* `memory` is the budget if --memory is not given. */
void nadir_engine_flags_init(NadirEngineFlags *flags, size_t memory);
void nadir_engine_flags_clear(NadirEngineFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirEngineFlags, nadir_engine_flags_clear)

gboolean nadir_engine_flags_parse(NadirEngineFlags *flags, GError **error);

/* With --backend cuda, CUDA starts beside whatever the caller does next. */
NadirEngine *nadir_engine_flags_begin(const NadirEngineFlags *flags);
/* Starts it in the same way for --backend auto, once the work is known to be worth that time. A GPU
 * that does not pass its check shows in nadir_engine_device_failure. */
void nadir_engine_flags_offer_gpu(const NadirEngineFlags *flags, NadirEngine *engine);

/* Both, and then waits for the GPU. */
NadirEngine *nadir_engine_flags_start(const NadirEngineFlags *flags, gboolean worth_a_gpu,
                                      GError **error);
