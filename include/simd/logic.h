// Functions of masks. A lane is true when its highest bit is set, as it is after a comparison.
#pragma once

#include "base.h"

namespace simd::detail {

template <class Mask>
using IfMask = std::enable_if_t<std::is_integral_v<Element<Mask>> && (kWidth<Mask> > 1)>;

template <class T>
static bool highBit(T x) {
  return static_cast<std::make_signed_t<T>>(x) < 0;
}

}  // namespace simd::detail

namespace simd {

template <class Mask, class = detail::IfMask<Mask>>
static bool any(Mask mask) {
  return detail::highBit(__builtin_reduce_or(mask));
}

template <class Mask, class = detail::IfMask<Mask>>
static bool all(Mask mask) {
  return detail::highBit(__builtin_reduce_and(mask));
}

// Each bit from b where the mask has it, and otherwise from a.
template <class V, class Mask, class = detail::IfMask<Mask>>
static V bitselect(V a, detail::Given<V> b, Mask mask) {
  return __builtin_bit_cast(V, (__builtin_bit_cast(Mask, a) & ~mask) | (__builtin_bit_cast(Mask, b) & mask));
}

// Each lane from b where the mask is true, and otherwise from a.
template <class V, class Mask, class = detail::IfMask<Mask>>
static V select(V a, detail::Given<V> b, Mask mask) {
  for (int i = 0; i < detail::kWidth<V>; ++i) a[i] = detail::highBit(mask[i]) ? b[i] : a[i];
  return a;
}

}  // namespace simd

GNOMON_SIMD_C_NAMES(any)
GNOMON_SIMD_C_NAMES(all)
GNOMON_SIMD_C_NAMES(bitselect)
GNOMON_SIMD_C_NAMES(select)
