#include "fibre.h"

#include "executor.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#else
#define __sanitizer_start_switch_fiber(...) ((void)0)
#define __sanitizer_finish_switch_fiber(...) ((void)0)
#endif

/* Before a call that does not return, AddressSanitizer would forget the guards on this stack. */
#define UNCHECKED __attribute__((noinline, no_sanitize("address")))

namespace host
{
static constexpr size_t stack_bytes = 256 << 10;
static Fibre *leaving, *arriving;

Fibre::Fibre(void (*entry)()) : function(entry)
{
    void *pages = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, getpagesize(), PROT_NONE) != 0)
        fault("no memory for a thread's stack");

    /* Staggered, or the tops of all stacks would compete for the same lines of the cache. */
    static unsigned count;
    stack = pages;
    stack_size = stack_bytes - count % 61 * 320UL;
    count++;
}

void Fibre::arrive()
{
    __sanitizer_finish_switch_fiber(fake_stack, &leaving->stack, &leaving->stack_size);
}

void Fibre::start()
{
    arriving->arrive();
    std::exchange(arriving->function, nullptr)();
}

UNCHECKED void Fibre::resume()
{
    if (function == nullptr)
        __builtin_longjmp(registers, 1);
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {const_cast<void *>(stack), 0, stack_size};
    makecontext(&context, start, 0);
    setcontext(&context);
    __builtin_unreachable();
}

UNCHECKED void Fibre::switch_to(Fibre &next)
{
    leaving = this;
    arriving = &next;
    if (__builtin_setjmp(registers) == 0) {
        __sanitizer_start_switch_fiber(&fake_stack, next.stack, next.stack_size);
        next.resume();
    }
    arriving->arrive();
}
} // namespace host
