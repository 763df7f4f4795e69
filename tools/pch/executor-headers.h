/* Precompiled for the host executor. Files still include what they use. */
#include <cstdint>
#include <cstring>
#include <math.h>
#include <type_traits>
#include <utility>
