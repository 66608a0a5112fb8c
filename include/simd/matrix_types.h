// simd_floatCxR has C columns of R rows. A quaternion's vector holds the imaginary parts and then the real part.
#pragma once

#include "vector_types.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#ifdef __cplusplus
#include <utility>

#include "base.h"

namespace simd::detail {

template <class T, int C, int R>
struct PlainMatrix {
  Vector<T, R> columns[C];
};

template <class T>
struct PlainQuaternion {
  Vector<T, 4> vector;
};

template <class T, int C, int R, class = std::make_integer_sequence<int, C>>
struct Matrix;

// The C++ type adds constructors, and converts to and from the C type.
template <class T, int C, int R, int... I>
struct Matrix<T, C, R, std::integer_sequence<int, I...>> : PlainMatrix<T, C, R> {
  using Plain = PlainMatrix<T, C, R>;
  template <int>
  using Column = Vector<T, R>;

  constexpr Matrix() : Plain{} {}
  constexpr Matrix(Plain plain) : Plain(plain) {}
  constexpr Matrix(Column<I>... each) : Plain{{each...}} {}
  Matrix(T diagonal) : Matrix(Vector<T, kDiagonal>(diagonal)) {}
  Matrix(Vector<T, (C < R ? C : R)> diagonal) : Plain{} {
    for (int i = 0; i < kDiagonal; ++i) this->columns[i][i] = diagonal[i];
  }
  // The rotation by a unit quaternion.
  Matrix(PlainQuaternion<T> rotation) : Matrix(T(1)) {
    static_assert(C == R && C >= 3, "a rotation is 3x3 or 4x4");
    const Vector<T, 4> q = rotation.vector;
    this->columns[0].xyz = {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w), 2 * (q.x * q.z - q.y * q.w)};
    this->columns[1].xyz = {2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.x * q.w)};
    this->columns[2].xyz = {2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w), 1 - 2 * (q.x * q.x + q.y * q.y)};
  }

 private:
  static constexpr int kDiagonal = C < R ? C : R;
};

}  // namespace simd::detail

#define GNOMON_SIMD_MATRIX(T, name, C, R)                            \
  typedef ::simd::detail::PlainMatrix<T, C, R> simd_##name##C##x##R; \
  typedef simd_##name##C##x##R matrix_##name##C##x##R;               \
  GNOMON_SIMD_CPP_NAME(simd, name##C##x##R, simd::detail::Matrix<T, C, R>)
#define GNOMON_SIMD_QUATERNION(T, name) typedef ::simd::detail::PlainQuaternion<T> name;
#define GNOMON_SIMD_CONSTANT static constexpr
#else
#define GNOMON_SIMD_MATRIX(T, name, C, R) \
  typedef struct {                        \
    simd_##name##R columns[C];            \
  } simd_##name##C##x##R, matrix_##name##C##x##R;
#define GNOMON_SIMD_QUATERNION(T, name) \
  typedef struct {                      \
    simd_##T##4 vector;                 \
  } name;
#define GNOMON_SIMD_CONSTANT static const
#endif

#define GNOMON_SIMD_MATRICES_OF(T, name, C) \
  GNOMON_SIMD_MATRIX(T, name, C, 2) GNOMON_SIMD_MATRIX(T, name, C, 3) GNOMON_SIMD_MATRIX(T, name, C, 4)
#define GNOMON_SIMD_MATRICES(T, name)                                                                      \
  GNOMON_SIMD_MATRICES_OF(T, name, 2)                                                                      \
  GNOMON_SIMD_MATRICES_OF(T, name, 3)                                                                      \
  GNOMON_SIMD_MATRICES_OF(T, name, 4)                                                                      \
  GNOMON_SIMD_CONSTANT simd_##name##2x2 matrix_identity_##name##2x2 = {{{1, 0}, {0, 1}}};                  \
  GNOMON_SIMD_CONSTANT simd_##name##3x3 matrix_identity_##name##3x3 = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; \
  GNOMON_SIMD_CONSTANT simd_##name##4x4 matrix_identity_##name##4x4 = {                                    \
      {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
// NOLINTEND(bugprone-macro-parentheses)

GNOMON_SIMD_REALS(GNOMON_SIMD_MATRICES)
GNOMON_SIMD_QUATERNION(float, simd_quatf)
GNOMON_SIMD_QUATERNION(double, simd_quatd)

#undef GNOMON_SIMD_MATRICES
#undef GNOMON_SIMD_MATRICES_OF
#undef GNOMON_SIMD_CONSTANT
#undef GNOMON_SIMD_QUATERNION
#undef GNOMON_SIMD_MATRIX
