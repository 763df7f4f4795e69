/* clang-tidy reads this before a file that includes GIO or GTK. It shortens the inline functions
 * that their headers define for each type, and leaves out Graphene's SSE code. */
#define G_DISABLE_CAST_CHECKS
#define GRAPHENE_SIMD_BENCHMARK
#define GRAPHENE_HAS_SCALAR

#include <glib-object.h>

#undef G_TYPE_CHECK_INSTANCE_TYPE
#define G_TYPE_CHECK_INSTANCE_TYPE(instance, type)                                                 \
    g_type_check_instance_is_a((GTypeInstance *)(instance), type)
