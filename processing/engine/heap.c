#include "engine/heap.h"

typedef struct {
    char *start;
    size_t size;
} Span;

typedef struct {
    Span span;
    GArray *holes; /* of Span, by address */
} Slab;

struct NadirHeap {
    NadirAllocator allocator;
    size_t least_slab, limit;

    GMutex growth; /* held while the allocator works, which can take long */
    GMutex lock;   /* of the slabs */
    GArray *slabs;
    size_t size; /* under `growth` */
};

NadirHeap *nadir_heap_new(NadirAllocator allocator, size_t least_slab, size_t limit)
{
    NadirHeap *heap = g_new(NadirHeap, 1);
    *heap =
        (NadirHeap){allocator, least_slab, limit, .slabs = g_array_new(FALSE, FALSE, sizeof(Slab))};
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
        if (slab.holes->len == 1 && g_array_index(slab.holes, Span, 0).size == slab.span.size) {
            g_array_unref(slab.holes);
            g_array_remove_index(heap->slabs, i);
            return slab.span;
        }
    }
    return (Span){0};
}

static void release_unused_slabs(NadirHeap *heap)
{
    for (Span span; (span = take_unused_slab(heap)).size > 0; heap->size -= span.size)
        heap->allocator.release(span.start);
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
    Slab slab = {{size <= heap->limit - heap->size ? heap->allocator.allocate(size) : NULL, size}};
    if (slab.span.start == NULL)
        return FALSE;
    heap->size += size;
    slab.holes = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(Span)), slab.span);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->lock);
    g_array_append_val(heap->slabs, slab);
    return TRUE;
}

static gboolean grow(NadirHeap *heap, size_t needed)
{
    size_t ample = MIN(MAX(heap->size, heap->least_slab), heap->limit - heap->size);
    if (ample > needed && add_slab(heap, ample))
        return TRUE;
    release_unused_slabs(heap);
    return add_slab(heap, needed);
}

/* The first that fits, so that the ends of slabs stay untouched for as long as they can. */
static void *take_from_hole(NadirHeap *heap, size_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->lock);
    for (guint i = 0; i < heap->slabs->len; i++) {
        GArray *holes = g_array_index(heap->slabs, Slab, i).holes;
        for (guint j = 0; j < holes->len; j++) {
            Span *hole = &g_array_index(holes, Span, j);
            if (hole->size < size)
                continue;
            char *part = hole->start;
            *hole = (Span){part + size, hole->size - size};
            if (hole->size == 0)
                g_array_remove_index(holes, j);
            return part;
        }
    }
    return NULL;
}

void *nadir_heap_take(NadirHeap *heap, size_t size)
{
    void *part = take_from_hole(heap, size);
    if (part != NULL)
        return part;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->growth);
    while ((part = take_from_hole(heap, size)) == NULL && grow(heap, size))
        continue;
    return part;
}

static void join_with_next(GArray *holes, guint index)
{
    Span *hole = &g_array_index(holes, Span, index);
    if (index + 1 < holes->len && hole->start + hole->size == hole[1].start) {
        hole->size += hole[1].size;
        g_array_remove_index(holes, index + 1);
    }
}

void nadir_heap_give_back(NadirHeap *heap, void *part, size_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->lock);
    const Slab *slab = &g_array_index(heap->slabs, Slab, 0);
    while ((guintptr)part - (guintptr)slab->span.start >= slab->span.size)
        slab++;

    Span hole = {part, size};
    guint index = 0;
    while (index < slab->holes->len && g_array_index(slab->holes, Span, index).start < hole.start)
        index++;
    g_array_insert_val(slab->holes, index, hole);
    join_with_next(slab->holes, index);
    if (index > 0)
        join_with_next(slab->holes, index - 1);
}

void nadir_heap_reserve(NadirHeap *heap, size_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&heap->growth);
    size = MIN(size, heap->limit);
    if (size > heap->size)
        add_slab(heap, MIN(MAX(size - heap->size, heap->size), heap->limit - heap->size));
}
