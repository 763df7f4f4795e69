/* The program that an expression becomes, and what each instruction computes. It runs on a stack:
 * an operation takes its operands a, b and c from there and leaves its result. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_MATH_STACK = 128
};

NADIR_INLINE float nadir_unless_missing(float a, float b, float result)
{
    return nadir_is_missing(a) | nadir_is_missing(b) ? NAN : result;
}

NADIR_INLINE float nadir_truth(float a, float b, bool holds)
{
    return nadir_unless_missing(a, b, holds ? 1.0F : 0.0F);
}

NADIR_INLINE float nadir_finite(float value)
{
    return fabsf(value) < INFINITY ? value : NAN;
}

/* Bit operations take whole numbers that a float holds exactly. */
NADIR_INLINE bool nadir_has_bits(float value)
{
    return fabsf(value) <= 16777216.0F;
}

NADIR_INLINE int nadir_bits_of(float value)
{
    return (int)(nadir_has_bits(value) ? value : 0);
}

NADIR_INLINE float nadir_bits_result(float a, float b, int bits)
{
    bool has_both = nadir_has_bits(a) && nadir_has_bits(b);
    return has_both ? (float)bits : NAN;
}

/* With the sign of the divisor, as in Python. */
NADIR_INLINE float nadir_modulo(float a, float b)
{
    float rest = fmodf(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* X(constant, name as a function, operands, value). What has no finite value is no data. */
#define NADIR_MATH_OPERATIONS(X)                                                                   \
    X(NEGATE, "", 1, -a)                                                                           \
    X(NOT, "", 1, nadir_truth(a, a, a == 0))                                                       \
    X(SQUARE, "", 1, (a * a))                                                                      \
    X(ADD, "", 2, a + b)                                                                           \
    X(SUBTRACT, "", 2, a - b)                                                                      \
    X(MULTIPLY, "", 2, (a * b))                                                                    \
    X(DIVIDE, "", 2, nadir_finite(a / b))                                                          \
    X(MODULO, "mod", 2, nadir_modulo(a, b))                                                        \
    X(POWER, "pow", 2, nadir_unless_missing(a, b, nadir_finite(powf(a, b))))                       \
    X(LESS, "", 2, nadir_truth(a, b, a < b))                                                       \
    X(AT_MOST, "", 2, nadir_truth(a, b, a <= b))                                                   \
    X(GREATER, "", 2, nadir_truth(a, b, a > b))                                                    \
    X(AT_LEAST, "", 2, nadir_truth(a, b, a >= b))                                                  \
    X(EQUAL, "", 2, nadir_truth(a, b, a == b))                                                     \
    X(UNEQUAL, "", 2, nadir_truth(a, b, a != b))                                                   \
    X(AND, "", 2, nadir_truth(a, b, (a != 0) & (b != 0)))                                          \
    X(OR, "", 2, nadir_truth(a, b, (a != 0) | (b != 0)))                                           \
    X(BIT_AND, "", 2, nadir_bits_result(a, b, nadir_bits_of(a) & nadir_bits_of(b)))                \
    X(BIT_OR, "", 2, nadir_bits_result(a, b, nadir_bits_of(a) | nadir_bits_of(b)))                 \
    X(SHIFT, "", 2,                                                                                \
      nadir_bits_result(a, b, nadir_bits_of(a) >> nadir_min(nadir_max(nadir_bits_of(b), 0), 31)))  \
    X(CHOOSE, "where", 3, nadir_unless_missing(a, a, a != 0 ? b : c))                              \
    X(IS_MISSING, "isnan", 1, nadir_is_missing(a) ? 1.0F : 0.0F)                                   \
    X(ABSOLUTE, "abs", 1, fabsf(a))                                                                \
    X(MINIMUM, "min", 2, nadir_unless_missing(a, b, a < b ? a : b))                                \
    X(MAXIMUM, "max", 2, nadir_unless_missing(a, b, a > b ? a : b))                                \
    X(CLAMP, "clamp", 3, nadir_unless_missing(b, c, nadir_clamp(a, b, c)))                         \
    X(FLOOR, "floor", 1, floorf(a))                                                                \
    X(CEILING, "ceil", 1, ceilf(a))                                                                \
    X(ROUND, "round", 1, roundf(a))                                                                \
    X(ROOT, "sqrt", 1, sqrtf(a))                                                                   \
    X(HYPOTENUSE, "hypot", 2, nadir_unless_missing(a, b, hypotf(a, b)))                            \
    X(EXPONENTIAL, "exp", 1, nadir_finite(expf(a)))                                                \
    X(LOGARITHM, "log", 1, nadir_finite(logf(a)))                                                  \
    X(LOGARITHM_2, "log2", 1, nadir_finite(log2f(a)))                                              \
    X(LOGARITHM_10, "log10", 1, nadir_finite(log10f(a)))                                           \
    X(SINE, "sin", 1, sinf(a))                                                                     \
    X(COSINE, "cos", 1, cosf(a))                                                                   \
    X(TANGENT, "tan", 1, tanf(a))                                                                  \
    X(HYPERBOLIC_TANGENT, "tanh", 1, tanhf(a))                                                     \
    X(ARC_SINE, "asin", 1, asinf(a))                                                               \
    X(ARC_COSINE, "acos", 1, acosf(a))                                                             \
    X(ARC_TANGENT, "atan", 1, atanf(a))                                                            \
    X(ANGLE, "atan2", 2, atan2f(a, b))

#define NADIR_MATH_CONSTANT(constant, name, operands, value) NADIR_MATH_##constant,
typedef enum {
    NADIR_MATH_OPERATIONS(NADIR_MATH_CONSTANT)
    /* These take no operand. */
    NADIR_MATH_BAND,
    NADIR_MATH_NUMBER,
    NADIR_MATH_END,
} NadirMathOperation;

/* A node's settings are a list of these, up to NADIR_MATH_END. */
typedef struct {
    NadirMathOperation operation;
    int slot;  /* on the stack, of the first operand and of the result */
    int input; /* of a band */
    float number;
} NadirMathInstruction;

/* How many slots the program uses. */
NADIR_INLINE int nadir_math_depth(const NadirMathInstruction *program)
{
    int depth = 1;
    for (; program->operation != NADIR_MATH_END; program++)
        depth = nadir_max(depth, program->slot + 1);
    return depth;
}

/* A loop that passes a constant operation gets only its case. */
NADIR_INLINE float nadir_math_apply(NadirMathOperation operation, float a, float b, float c)
{
#define NADIR_MATH_CASE(constant, name, operands, value)                                           \
    case NADIR_MATH_##constant:                                                                    \
        return value;
    switch (operation) {
        NADIR_MATH_OPERATIONS(NADIR_MATH_CASE)
    default:
        return NAN;
    }
}
