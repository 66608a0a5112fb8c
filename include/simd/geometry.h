// Lengths, angles and directions.
#pragma once

#include "common.h"

namespace simd {

template <class V>
static detail::Element<detail::RealVector<V>> dot(V a, detail::Given<V> b) {
  return simd::reduce_add(a * b);
}

template <class V>
static detail::Element<detail::RealVector<V>> length_squared(V v) {
  return simd::dot(v, v);
}

template <class V>
static detail::Element<detail::RealVector<V>> length(V v) {
  return simd::sqrt(simd::dot(v, v));
}

template <class V>
static detail::Element<detail::RealVector<V>> norm_one(V v) {
  return simd::reduce_add(simd::abs(v));
}

template <class V>
static detail::Element<detail::RealVector<V>> norm_inf(V v) {
  return simd::reduce_max(simd::abs(v));
}

template <class V>
static detail::Element<detail::RealVector<V>> distance(V a, detail::Given<V> b) {
  return simd::length(a - b);
}

template <class V>
static detail::Element<detail::RealVector<V>> distance_squared(V a, detail::Given<V> b) {
  return simd::length_squared(a - b);
}

template <class V>
static detail::RealVector<V> normalize(V v) {
  return v / simd::length(v);
}

template <class V>
static detail::RealVector<V> project(V v, detail::Given<V> onto) {
  return simd::dot(v, onto) / simd::dot(onto, onto) * onto;
}

template <class T>
static detail::Vector<T, 3> cross(detail::Vector<T, 3> a, detail::Given<detail::Vector<T, 3>> b) {
  return a.yzx * b.zxy - a.zxy * b.yzx;
}

template <class T>
static detail::Vector<T, 3> cross(detail::Vector<T, 2> a, detail::Given<detail::Vector<T, 2>> b) {
  return {0, 0, a.x * b.y - a.y * b.x};
}

template <class V>
static detail::RealVector<V> reflect(V v, detail::Given<V> normal) {
  return v - 2 * simd::dot(v, normal) * normal;
}

// For unit vectors. Total internal reflection gives zero.
template <class V>
static detail::RealVector<V> refract(V v, detail::Given<V> normal, detail::Element<V> eta) {
  const auto cosine = simd::dot(v, normal);
  const auto k = 1 - eta * eta * (1 - cosine * cosine);
  return k < 0 ? V{} : eta * v - (eta * cosine + simd::sqrt(k)) * normal;
}

}  // namespace simd

GNOMON_SIMD_C_NAMES(dot)
GNOMON_SIMD_C_NAMES(length_squared)
GNOMON_SIMD_C_NAMES(norm_one)
GNOMON_SIMD_C_NAMES(norm_inf)
GNOMON_SIMD_C_NAMES(distance_squared)
GNOMON_SIMD_C_NAMES(cross)
GNOMON_SIMD_C_NAMES(reflect)
GNOMON_SIMD_C_NAMES(refract)
GNOMON_SIMD_VARIANTS(length)
GNOMON_SIMD_VARIANTS(distance)
GNOMON_SIMD_VARIANTS(normalize)
GNOMON_SIMD_VARIANTS(project)
