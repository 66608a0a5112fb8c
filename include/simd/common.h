// Lane-wise functions of scalars and vectors, and reductions.
#pragma once

#include "math.h"

namespace simd {

template <class V>
static detail::Number<V> abs(V v) {
  if constexpr (detail::kReal<V>) {
    return simd::fabs(v);
  } else {
    return detail::map<V>([](auto x) { return x < 0 ? 0UL - x : x; }, v);
  }
}

// As fmin and fmax do, these pass over a NaN.
template <class A, class B>
static detail::Number<A, B> min(A a, B b) {
  return detail::map<detail::Number<A, B>>([](auto x, auto y) { return __builtin_elementwise_min(x, y); }, a, b);
}

template <class A, class B>
static detail::Number<A, B> max(A a, B b) {
  return detail::map<detail::Number<A, B>>([](auto x, auto y) { return __builtin_elementwise_max(x, y); }, a, b);
}

template <class V, class Low, class High>
static detail::Number<V, Low, High> clamp(V v, Low low, High high) {
  return simd::min(simd::max(v, low), high);
}

template <class V>
static detail::Real<V> sign(V v) {
  return detail::map<V>([](auto x) { return (x > 0) - (x < 0); }, v);
}

template <class A, class B, class T>
static detail::Real<A, B, T> mix(A a, B b, T t) {
  return detail::map<detail::Real<A, B, T>>([](auto x, auto y, auto s) { return x + s * (y - x); }, a, b, t);
}
GNOMON_SIMD_ALIAS(lerp, simd::mix)

template <class V>
static detail::Real<V> recip(V v) {
  return detail::Element<V>(1) / v;
}

template <class V>
static detail::Real<V> rsqrt(V v) {
  return simd::recip(simd::sqrt(v));
}

// Always below 1, even for a tiny negative number.
template <class V>
static detail::Real<V> fract(V v) {
  using T = detail::Element<V>;
  constexpr double kGap = sizeof(T) == 2 ? 0x1p-11 : sizeof(T) == 4 ? 0x1p-24 : 0x1p-53;
  return simd::min(v - simd::floor(v), static_cast<T>(1 - kGap));
}

template <class Edge, class V>
static detail::Real<V, Edge> step(Edge edge, V v) {
  return detail::map<detail::Real<V, Edge>>([](auto e, auto x) { return x < e ? 0 : 1; }, edge, v);
}

template <class Low, class High, class V>
static detail::Real<V, Low, High> smoothstep(Low low, High high, V v) {
  const auto smooth = [](auto from, auto to, auto x) {
    const auto t = simd::clamp((x - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
  };
  return detail::map<detail::Real<V, Low, High>>(smooth, low, high, v);
}

template <class V>
static detail::Element<detail::Number<V>> reduce_add(V v) {
  return detail::reduce([](auto x, auto y) { return x + y; }, v);
}

template <class V>
static detail::Element<detail::Number<V>> reduce_min(V v) {
  return detail::reduce([](auto x, auto y) { return simd::min(x, y); }, v);
}

template <class V>
static detail::Element<detail::Number<V>> reduce_max(V v) {
  return detail::reduce([](auto x, auto y) { return simd::max(x, y); }, v);
}

template <class V, class = detail::Number<V>>
static bool equal(V a, detail::Given<V> b) {
  return simd::reduce_max(simd::abs(a != b)) == 0;
}

}  // namespace simd

GNOMON_SIMD_C_NAMES(abs)
GNOMON_SIMD_C_NAMES(min)
GNOMON_SIMD_C_NAMES(max)
GNOMON_SIMD_C_NAMES(clamp)
GNOMON_SIMD_C_NAMES(sign)
GNOMON_SIMD_C_NAMES(mix)
GNOMON_SIMD_C_NAMES(fract)
GNOMON_SIMD_C_NAMES(step)
GNOMON_SIMD_C_NAMES(smoothstep)
GNOMON_SIMD_C_NAMES(reduce_add)
GNOMON_SIMD_C_NAMES(reduce_min)
GNOMON_SIMD_C_NAMES(reduce_max)
GNOMON_SIMD_VARIANTS(recip)
GNOMON_SIMD_VARIANTS(rsqrt)
