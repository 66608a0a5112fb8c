// Conversions between element types: simd_float(v), simd_uchar_sat(v), simd_int_rte(v), simd::convert<T>(v).
#pragma once

#include <limits>

#include "math.h"

namespace simd {

template <class T, class V>
static typename detail::Shape<detail::Number<V>>::template With<T> convert(V v) {
  return detail::map<V, typename detail::Shape<V>::template With<T>>([](auto x) { return static_cast<T>(x); }, v);
}

// Clamps to the range of T. A NaN gives zero.
template <class T, class V>
static typename detail::Shape<detail::Number<V>>::template With<T> convert_sat(V v) {
  const auto saturate = [](auto x) -> T {
    using Limits = std::numeric_limits<T>;
    const auto wide = static_cast<long double>(x);  // Holds every 64-bit integer.
    if (wide <= Limits::min()) return Limits::min();
    if (wide >= Limits::max()) return Limits::max();
    return __builtin_isnan(wide) ? 0 : static_cast<T>(x);
  };
  return detail::map<V, typename detail::Shape<V>::template With<T>>(saturate, v);
}

}  // namespace simd

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define GNOMON_SIMD_CONVERSION(T, name)              \
  GNOMON_SIMD_ALIAS(simd_##name, ::simd::convert<T>) \
  GNOMON_SIMD_ALIAS(vector_##name, ::simd::convert<T>)
#define GNOMON_SIMD_TO_INTEGER(T, name)                        \
  GNOMON_SIMD_ALIAS(simd_##name##_sat, ::simd::convert_sat<T>) \
  template <class V>                                           \
  static auto simd_##name##_rte(V v) {                         \
    return ::simd::convert<T>(::simd::rint(v));                \
  }
// NOLINTEND(bugprone-macro-parentheses)

GNOMON_SIMD_SCALARS(GNOMON_SIMD_CONVERSION)
GNOMON_SIMD_INTEGERS(GNOMON_SIMD_TO_INTEGER)

#undef GNOMON_SIMD_TO_INTEGER
#undef GNOMON_SIMD_CONVERSION
