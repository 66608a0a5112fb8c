// Quaternions. Those that stand for rotations must have unit length.
#pragma once

#include "matrix.h"
#include "vector_make.h"

namespace simd::detail {

template <class T>
struct Quaternion : PlainQuaternion<T> {
  using Plain = PlainQuaternion<T>;

  constexpr Quaternion() : Plain{} {}
  constexpr Quaternion(Plain plain) : Plain(plain) {}
  constexpr Quaternion(T x, T y, T z, T real) : Plain{{x, y, z, real}} {}
  constexpr Quaternion(Vector<T, 4> xyzr) : Plain{xyzr} {}
  Quaternion(const T* xyzr) : Quaternion(xyzr[0], xyzr[1], xyzr[2], xyzr[3]) {}
  Quaternion(T angle, Vector<T, 3> axis) : Plain{make<T, 4>(simd::sin(angle / 2) * axis, simd::cos(angle / 2))} {}

  // The shortest rotation that takes one unit vector to another.
  Quaternion(Vector<T, 3> from, Vector<T, 3> to) : Plain{} {
    // Unlike 1 + cos, the sum keeps its precision when the vectors are nearly opposite.
    const Vector<T, 3> sum = from + to;
    const Vector<T, 3> axis = simd::cross(from, sum);
    if (simd::dot(from, to) < 0 && simd::length(axis) < 4 * (sizeof(T) == 4 ? __FLT_EPSILON__ : __DBL_EPSILON__)) {
      const Vector<T, 3> aside = simd::abs(from.x) < T(0.5) ? Vector<T, 3>{1, 0, 0} : Vector<T, 3>{0, 1, 0};
      this->vector.xyz = simd::normalize(simd::cross(from, aside));
    } else {
      this->vector = simd::normalize(make<T, 4>(axis, simd::length_squared(sum) / 2));
    }
  }

