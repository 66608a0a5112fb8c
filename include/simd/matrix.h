// Matrix arithmetic. The operators live beside the types, so they are found for the C types too.
#pragma once

#include "geometry.h"
#include "logic.h"
#include "matrix_types.h"

namespace simd::detail {

template <class T, int C, int R>
static Vector<T, R> operator*(const PlainMatrix<T, C, R>& m, Given<Vector<T, C>> v) {
  Vector<T, R> result = m.columns[0] * v[0];
  for (int c = 1; c < C; ++c) result += m.columns[c] * v[c];
  return result;
}

template <class T, int C, int R>
static Vector<T, C> operator*(Given<Vector<T, R>> v, const PlainMatrix<T, C, R>& m) {
  Vector<T, C> result{};
  for (int c = 0; c < C; ++c) result[c] = simd::dot(v, m.columns[c]);
  return result;
}

template <class T, int C, int Inner, int R>
static Matrix<T, C, R> operator*(const PlainMatrix<T, Inner, R>& a, const PlainMatrix<T, C, Inner>& b) {
  Matrix<T, C, R> result;
  for (int c = 0; c < C; ++c) result.columns[c] = a * b.columns[c];
  return result;
}

template <class Scalar>
using IfScalar = std::enable_if_t<kNumeric<Scalar> && kWidth<Scalar> == 1>;

template <class T, int C, int R, class Scalar, class = IfScalar<Scalar>>
static Matrix<T, C, R> operator*(PlainMatrix<T, C, R> m, Scalar scale) {
  for (int c = 0; c < C; ++c) m.columns[c] *= static_cast<T>(scale);
  return m;
}

template <class T, int C, int R, class Scalar, class = IfScalar<Scalar>>
static Matrix<T, C, R> operator*(Scalar scale, const PlainMatrix<T, C, R>& m) {
  return m * scale;
}

template <class T, int C, int R>
static Matrix<T, C, R> operator+(PlainMatrix<T, C, R> a, const PlainMatrix<T, C, R>& b) {
  for (int c = 0; c < C; ++c) a.columns[c] += b.columns[c];
  return a;
}

template <class T, int C, int R>
static Matrix<T, C, R> operator-(const PlainMatrix<T, C, R>& a, const PlainMatrix<T, C, R>& b) {
  return a + b * -1;
}

template <class T, int C, int R>
static bool operator==(const PlainMatrix<T, C, R>& a, const PlainMatrix<T, C, R>& b) {
  for (int c = 0; c < C; ++c) {
    if (!simd::equal(a.columns[c], b.columns[c])) return false;
  }
  return true;
}

template <class T, int C, int R>
static bool operator!=(const PlainMatrix<T, C, R>& a, const PlainMatrix<T, C, R>& b) {
  return !(a == b);
}

// These serve matrices and quaternions.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators.
#define GNOMON_SIMD_COMPOUND(assignment, operation)                                \
  template <class A, class B>                                                      \
  static auto operator assignment(A& a, const B& b)->decltype(a = a operation b) { \
    return a = a operation b;                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
GNOMON_SIMD_COMPOUND(+=, +)
GNOMON_SIMD_COMPOUND(-=, -)
GNOMON_SIMD_COMPOUND(*=, *)
GNOMON_SIMD_COMPOUND(/=, /)
#undef GNOMON_SIMD_COMPOUND

// The transposed cofactors: the inverse times the determinant.
template <class T>
static Matrix<T, 2, 2> adjugate(const PlainMatrix<T, 2, 2>& m) {
  const auto &a = m.columns[0], &b = m.columns[1];
  return {Vector<T, 2>{b.y, -a.y}, Vector<T, 2>{-b.x, a.x}};
}

template <class T, int N>
static Matrix<T, N, N> adjugate(const PlainMatrix<T, N, N>& m) {
  Matrix<T, N, N> result;
  for (int skipped = 0; skipped < N; ++skipped) {
    // Each row is the generalised cross product of the other columns.
    const Vector<T, N> a = m.columns[(skipped + 1) % N], b = m.columns[(skipped + 2) % N];
    Vector<T, N> row;
    if constexpr (N == 3) {
      row = simd::cross(a, b);
    } else {
      const Vector<T, 4> c = m.columns[(skipped + 3) % N];
      row = a.yxxx * (b.zzyy * c.wwwz - b.wwwz * c.zzyy) - a.zzyy * (b.yxxx * c.wwwz - b.wwwz * c.yxxx) +
            a.wwwz * (b.yxxx * c.zzyy - b.zzyy * c.yxxx);
      row *= skipped % 2 ? Vector<T, 4>{-1, 1, -1, 1} : Vector<T, 4>{1, -1, 1, -1};
    }
    for (int c = 0; c < N; ++c) result.columns[c][skipped] = row[c];
  }
  return result;
}

template <class T, int C, int R, class Allowed>
static bool within(const PlainMatrix<T, C, R>& a, const PlainMatrix<T, C, R>& b, Allowed allowed) {
  for (int c = 0; c < C; ++c) {
    if (!simd::all(simd::abs(a.columns[c] - b.columns[c]) <= allowed(a.columns[c]))) return false;
  }
  return true;
}

}  // namespace simd::detail

namespace simd {

template <class T, int C, int R>
static detail::Matrix<T, R, C> transpose(const detail::PlainMatrix<T, C, R>& m) {
  detail::Matrix<T, R, C> result;
  for (int c = 0; c < C; ++c) {
    for (int r = 0; r < R; ++r) result.columns[r][c] = m.columns[c][r];
  }
  return result;
}

template <class T, int N>
static T determinant(const detail::PlainMatrix<T, N, N>& m) {
  return (detail::adjugate(m) * m.columns[0]).x;
}

template <class T, int N>
static detail::Matrix<T, N, N> inverse(const detail::PlainMatrix<T, N, N>& m) {
  const auto adjugate = detail::adjugate(m);
  return adjugate * (1 / (adjugate * m.columns[0]).x);
}

template <class T, int N>
static T trace(const detail::PlainMatrix<T, N, N>& m) {
  T sum = 0;
  for (int i = 0; i < N; ++i) sum += m.columns[i][i];
  return sum;
}

template <class T, int C, int R>
static bool equal(const detail::PlainMatrix<T, C, R>& a, const detail::PlainMatrix<T, C, R>& b) {
  return a == b;
}

template <class T, int C, int R>
static bool almost_equal_elements(const detail::PlainMatrix<T, C, R>& a, const detail::PlainMatrix<T, C, R>& b,
                                  detail::Given<T> tolerance) {
  return detail::within(a, b, [=](auto) { return tolerance; });
}

template <class T, int C, int R>
static bool almost_equal_elements_relative(const detail::PlainMatrix<T, C, R>& a, const detail::PlainMatrix<T, C, R>& b,
                                           detail::Given<T> tolerance) {
  return detail::within(a, b, [=](auto column) { return tolerance * simd::abs(column); });
}

}  // namespace simd

template <class T, int R, class... Rest>
static constexpr simd::detail::PlainMatrix<T, 1 + sizeof...(Rest), R> simd_matrix(simd::detail::Vector<T, R> first,
                                                                                  Rest... rest) {
  return {{first, rest...}};
}

template <class T, int C, class... Rest>
static simd::detail::PlainMatrix<T, C, 1 + sizeof...(Rest)> simd_matrix_from_rows(simd::detail::Vector<T, C> first,
                                                                                  Rest... rest) {
  return simd::transpose(simd_matrix(first, rest...));
}

template <class T, int N>
static simd::detail::PlainMatrix<T, N, N> simd_diagonal_matrix(simd::detail::Vector<T, N> diagonal) {
  return simd::detail::Matrix<T, N, N>(diagonal);
}

template <class A, class B>
static auto simd_mul(A a, B b) -> decltype(a * b) {
  return a * b;
}

template <class A, class B>
static auto simd_add(A a, B b) -> decltype(a + b) {
  return a + b;
}

template <class A, class B>
static auto simd_sub(A a, B b) -> decltype(a - b) {
  return a - b;
}

template <class S, class A, class T, class B>
static auto simd_linear_combination(S s, A a, T t, B b) -> decltype(s * a + t * b) {
  return s * a + t * b;
}

GNOMON_SIMD_C_NAME(transpose)
GNOMON_SIMD_C_NAME(determinant)
GNOMON_SIMD_C_NAME(trace)
GNOMON_SIMD_C_NAME(inverse)
GNOMON_SIMD_C_NAME(equal)
GNOMON_SIMD_C_NAME(almost_equal_elements)
GNOMON_SIMD_C_NAME(almost_equal_elements_relative)
GNOMON_SIMD_ALIAS(matrix_multiply, simd_mul)
GNOMON_SIMD_ALIAS(matrix_scale, simd_mul)
GNOMON_SIMD_ALIAS(matrix_add, simd_add)
GNOMON_SIMD_ALIAS(matrix_sub, simd_sub)
GNOMON_SIMD_ALIAS(matrix_linear_combination, simd_linear_combination)
GNOMON_SIMD_ALIAS(matrix_invert, simd_inverse)
GNOMON_SIMD_ALIAS(matrix_transpose, simd_transpose)
GNOMON_SIMD_ALIAS(matrix_determinant, simd_determinant)
GNOMON_SIMD_ALIAS(matrix_equal, simd_equal)
GNOMON_SIMD_ALIAS(matrix_almost_equal_elements, simd_almost_equal_elements)
GNOMON_SIMD_ALIAS(matrix_from_columns, simd_matrix)
GNOMON_SIMD_ALIAS(matrix_from_rows, simd_matrix_from_rows)
GNOMON_SIMD_ALIAS(matrix_from_diagonal, simd_diagonal_matrix)
