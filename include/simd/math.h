// The C library's real functions, lane by lane.
#pragma once

#include "base.h"

namespace simd::detail {

// The C library has no half functions.
template <class T>
static auto widen(T x) {
  return static_cast<std::conditional_t<sizeof(T) < sizeof(float), float, T>>(x);
}

static inline double sinpi(double x) {
  const double turn = ::remainder(x, 2.0);  // Exact, which puts the zeros on the integers.
  return ::sin(M_PI * (::fabs(turn) > 0.5 ? ::copysign(1.0, turn) - turn : turn));
}
static inline double cospi(double x) { return sinpi(0.5 - ::fabs(::remainder(x, 2.0))); }
static inline double tanpi(double x) { return sinpi(x) / cospi(x); }
static inline double exp10(double x) { return ::pow(10.0, x); }

}  // namespace simd::detail

namespace simd {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define GNOMON_SIMD_LANES(name, function)                                                                  \
  template <class... A>                                                                                    \
  static auto name(A... a) -> detail::Real<A...> {                                                         \
    return detail::map<detail::Real<A...>>([](auto... x) { return function(detail::widen(x)...); }, a...); \
  }
#define GNOMON_SIMD_TEST(name)                                                                                       \
  template <class V, class = detail::RealVector<V>>                                                                  \
  static auto name(V v) {                                                                                            \
    return detail::map<V, decltype(v < V{})>([](auto x) { return __builtin_##name(detail::widen(x)) ? -1 : 0; }, v); \
  }
// clang-format off
#define GNOMON_SIMD_LIBM(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atan2) X(atanh) X(cbrt) X(ceil) X(copysign) X(cos) X(cosh) X(erf) \
  X(erfc) X(exp) X(exp2) X(expm1) X(fabs) X(fdim) X(floor) X(fma) X(fmax) X(fmin) X(fmod) X(hypot) X(lgamma) X(log) \
  X(log10) X(log1p) X(log2) X(nextafter) X(pow) X(remainder) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) \
  X(tgamma) X(trunc)
// clang-format on
#define GNOMON_SIMD_FROM_LIBM(name) GNOMON_SIMD_LANES(name, ::name)
// NOLINTEND(bugprone-macro-parentheses)

GNOMON_SIMD_LIBM(GNOMON_SIMD_FROM_LIBM)
GNOMON_SIMD_LANES(sinpi, detail::sinpi)
GNOMON_SIMD_LANES(cospi, detail::cospi)
GNOMON_SIMD_LANES(tanpi, detail::tanpi)
GNOMON_SIMD_LANES(exp10, detail::exp10)
GNOMON_SIMD_TEST(isfinite)
GNOMON_SIMD_TEST(isinf)
GNOMON_SIMD_TEST(isnan)
GNOMON_SIMD_TEST(isnormal)

#undef GNOMON_SIMD_FROM_LIBM
#undef GNOMON_SIMD_LIBM
#undef GNOMON_SIMD_TEST
#undef GNOMON_SIMD_LANES

}  // namespace simd

GNOMON_SIMD_ALIAS(simd_muladd, ::simd::fma)
