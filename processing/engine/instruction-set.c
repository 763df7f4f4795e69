#include "engine/instruction-set.h"

#include "built-instruction-sets.h"

#include <glib.h>

extern const NadirKernel *const nadir_kernel_tables_baseline[];

static bool always(void)
{
    return true;
}

#ifdef NADIR_HAS_AVX2
extern const NadirKernel *const nadir_kernel_tables_avx2[];

static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#endif

#ifdef NADIR_HAS_AVX512
extern const NadirKernel *const nadir_kernel_tables_avx512[];

static bool has_avx512(void)
{
    return __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}
#endif

/* On 64-bit Arm the baseline is NEON. */
const NadirInstructionSet nadir_instruction_sets[] = {
    {"baseline", always, nadir_kernel_tables_baseline},
#ifdef NADIR_HAS_AVX2
    {"avx2", has_avx2, nadir_kernel_tables_avx2},
#endif
#ifdef NADIR_HAS_AVX512
    {"avx512", has_avx512, nadir_kernel_tables_avx512},
#endif
    {0},
};

const NadirInstructionSet *nadir_instruction_set_best(void)
{
    const NadirInstructionSet *best = nadir_instruction_sets;
    while (g_strcmp0(best->name, g_getenv("NADIR_ISA")) != 0 && best[1].name != NULL &&
           best[1].is_supported())
        best++;
    return best;
}
