// simd_make_float4(xy, z, w) and its kin join scalars and vectors. A lone argument is cut short or padded with zeros.
#pragma once

#include "base.h"

namespace simd::detail {

template <class T, int N, class... Parts>
static constexpr Vector<T, N> make(Parts... parts) {
  static_assert(sizeof...(Parts) == 1 || (kWidth<Parts> + ...) == N, "the parts do not add up to the vector's width");
  if constexpr (((kWidth<Parts> == 1) && ...)) {
    return Vector<T, N>{static_cast<T>(parts)...};
  } else {
    Vector<T, N> result{};
    int filled = 0;
    const auto append = [&](auto part) {
      for (int i = 0; i < kWidth<decltype(part)> && filled < N; ++i) result[filled++] = static_cast<T>(lane(part, i));
    };
    (append(parts), ...);
    return result;
  }
}

}  // namespace simd::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define GNOMON_SIMD_MAKER(function, T, N)          \
  template <class... Parts>                        \
  static constexpr auto function(Parts... parts) { \
    return ::simd::detail::make<T, N>(parts...);   \
  }
#define GNOMON_SIMD_MAKERS(T, name, N)                 \
  GNOMON_SIMD_MAKER(simd_make_##name##N, T, N)         \
  GNOMON_SIMD_MAKER(simd_make_##name##N##_undef, T, N) \
  namespace simd {                                     \
  GNOMON_SIMD_MAKER(make_##name##N, T, N)              \
  }
#define GNOMON_SIMD_ALL_MAKERS(T, name) GNOMON_SIMD_WIDTHS(GNOMON_SIMD_MAKERS, T, name)
#define GNOMON_SIMD_UNTYPED_MAKER(N)                                                 \
  template <class First, class... Parts>                                             \
  static constexpr auto vector##N(First first, Parts... parts) {                     \
    return ::simd::detail::make<::simd::detail::Element<First>, N>(first, parts...); \
  }
// NOLINTEND(bugprone-macro-parentheses)

GNOMON_SIMD_SCALARS(GNOMON_SIMD_ALL_MAKERS)
GNOMON_SIMD_UNTYPED_MAKER(2)
GNOMON_SIMD_UNTYPED_MAKER(3)
GNOMON_SIMD_UNTYPED_MAKER(4)

#undef GNOMON_SIMD_UNTYPED_MAKER
#undef GNOMON_SIMD_ALL_MAKERS
#undef GNOMON_SIMD_MAKERS
#undef GNOMON_SIMD_MAKER