  template <int N>
  Quaternion(const PlainMatrix<T, N, N>& rotation) : Plain{} {
    const auto &x = rotation.columns[0], &y = rotation.columns[1], &z = rotation.columns[2];
    // Each row is the quaternion times four times one of its own parts. The longest is the most precise.
    const Vector<T, 4> rows[4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                  {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                  {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                  {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int longest = 3;
    for (int i = 0; i < 3; ++i) longest = rows[i][i] > rows[longest][longest] ? i : longest;
    this->vector = simd::normalize(rows[longest]);
  }

  T real() const { return this->vector.w; }
  Vector<T, 3> imag() const { return this->vector.xyz; }
  T angle() const { return 2 * simd::atan2(simd::length(imag()), real()); }
  Vector<T, 3> axis() const { return simd::normalize(imag()); }
  T length() const { return simd::length(this->vector); }

  // Rotates a vector.
  Vector<T, 3> operator()(Vector<T, 3> v) const {
    const Vector<T, 3> twice = 2 * simd::cross(imag(), v);
    return v + real() * twice + simd::cross(imag(), twice);
  }
};

template <class T>
static Quaternion<T> operator+(PlainQuaternion<T> p, PlainQuaternion<T> q) {
  return p.vector + q.vector;
}

template <class T>
static Quaternion<T> operator-(PlainQuaternion<T> p, PlainQuaternion<T> q) {
  return p.vector - q.vector;
}

template <class T>
static Quaternion<T> operator-(PlainQuaternion<T> q) {
  return -q.vector;
}

template <class T>
static Quaternion<T> operator*(PlainQuaternion<T> q, Given<T> scale) {
  return q.vector * scale;
}

template <class T>
static Quaternion<T> operator*(Given<T> scale, PlainQuaternion<T> q) {
  return q.vector * scale;
}

template <class T>
static Quaternion<T> operator*(PlainQuaternion<T> p, PlainQuaternion<T> q) {
  const Vector<T, 3> a = p.vector.xyz, b = q.vector.xyz;
  return make<T, 4>(p.vector.w * b + q.vector.w * a + simd::cross(a, b), p.vector.w * q.vector.w - simd::dot(a, b));
}

template <class T>
static Quaternion<T> greatArc(PlainQuaternion<T> from, PlainQuaternion<T> to, T t) {
  const T angle = 2 * simd::atan2(simd::distance(from.vector, to.vector), simd::length(from.vector + to.vector));
  const auto weight = [=](T share) { return angle == 0 ? share : simd::sin(share * angle); };
  return simd::normalize(weight(1 - t) * from.vector + weight(t) * to.vector);
}

}  // namespace simd::detail

namespace simd {

using quatf = detail::Quaternion<float>;
using quatd = detail::Quaternion<double>;

template <class T>
static T dot(detail::PlainQuaternion<T> p, detail::PlainQuaternion<T> q) {
  return simd::dot(p.vector, q.vector);
}

template <class T>
static T length(detail::PlainQuaternion<T> q) {
  return simd::length(q.vector);
}

template <class T>
static detail::Quaternion<T> conjugate(detail::PlainQuaternion<T> q) {
  return q.vector * detail::Vector<T, 4>{-1, -1, -1, 1};
}

template <class T>
static detail::Quaternion<T> inverse(detail::PlainQuaternion<T> q) {
  return simd::conjugate(q) * (1 / simd::dot(q, q));
}

// Zero gives the identity.
template <class T>
static detail::Quaternion<T> normalize(detail::PlainQuaternion<T> q) {
  return simd::dot(q, q) == 0 ? detail::Vector<T, 4>{0, 0, 0, 1} : simd::normalize(q.vector);
}

template <class T>
static detail::Vector<T, 3> act(detail::PlainQuaternion<T> q, detail::Given<detail::Vector<T, 3>> v) {
  return detail::Quaternion<T>(q)(v);
}

template <class T>
static detail::Quaternion<T> log(detail::PlainQuaternion<T> q) {
  const T sine = simd::length(q.vector.xyz);
  const T scale = sine == 0 ? 0 : simd::atan2(sine, q.vector.w) / sine;
  return detail::make<T, 4>(scale * q.vector.xyz, simd::log(simd::length(q)));
}

template <class T>
static detail::Quaternion<T> exp(detail::PlainQuaternion<T> q) {
  const T angle = simd::length(q.vector.xyz);
  const T scale = angle == 0 ? 0 : simd::sin(angle) / angle;
  return simd::exp(q.vector.w) * detail::make<T, 4>(scale * q.vector.xyz, simd::cos(angle));
}

template <class T>
static detail::Quaternion<T> slerp(detail::PlainQuaternion<T> from, detail::PlainQuaternion<T> to, detail::Given<T> t) {
  return detail::greatArc(from, to * T(simd::dot(from, to) < 0 ? -1 : 1), t);
}

template <class T>
static detail::Quaternion<T> slerp_longest(detail::PlainQuaternion<T> from, detail::PlainQuaternion<T> to,
                                           detail::Given<T> t) {
  return detail::greatArc(from, to * T(simd::dot(from, to) < 0 ? 1 : -1), t);
}

// The cubic Bézier curve on the sphere.
template <class T>
static detail::Quaternion<T> bezier(detail::PlainQuaternion<T> q0, detail::PlainQuaternion<T> q1,
                                    detail::PlainQuaternion<T> q2, detail::PlainQuaternion<T> q3, detail::Given<T> t) {
  const auto a = detail::greatArc(q0, q1, t), b = detail::greatArc(q1, q2, t), c = detail::greatArc(q2, q3, t);
  return detail::greatArc(detail::greatArc(a, b, t), detail::greatArc(b, c, t), t);
}

// From q1 to q2, as part of a smooth curve through all four.
template <class T>
static detail::Quaternion<T> spline(detail::PlainQuaternion<T> q0, detail::PlainQuaternion<T> q1,
                                    detail::PlainQuaternion<T> q2, detail::PlainQuaternion<T> q3, detail::Given<T> t) {
  const auto control = [](auto before, auto at, auto after) {
    const auto back = simd::inverse(at);
    return simd::normalize(at * simd::exp((simd::log(back * before) + simd::log(back * after)) * T(-0.25)));
  };
  return detail::greatArc(detail::greatArc(q1, q2, t), detail::greatArc(control(q0, q1, q2), control(q1, q2, q3), t),
                          2 * t * (1 - t));
}

}  // namespace simd

namespace simd::detail {

template <class T>
static Quaternion<T> operator/(PlainQuaternion<T> p, PlainQuaternion<T> q) {
  return p * simd::inverse(q);
}

template <class T>
static Quaternion<T> operator/(PlainQuaternion<T> q, Given<T> divisor) {
  return q.vector / divisor;
}

// For argument-dependent look-up, which sees the namespace of the matrix and quaternion classes.
using simd::act, simd::almost_equal_elements, simd::almost_equal_elements_relative, simd::bezier, simd::conjugate,
    simd::determinant, simd::dot, simd::inverse, simd::length, simd::normalize, simd::slerp, simd::slerp_longest,
    simd::spline, simd::trace, simd::transpose;

}  // namespace simd::detail

template <class X, class Y, class Z, class W, class T = simd::detail::Real<X, Y, Z, W, float>>
static simd::detail::PlainQuaternion<T> simd_quaternion(X x, Y y, Z z, W real) {
  return {simd::detail::make<T, 4>(x, y, z, real)};
}

// From an angle and an axis, or from one direction to another.
template <class First, class T>
static simd::detail::PlainQuaternion<T> simd_quaternion(First first, simd::detail::Vector<T, 3> second) {
  return simd::detail::Quaternion<T>(first, second);
}

template <class T>
static simd::detail::PlainQuaternion<T> simd_quaternion(simd::detail::Vector<T, 4> xyzr) {
  return {xyzr};
}

template <class T>
static simd::detail::PlainQuaternion<T> simd_quaternion(const T* xyzr) {
  return simd::detail::Quaternion<T>(xyzr);
}

template <class T, int N>
static simd::detail::PlainQuaternion<T> simd_quaternion(const simd::detail::PlainMatrix<T, N, N>& rotation) {
  return simd::detail::Quaternion<T>(rotation);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and expressions.
#define GNOMON_SIMD_OF_QUATERNION(name, ...)                 \
  template <class T>                                         \
  static auto name(simd::detail::PlainQuaternion<T> plain) { \
    const simd::detail::Quaternion<T> q(plain);              \
    return __VA_ARGS__;                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
GNOMON_SIMD_OF_QUATERNION(simd_real, q.real())
GNOMON_SIMD_OF_QUATERNION(simd_imag, q.imag())
GNOMON_SIMD_OF_QUATERNION(simd_angle, q.angle())
GNOMON_SIMD_OF_QUATERNION(simd_axis, q.axis())
GNOMON_SIMD_OF_QUATERNION(simd_negate, -q)
GNOMON_SIMD_OF_QUATERNION(simd_length, q.length())
GNOMON_SIMD_OF_QUATERNION(simd_inverse, simd::inverse(q))
GNOMON_SIMD_OF_QUATERNION(simd_normalize, simd::normalize(q))
GNOMON_SIMD_OF_QUATERNION(simd_matrix3x3, simd::detail::Matrix<T, 3, 3>(q))
GNOMON_SIMD_OF_QUATERNION(simd_matrix4x4, simd::detail::Matrix<T, 4, 4>(q))
#undef GNOMON_SIMD_OF_QUATERNION

template <class T>
static T simd_dot(simd::detail::PlainQuaternion<T> p, simd::detail::PlainQuaternion<T> q) {
  return simd::dot(p, q);
}

GNOMON_SIMD_C_NAME(conjugate)
GNOMON_SIMD_C_NAME(act)
GNOMON_SIMD_C_NAME(slerp)
GNOMON_SIMD_C_NAME(slerp_longest)
GNOMON_SIMD_C_NAME(bezier)
GNOMON_SIMD_C_NAME(spline)
