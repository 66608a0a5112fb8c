// Scalar types and their limits.
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

typedef _Float16 half;
typedef __bf16 bfloat;
typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned int uint, uint32_t;
typedef unsigned long ulong, uint64_t, size_t, uintptr_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t;

namespace metal {
using ::bfloat, ::half, ::uchar, ::ushort, ::uint, ::ulong, ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
typedef decltype(nullptr) nullptr_t;
}  // namespace metal

#define NULL nullptr
#define METAL_FUNC inline
#define METAL_INTERNAL static
#define METAL_CONST_ARG(name)
#define assert(condition) ((void)0)
#define offsetof(type, member) __builtin_offsetof(type, member)

#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffU
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xffffffffffffffffUL

#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define MAXFLOAT FLT_MAX
#define INFINITY __builtin_inff()
#define HUGE_VALF INFINITY
#define NAN __builtin_nanf("")
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN

#define HALF_DIG 3
#define HALF_MANT_DIG 11
#define HALF_MAX_10_EXP 4
#define HALF_MAX_EXP 16
#define HALF_MIN_10_EXP (-4)
#define HALF_MIN_EXP (-13)
#define HALF_RADIX 2
#define HALF_MAX 0x1.ffcp15h
#define HALF_MIN 0x1p-14h
#define HALF_EPSILON 0x1p-10h
#define MAXHALF HALF_MAX
#define HUGE_VALH half(INFINITY)

#define BFLT_MANT_DIG 8
#define BFLT_MAX bfloat(0x1.fep127f)
#define BFLT_MIN bfloat(FLT_MIN)
#define BFLT_EPSILON bfloat(0x1p-7f)
#define MAXBFLOAT BFLT_MAX
#define HUGE_VALBF bfloat(INFINITY)

#define M_E_F 2.718281828459045f
#define M_E_H half(M_E_F)
#define M_E_BF bfloat(M_E_F)
#define M_LOG2E_F 1.442695040888963f
#define M_LOG2E_H half(M_LOG2E_F)
#define M_LOG2E_BF bfloat(M_LOG2E_F)
#define M_LOG10E_F 0.434294481903252f
#define M_LOG10E_H half(M_LOG10E_F)
#define M_LOG10E_BF bfloat(M_LOG10E_F)
#define M_LN2_F 0.693147180559945f
#define M_LN2_H half(M_LN2_F)
#define M_LN2_BF bfloat(M_LN2_F)
#define M_LN10_F 2.302585092994046f
#define M_LN10_H half(M_LN10_F)
#define M_LN10_BF bfloat(M_LN10_F)
#define M_PI_F 3.141592653589793f
#define M_PI_H half(M_PI_F)
#define M_PI_BF bfloat(M_PI_F)
#define M_PI_2_F 1.570796326794897f
#define M_PI_2_H half(M_PI_2_F)
#define M_PI_2_BF bfloat(M_PI_2_F)
#define M_PI_4_F 0.785398163397448f
#define M_PI_4_H half(M_PI_4_F)
#define M_PI_4_BF bfloat(M_PI_4_F)
#define M_1_PI_F 0.318309886183791f
#define M_1_PI_H half(M_1_PI_F)
#define M_1_PI_BF bfloat(M_1_PI_F)
#define M_2_PI_F 0.636619772367581f
#define M_2_PI_H half(M_2_PI_F)
#define M_2_PI_BF bfloat(M_2_PI_F)
#define M_2_SQRTPI_F 1.128379167095513f
#define M_2_SQRTPI_H half(M_2_SQRTPI_F)
#define M_2_SQRTPI_BF bfloat(M_2_SQRTPI_F)
#define M_SQRT2_F 1.414213562373095f
#define M_SQRT2_H half(M_SQRT2_F)
#define M_SQRT2_BF bfloat(M_SQRT2_F)
#define M_SQRT1_2_F 0.707106781186548f
#define M_SQRT1_2_H half(M_SQRT1_2_F)
#define M_SQRT1_2_BF bfloat(M_SQRT1_2_F)
