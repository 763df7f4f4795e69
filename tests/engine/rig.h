/* Small nodes whose answers are known, and a device in host memory, for testing the engine without
 * any module. */
#pragma once

#include "engine/engine.h"
#include "raster/image.h"

typedef struct {
    NadirArena *arena;
    NadirEngine *engine;
    NadirRun run;
} Rig;

/* What happened since rig_start, and faults to inject. */
typedef struct {
    atomic_int reads, splits, sums, device_kernels, device_allocations;
    atomic_long crossed_pixels;
    atomic_int kernels_until_failure;   /* of the device; 0 means never */
    atomic_size_t largest_allocation;   /* that the device grants; 0 means any */
    void (*on_read)(const NadirNode *); /* set it while no work runs */
    gboolean (*is_unreadable)(NadirRect block);
} RigState;

extern RigState rig_state;

/* `device_memory` is 0 for the CPU alone. */
Rig rig_start(int thread_count, size_t memory, size_t device_memory);
void rig_clear(Rig *rig);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

/* Of a source's pixel. Whole numbers, so that sums of a few are exact. */
float rig_value(int seed, int x, int y);
NadirSignal rig_source(Rig *rig, int seed, int width, int height);

/* The sum of the four pixels at `radius` left, right, above and below. Cached in live runs. */
NadirSignal rig_cross(Rig *rig, NadirSignal input, int radius);
/* Two outputs: the input plus one, and its negative. */
const NadirNode *rig_split(Rig *rig, NadirSignal input);
/* The input plus the sum of its pixels' square roots, which an analysis finds. */
NadirSignal rig_add_total(Rig *rig, NadirSignal input);
/* The same, from an analysis with a setting that makes no difference. */
NadirSignal rig_add_total_as(Rig *rig, NadirSignal input, int setting);

/* The whole signal. The computation must succeed. */
float *rig_read(Rig *rig, NadirSignal signal);
/* Checks a cross of a source against its definition. */
void rig_check_cross(Rig *rig, NadirSignal cross, int seed, int radius);
