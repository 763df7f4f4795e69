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

/* With --backend auto, CUDA is started only if the work is worth its start-up time. */
NadirEngine *nadir_engine_flags_start(const NadirEngineFlags *flags, gboolean worth_a_gpu,
                                      GError **error);
