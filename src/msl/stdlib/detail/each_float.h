// Includes FAMILY for every floating-point type. UNSIGNED is the integer of as many BITS.
#define SCALAR float
#define UNSIGNED uint
#define BITS 32
#include "each_width.h"
#undef UNSIGNED
#undef BITS

#define SCALAR half
#define UNSIGNED ushort
#define BITS 16
#include "each_width.h"
#undef UNSIGNED
#undef BITS
