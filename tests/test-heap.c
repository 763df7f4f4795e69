/* The heap under a random series of requests, against a map of who owns each byte. */
#include "engine/heap.h"

enum {
    UNIT = 64,
    LIMIT = 4096 * UNIT,
    PARTS = 40,
    REQUESTS = 5000,
};

static int slabs;

static void *allocate(size_t size)
{
    slabs++;
    return g_malloc(size);
}

typedef struct {
    guint8 *bytes;
    size_t size;
} Part;

/* A part is filled with its index, which an overlapping one would have overwritten. */
static void check_and_give_back(NadirHeap *heap, Part *part, int index)
{
    for (size_t at = 0; at < part->size; at += UNIT)
        g_assert_cmpint(part->bytes[at], ==, index);
    nadir_heap_give_back(heap, g_steal_pointer(&part->bytes), part->size);
}

static void test_parts_never_overlap_and_merge_again(void)
{
    NadirHeap *heap =
        nadir_heap_new((NadirAllocator){.allocate = allocate, .release = g_free}, LIMIT, LIMIT);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Part parts[PARTS] = {0};
    for (int request = 0; request < REQUESTS; request++) {
        int i = g_rand_int_range(random, 0, PARTS);
        if (parts[i].bytes != NULL) {
            check_and_give_back(heap, &parts[i], i);
            continue;
        }
        parts[i].size = (size_t)UNIT * g_rand_int_range(random, 1, 60);
        parts[i].bytes = nadir_heap_take(heap, parts[i].size);
        memset(parts[i].bytes, i, parts[i].size);
    }
    for (int i = 0; i < PARTS; i++)
        if (parts[i].bytes != NULL)
            check_and_give_back(heap, &parts[i], i);

    void *whole = nadir_heap_take(heap, LIMIT);
    g_assert_nonnull(whole);
    g_assert_null(nadir_heap_take(heap, UNIT));
    g_assert_cmpint(slabs, ==, 1);
    nadir_heap_give_back(heap, whole, LIMIT);
    nadir_heap_free(heap);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/heap/parts", test_parts_never_overlap_and_merge_again);
    return g_test_run();
}
