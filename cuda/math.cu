/* Every thread runs the same instruction, on a quad. The top of the stack stays in registers. */
#include "modules/math/math-maths.h"
#include "pixels.cuh"

namespace
{
constexpr int shallow_depth = 8;
constexpr double steps_per_instruction = 50; /* of the slowest, such as pow */

/* `under` holds the operands before the last, which is `top`. */
template <NadirMathOperation operation, int operands>
__device__ inline void apply(const Quad<float> *under, Quad<float> &top)
{
    Quad<float> a = operands > 1 ? under[0] : top, b = operands > 2 ? under[1] : top;
    NADIR_UNROLL
    for (int i = 0; i < quad_size; i++)
        top.at[i] = nadir_math_apply(operation, a.at[i], b.at[i], top.at[i]);
}

template <int depth>
__global__ void math_kernel(const NadirMathInstruction *program, const NadirPlane *bands,
                            NadirRect area, NadirPlane output)
{
    int x, y;
    if (!nadir_thread_pixel(area, quad_size, x, y))
        return;
    Quad<float> stack[depth], top = {};
    for (; program->operation != NADIR_MATH_END; program++) {
        const NadirMathInstruction next = *program;
        if (next.operation >= NADIR_MATH_BAND && next.slot > 0)
            stack[next.slot - 1] = top;
#define APPLY(constant, name, operands, value)                                                     \
    case NADIR_MATH_##constant:                                                                    \
        apply<NADIR_MATH_##constant, operands>(stack + next.slot, top);                            \
        break;
        switch (next.operation) {
            NADIR_MATH_OPERATIONS(APPLY)
        case NADIR_MATH_BAND:
            top = nadir_load_quad(bands[next.input], x, y);
            break;
        default:
            top = {{next.number, next.number, next.number, next.number}};
        }
    }
    for (float &value : top.at)
        value = nadir_finite(value);
    nadir_store_quad(output, x, y, top);
}

void run_program(const NadirTask *task)
{
    const auto *program = &nadir_settings<NadirMathInstruction>(task);
    size_t length = 1;
    while (program[length - 1].operation != NADIR_MATH_END)
        length++;
    int count = task->input_count;
    const auto *copy = nadir_to_device(task, program, length);
    const auto *bands = count > 0 ? nadir_to_device(task, task->inputs, count) : nullptr;

    /* The driver reserves the stack for every thread that the card can hold. */
    auto *kernel = nadir_math_depth(program) <= shallow_depth ? math_kernel<shallow_depth>
                                                              : math_kernel<NADIR_MATH_STACK>;
    nadir_launch_in_parts(task->area, steps_per_instruction * (double)length, [&](NadirRect part) {
        nadir_launch(kernel, nadir_blocks_for(part, quad_size), nadir_block_threads(), copy, bands,
                     part, task->outputs[0]);
    });
}
} // namespace

NADIR_KERNELS(math, {"math", run_program});
