/* Precompiled for the CPU kernels of x86-64. Files still include what they use. */
#include <immintrin.h>
#include <math.h>
