// A vector of three elements has the size of four, and every vector is aligned to its size, as in a shader.
// Packed vectors are aligned as their elements are.
#pragma once

#include <stdint.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define GNOMON_SIMD_INTEGERS(X) \
  X(signed char, char)          \
  X(unsigned char, uchar)       \
  X(short, short)               \
  X(unsigned short, ushort)     \
  X(int, int)                   \
  X(unsigned int, uint)         \
  X(long, long)                 \
  X(unsigned long, ulong)
#define GNOMON_SIMD_REALS(X) X(_Float16, half) X(float, float) X(double, double)
#define GNOMON_SIMD_SCALARS(X) GNOMON_SIMD_INTEGERS(X) GNOMON_SIMD_REALS(X)
#define GNOMON_SIMD_WIDTHS(X, T, name) \
  X(T, name, 2) X(T, name, 3) X(T, name, 4) X(T, name, 8) X(T, name, 16) X(T, name, 32) X(T, name, 64)

#ifdef __cplusplus
#define GNOMON_SIMD_CPP_NAME(space, name, ...) \
  namespace space {                            \
  using name = ::__VA_ARGS__;                  \
  }
#else
#define GNOMON_SIMD_CPP_NAME(space, name, ...)
#endif

#define GNOMON_SIMD_VECTOR(T, name, N)                                                     \
  typedef T simd_##name##N __attribute__((ext_vector_type(N)));                            \
  typedef T simd_packed_##name##N __attribute__((ext_vector_type(N), aligned(sizeof(T)))); \
  typedef simd_##name##N vector_##name##N;                                                 \
  GNOMON_SIMD_CPP_NAME(simd, name##N, simd_##name##N)                                      \
  GNOMON_SIMD_CPP_NAME(simd::packed, name##N, simd_packed_##name##N)
#define GNOMON_SIMD_VECTORS(T, name)                  \
  typedef T simd_##name##1;                           \
  GNOMON_SIMD_CPP_NAME(simd, name##1, simd_##name##1) \
  GNOMON_SIMD_WIDTHS(GNOMON_SIMD_VECTOR, T, name)
// NOLINTEND(bugprone-macro-parentheses)

GNOMON_SIMD_SCALARS(GNOMON_SIMD_VECTORS)

#undef GNOMON_SIMD_VECTORS
#undef GNOMON_SIMD_VECTOR

typedef simd_packed_float2 packed_float2;
typedef simd_packed_float4 packed_float4;

#ifdef __cplusplus
typedef bool simd_bool;
#else
typedef _Bool simd_bool;
#endif
