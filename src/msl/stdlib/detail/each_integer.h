// Includes FAMILY for every integer type. Narrower and wider types build on the 32-bit ones, which come first.
#define UNSIGNED uint
#define BITS 32
#define SCALAR uint
#include "each_width.h"
#define IS_SIGNED
#define SCALAR int
#include "each_width.h"
#undef IS_SIGNED
#undef UNSIGNED
#undef BITS

#define UNSIGNED ushort
#define BITS 16
#define SCALAR ushort
#include "each_width.h"
#define IS_SIGNED
#define SCALAR short
#include "each_width.h"
#undef IS_SIGNED
#undef UNSIGNED
#undef BITS

#define UNSIGNED uchar
#define BITS 8
#define SCALAR uchar
#include "each_width.h"
#define IS_SIGNED
#define SCALAR char
#include "each_width.h"
#undef IS_SIGNED
#undef UNSIGNED
#undef BITS

#define UNSIGNED ulong
#define BITS 64
#define SCALAR ulong
#include "each_width.h"
#define IS_SIGNED
#define SCALAR long
#include "each_width.h"
#undef IS_SIGNED
#undef UNSIGNED
#undef BITS
