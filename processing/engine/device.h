/* What the engine needs from a GPU. Calls from all threads join one ordered queue. A call that
 * fails makes later ones do nothing until `finish` has reported it. */
#pragma once

#include "engine/task.h"

typedef struct NadirSharedBuffer NadirSharedBuffer;

typedef struct {
    const char *name;

    /* What a check of its kernels holds for. */
    const char *uuid;   /* of the card */
    const char *driver; /* its version */
    const char *build;  /* of Nadir */

    int compute_capability; /* 75 for 7.5 */
    size_t total_memory;
    size_t free_memory;                /* when it was opened */
    const NadirKernel *const *kernels; /* tables, up to a NULL */

    /* These give NULL when memory is short, which is no failure of the device. */
    void *(*allocate)(size_t size);
    void (*release)(void *memory);
    void *(*allocate_pinned)(size_t size);
    void (*release_pinned)(void *memory);

    /* Queues a copy between any two memories. */
    void (*copy)(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                 size_t rows);
    void (*clear)(void *memory, size_t size);

    /* Waits for the queue. Returns NULL, or why the calling thread's work failed. */
    const char *(*finish)(void);

    /* OpenGL interop, on the thread that holds the context. `share` gives NULL unless the context
     * is on this device, and `map` gives NULL on failure. */
    NadirSharedBuffer *(*share)(unsigned gl_buffer);
    void *(*map)(NadirSharedBuffer *buffer);
    void (*unmap)(NadirSharedBuffer *buffer);
    void (*unshare)(NadirSharedBuffer *buffer);
} NadirDevice;

/* Is told the name of each kernel before it runs, on the thread that runs it. */
typedef struct {
    void (*notify)(const char *kernel, void *data);
    void *data;
} NadirKernelObserver;
