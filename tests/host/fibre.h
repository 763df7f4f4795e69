/* Stacks that take turns on one system thread. A switch costs a few nanoseconds, where swapcontext
 * would make two system calls. */
#pragma once

#include <cstddef>

namespace host
{
class Fibre
{
  public:
    /* Stands for the stack of the calling thread. */
    Fibre() = default;
    /* A new stack, which runs `entry` from the first switch to it. `entry` never returns. */
    explicit Fibre(void (*entry)());

    /* Call it on the running fibre. It returns when another switches back. */
    void switch_to(Fibre &next);

  private:
    static void start();
    void arrive();
    [[noreturn]] void resume();

    void *registers[5] = {};
    void (*function)() = nullptr; /* until the fibre has started */
    const void *stack = nullptr;
    size_t stack_size = 0;
    void *fake_stack = nullptr; /* AddressSanitizer's */
};
} // namespace host
