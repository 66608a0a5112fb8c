// What the function templates share. They are static because the way that wide vectors are passed depends on the
// instruction set, so copies from files with different flags must not be merged.
#pragma once

#include <float.h>
#include <math.h>

#include <type_traits>

#include "vector_types.h"

namespace simd::detail {

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

template <class V>
struct Shape {
  using Element = V;
  template <class U>
  using With = U;
  static constexpr int kWidth = 1;
};

template <class T, int N>
struct Shape<Vector<T, N>> {
  using Element = T;
  template <class U>
  using With = Vector<U, N>;
  static constexpr int kWidth = N;
};

template <class V>
using Element = typename Shape<V>::Element;
template <class V>
constexpr int kWidth = Shape<V>::kWidth;
template <class V>
constexpr bool kReal = std::is_floating_point_v<Element<V>> || std::is_same_v<Element<V>, _Float16>;
template <class V>
constexpr bool kNumeric = kReal<V> || std::is_integral_v<Element<V>>;

// Keeps an argument out of deduction, so that it converts.
template <class T>
using Given = std::enable_if_t<true, T>;

// The type in which arguments meet: the first vector among them, to which scalars spread.
template <class A, class... Rest>
static auto meet() {
  if constexpr (kWidth<A> > 1 || sizeof...(Rest) == 0) {
    return A{};
  } else if constexpr (((kWidth<Rest> > 1) || ...)) {
    return meet<Rest...>();
  } else if constexpr ((kNumeric<A> && ... && kNumeric<Rest>)) {
    return std::common_type_t<A, Rest...>{};
  }
}

template <class... A>
struct Meeting {
  using Type = decltype(meet<A...>());
};

template <class... A>
using Number = typename std::enable_if_t<(kNumeric<A> && ...), Meeting<A...>>::Type;
template <class... A>
using Real = std::enable_if_t<kReal<Number<A...>>, Number<A...>>;
template <class V>
using RealVector = std::enable_if_t<(kWidth<V> > 1), Real<V>>;

template <class V>
static Element<V> lane(V v, [[maybe_unused]] int index) {
  if constexpr (kWidth<V> > 1) {
    return v[index];
  } else {
    return v;
  }
}

// Applies a scalar function to each lane. Arguments are first converted to V's element type.
template <class V, class Result = V, class Function, class... A>
static Result map(Function function, A... arguments) {
  static_assert(((kWidth<A> == 1 || kWidth<A> == kWidth<V>) && ...), "the vectors differ in width");
  if constexpr (kWidth<V> > 1) {
    Result result{};
    for (int i = 0; i < kWidth<V>; ++i) result[i] = function(static_cast<Element<V>>(lane(arguments, i))...);
    return result;
  } else {
    return function(static_cast<V>(arguments)...);
  }
}

template <class V, class Function>
static Element<V> reduce(Function function, V v) {
  Element<V> result = lane(v, 0);
  for (int i = 1; i < kWidth<V>; ++i) result = function(result, lane(v, i));
  return result;
}

}  // namespace simd::detail

// Gives a function a second name.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define GNOMON_SIMD_ALIAS(alias, function)                \
  template <class... A>                                   \
  static auto alias(A... a) -> decltype(function(a...)) { \
    return function(a...);                                \
  }
#define GNOMON_SIMD_C_NAME(name) GNOMON_SIMD_ALIAS(simd_##name, ::simd::name)
// With the name from before the simd_ prefix.
#define GNOMON_SIMD_C_NAMES(name) GNOMON_SIMD_C_NAME(name) GNOMON_SIMD_ALIAS(vector_##name, ::simd::name)
// The fast and precise variants, which are both precise here.
#define GNOMON_SIMD_VARIANTS(name)                     \
  GNOMON_SIMD_C_NAMES(name)                            \
  GNOMON_SIMD_ALIAS(simd_fast_##name, ::simd::name)    \
  GNOMON_SIMD_ALIAS(simd_precise_##name, ::simd::name) \
  namespace simd::fast {                               \
  using simd::name;                                    \
  }                                                    \
  namespace simd::precise {                            \
  using simd::name;                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
