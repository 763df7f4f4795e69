#include "engine/heap.h"

typedef struct {
    char *start;
    size_t size;
} Span;

typedef struct {
    Span span;
    GArray *free_spans; /* of Span, by address */
} Slab;

struct NadirHeap {
    NadirAllocator allocator;
    size_t min_slab, limit;

    GMutex growth; /* held while the allocator works, which can take long */
    GMutex lock;   /* of the slabs */
    GArray *slabs;
    size_t size; /* under `growth` */
};

NadirHeap *nadir_heap_new(NadirAllocator allocator, size_t min_slab, size_t limit)
{
    NadirHeap *heap = g_new(NadirHeap, 1);
    *heap = (NadirHeap){.allocator = allocator,
                        .min_slab = min_slab,
                        .limit = limit,
                        .slabs = g_array_new(FALSE, FALSE, sizeof(Slab))};
    g_mutex_init(&heap->growth);
    g_mutex_init(&heap->lock);
    return heap;
}

/* Takes a slab out that nothing uses. Its size is 0 if there is none. */
static Span take_unused_slab(NadirHeap *heap)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->lock);
    for (guint i = 0; i < heap->slabs->len; i++) {
        Slab slab = g_array_index(heap->slabs, Slab, i);
        if (slab.free_spans->len == 1 &&
            g_array_index(slab.free_spans, Span, 0).size == slab.span.size) {
            g_array_unref(slab.free_spans);
            g_array_remove_index(heap->slabs, i);
            return slab.span;
        }
    }
    return (Span){0};
}

static void release_unused_slabs(NadirHeap *heap)
{
    for (Span span = take_unused_slab(heap); span.size > 0; span = take_unused_slab(heap)) {
        heap->allocator.release(span.start);
        heap->size -= span.size;
    }
}

void nadir_heap_free(NadirHeap *heap)
{
    release_unused_slabs(heap);
    g_array_unref(heap->slabs);
    g_mutex_clear(&heap->lock);
    g_mutex_clear(&heap->growth);
    g_free(heap);
}

static gboolean add_slab(NadirHeap *heap, size_t size)
{
    if (size > heap->limit - heap->size)
        return FALSE;
    Slab slab = {.span = {.start = heap->allocator.allocate(size), .size = size}};
    if (slab.span.start == NULL)
        return FALSE;
    heap->size += size;
    slab.free_spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_array_append_val(slab.free_spans, slab.span);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->lock);
    g_array_append_val(heap->slabs, slab);
    return TRUE;
}

static gboolean grow(NadirHeap *heap, size_t needed)
{
    size_t ample = MIN(MAX(heap->size, heap->min_slab), heap->limit - heap->size);
    if (ample > needed && add_slab(heap, ample))
        return TRUE;
    release_unused_slabs(heap);
    return add_slab(heap, needed);
}

/* The first that fits, so that the ends of slabs stay untouched for as long as they can. */
static void *take_first_fit(NadirHeap *heap, size_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->lock);
    for (guint i = 0; i < heap->slabs->len; i++) {
        GArray *free_spans = g_array_index(heap->slabs, Slab, i).free_spans;
        for (guint j = 0; j < free_spans->len; j++) {
            Span *span = &g_array_index(free_spans, Span, j);
            if (span->size < size)
                continue;
            char *part = span->start;
            *span = (Span){.start = part + size, .size = span->size - size};
            if (span->size == 0)
                g_array_remove_index(free_spans, j);
            return part;
        }
    }
    return NULL;
}

void *nadir_heap_take(NadirHeap *heap, size_t size)
{
    void *part = take_first_fit(heap, size);
    if (part != NULL)
        return part;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->growth);
    part = take_first_fit(heap, size); /* another thread may have grown the heap meanwhile */
    while (part == NULL && grow(heap, size))
        part = take_first_fit(heap, size);
    return part;
}

static void join_with_next(GArray *free_spans, guint index)
{
    Span *span = &g_array_index(free_spans, Span, index);
    if (index + 1 < free_spans->len && span->start + span->size == span[1].start) {
        span->size += span[1].size;
        g_array_remove_index(free_spans, index + 1);
    }
}

void nadir_heap_give_back(NadirHeap *heap, void *part, size_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->lock);
    const Slab *slab = &g_array_index(heap->slabs, Slab, 0);
    while ((guintptr)part - (guintptr)slab->span.start >= slab->span.size)
        slab++;

    Span span = {.start = part, .size = size};
    guint index = 0;
    while (index < slab->free_spans->len &&
           g_array_index(slab->free_spans, Span, index).start < span.start)
        index++;
    g_array_insert_val(slab->free_spans, index, span);
    join_with_next(slab->free_spans, index);
    if (index > 0)
        join_with_next(slab->free_spans, index - 1);
}

void nadir_heap_reserve(NadirHeap *heap, size_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->growth);
    size = MIN(size, heap->limit);
    if (size > heap->size)
        add_slab(heap, MIN(MAX(size - heap->size, heap->size), heap->limit - heap->size));
}
