/* libFuzzer's entry point, for the target in NADIR_FUZZ_TARGET. fuzz.sh sets it up. */
#include "targets.h"

int LLVMFuzzerTestOneInput(const guint8 *bytes, size_t size);

int LLVMFuzzerTestOneInput(const guint8 *bytes, size_t size)
{
    nadir_fuzz(g_getenv("NADIR_FUZZ_TARGET"), g_getenv("NADIR_FUZZ_FOLDER"), bytes, size);
    return 0;
}
