#include "application.h"
#include "startup.h"

#include <malloc.h>

/* Left to itself, glibc keeps freed blocks of up to 32 MiB in the arena of each thread. */
static void return_large_blocks(void)
{
    const int large_bytes = 4 << 20;
    mallopt(M_MMAP_THRESHOLD, large_bytes);
    mallopt(M_TRIM_THRESHOLD, 2 * large_bytes);
}

int main(int argc, char **argv)
{
    return_large_blocks();
    nadir_start_locale();
    return nadir_application_run(argc, argv);
}
