/* The heap under a random series of requests, against a map of who owns each byte. */
#include "engine/heap.h"

enum {
    UNIT = 64,
    LIMIT = 4096 * UNIT,
    PARTS = 40,
};

static int slabs;

static void *allocate(size_t size)
{
    slabs++;
    return g_malloc(size);
}

static void test_parts_never_overlap_and_merge_again(void)
{
    NadirHeap *heap = nadir_heap_new((NadirAllocator){allocate, g_free}, LIMIT, LIMIT);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct {
        guint8 *bytes;
        size_t size;
    } parts[PARTS] = {0};
    for (int turn = 0; turn < 5000 + PARTS; turn++) {
        int i = turn < 5000 ? g_rand_int_range(random, 0, PARTS) : turn - 5000;
        if (parts[i].bytes != NULL) {
            for (size_t at = 0; at < parts[i].size; at += UNIT)
                g_assert_cmpint(parts[i].bytes[at], ==, i);
            nadir_heap_give_back(heap, g_steal_pointer(&parts[i].bytes), parts[i].size);
        } else if (turn < 5000) {
            parts[i].size = (size_t)UNIT * g_rand_int_range(random, 1, 60);
            parts[i].bytes = nadir_heap_take(heap, parts[i].size);
            memset(parts[i].bytes, i, parts[i].size);
        }
    }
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
