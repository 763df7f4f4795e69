/* Each instruction runs over a span of pixels, so choosing it costs next to nothing. */
#include "modules/math/math-maths.h"
#include "raster/operations/row.h"

/* `result` may be the first operand. */
NADIR_INLINE void apply(NadirMathOperation operation, int operands, const float *const *rows,
                        int count, float *result)
{
    const float *a = rows[0];
    const float *b = rows[operands > 1];
    const float *c = rows[operands - 1];
#pragma GCC ivdep
    for (int i = 0; i < count; i++)
        result[i] = nadir_math_apply(operation, a[i], b[i], c[i]);
}

/* Gives the row that now stands in the instruction's slot. */
static const float *execute(NadirMathInstruction instruction, const float *const *bands,
                            const float *const *rows, int count, float *result)
{
#define APPLY(constant, name, operands, value)                                                     \
    case NADIR_MATH_##constant:                                                                    \
        apply(NADIR_MATH_##constant, operands, rows, count, result);                               \
        return result;
    switch (instruction.operation) {
        NADIR_MATH_OPERATIONS(APPLY)
    case NADIR_MATH_BAND:
        return bands[instruction.input];
    default:
        for (int i = 0; i < count; i++)
            result[i] = instruction.number;
        return result;
    }
}

static void run_program(const NadirTask *task)
{
    typedef float Row[NADIR_SPAN];
    const NadirMathInstruction *program = task->settings;
    const int band_count = task->input_count;
    const int depth = nadir_math_depth(program);
    Row *buffers = task->scratch(task, (depth + band_count) * sizeof(Row));
    const float **rows = task->scratch(task, (depth + band_count) * sizeof *rows);
    if (buffers == NULL || rows == NULL)
        return;

    for (int cell = 0; cell < nadir_rect_count_cells(task->area, NADIR_SPAN, 1); cell++) {
        NadirRect span = nadir_rect_cell(task->area, NADIR_SPAN, 1, cell);
        for (int i = 0; i < band_count; i++)
            rows[depth + i] =
                nadir_row_values(&task->inputs[i], span.x, span.y, span.width, buffers[depth + i]);
        for (const NadirMathInstruction *next = program; next->operation != NADIR_MATH_END; next++)
            rows[next->slot] =
                execute(*next, rows + depth, rows + next->slot, span.width, buffers[next->slot]);

        const float *result = rows[0];
        float *restrict output = nadir_plane_at(task->outputs, span.x, span.y);
        for (int i = 0; i < span.width; i++)
            output[i] = nadir_finite(result[i]);
    }
}

NADIR_KERNELS(math, {"math", run_program});
