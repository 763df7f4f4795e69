/* Hands out parts of a few large slabs. Fresh pages and device allocations cost more than most
 * kernels, so what is given back stays here. It is thread-safe. */
#pragma once

#include <glib.h>

typedef struct NadirHeap NadirHeap;

typedef struct {
    void *(*allocate)(size_t size); /* NULL when memory is short */
    void (*release)(void *memory);
} NadirAllocator;

/* Each slab is as large as all before it, and at least `min_slab`. Together they stay within
 * `limit`. */
NadirHeap *nadir_heap_new(NadirAllocator allocator, size_t min_slab, size_t limit);
void nadir_heap_free(NadirHeap *heap);

/* Parts are aligned as the greatest common divisor of all sizes is. NULL when memory is short. */
void *nadir_heap_take(NadirHeap *heap, size_t size);
/* Never calls the allocator. */
void nadir_heap_give_back(NadirHeap *heap, void *part, size_t size);

/* Grows to hold `size` bytes in all, as far as it can. */
void nadir_heap_reserve(NadirHeap *heap, size_t size);
