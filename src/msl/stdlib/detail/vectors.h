// Vectors. The front end gives them swizzles, and the lowering knows their constructors and operators, whose bodies
// here serve only constant expressions.
namespace metal {

template <class T, int N>
struct __vector_operators {
  typedef vec<T, N> V;

#define COMPONENTWISE(Result, expression)                 \
  {                                                       \
    Result result(0);                                     \
    for (int i = 0; i < N; ++i) result[i] = (expression); \
    return result;                                        \
  }
#define ARITHMETIC(op)                                                     \
  friend constexpr V operator op(V a, V b) COMPONENTWISE(V, a[i] op b[i]); \
  friend constexpr V& operator op## = (V & a, V b) { return a = a op b; }  \
  friend packed_vec<T, N>& operator op## = (packed_vec<T, N> & a, V b);
#define COMPARISON(op) friend constexpr Mask operator op(V a, V b) COMPONENTWISE(Mask, a[i] op b[i]);
  typedef vec<bool, N> Mask;

  // clang-format off
  ARITHMETIC(+) ARITHMETIC(-) ARITHMETIC(*) ARITHMETIC(/) ARITHMETIC(%)
  ARITHMETIC(&) ARITHMETIC(|) ARITHMETIC(^) ARITHMETIC(<<) ARITHMETIC(>>)
  COMPARISON(==) COMPARISON(!=) COMPARISON(<) COMPARISON(<=) COMPARISON(>) COMPARISON(>=) COMPARISON(&&) COMPARISON(||)
  friend constexpr V operator+(V a) { return a; }
  // clang-format on
  friend constexpr V operator-(V a) COMPONENTWISE(V, -a[i]);
  friend constexpr V operator~(V a) COMPONENTWISE(V, ~a[i]);
  friend constexpr Mask operator!(V a) COMPONENTWISE(Mask, !a[i]);
  friend V& operator++(V& a);
  friend V& operator--(V& a);
  friend V operator++(V& a, int);
  friend V operator--(V& a, int);

  // A shift's count may have another type.
  template <class U>
  friend V operator<<(V a, vec<U, N> count);
  template <class U>
  friend V operator>>(V a, vec<U, N> count);
  template <class U>
  friend V& operator<<=(V& a, vec<U, N> count);
  template <class U>
  friend V& operator>>=(V& a, vec<U, N> count);
#undef COMPONENTWISE
#undef ARITHMETIC
#undef COMPARISON
};

#define MEMBERS(Self, Other, N, ...)                                       \
  T __elements[N];                                                         \
  typedef vec<T, 2> __vec2;                                                \
  typedef vec<T, 3> __vec3;                                                \
  typedef vec<T, 4> __vec4;                                                \
  Self() = default;                                                        \
  constexpr Self(T s) : __elements{} {                                     \
    for (T& element : __elements) element = s;                             \
  }                                                                        \
  constexpr Self(const Other<T, N>& v) : __elements{__VA_ARGS__} {}        \
  template <class U, enable_if_t<!__is_same(T, U), int> = 0>               \
  explicit constexpr Self(vec<U, N> v) : __elements{__VA_ARGS__} {}        \
  template <class U, enable_if_t<!__is_same(T, U), int> = 0>               \
  explicit constexpr Self(packed_vec<U, N> v) : __elements{__VA_ARGS__} {} \
  template <int M, enable_if_t<(M > N), int> = 0>                          \
  explicit constexpr Self(vec<T, M> v) : __elements{__VA_ARGS__} {}        \
  template <class = void>                                                  \
  Self(const volatile Self& v);                                            \
  template <class = void>                                                  \
  void operator=(Self v) volatile;                                         \
  constexpr Self(T x, T y) : __elements{x, y} {}

// Constructors with too few components are for braces. The checks refuse them in parentheses.
#define VECTORS(Self, Other, alignment2, alignment4)                                                        \
  template <class T>                                                                                        \
  struct alignas(alignment2 * sizeof(T)) Self<T, 2> : __vector_operators<T, 2> {                            \
    MEMBERS(Self, Other, 2, __convert<T>(v[0]), __convert<T>(v[1]))                                         \
  };                                                                                                        \
  template <class T>                                                                                        \
  struct alignas(alignment4 * sizeof(T)) Self<T, 3> : __vector_operators<T, 3> {                            \
    MEMBERS(Self, Other, 3, __convert<T>(v[0]), __convert<T>(v[1]), __convert<T>(v[2]))                     \
    constexpr Self(T x, T y, T z) : __elements{x, y, z} {}                                                  \
    constexpr Self(__vec2 xy, T z) : __elements{xy[0], xy[1], z} {}                                         \
    constexpr Self(T x, __vec2 yz) : __elements{x, yz[0], yz[1]} {}                                         \
  };                                                                                                        \
  template <class T>                                                                                        \
  struct alignas(alignment4 * sizeof(T)) Self<T, 4> : __vector_operators<T, 4> {                            \
    MEMBERS(Self, Other, 4, __convert<T>(v[0]), __convert<T>(v[1]), __convert<T>(v[2]), __convert<T>(v[3])) \
    constexpr Self(T x, T y, T z) : __elements{x, y, z} {}                                                  \
    constexpr Self(T x, T y, T z, T w) : __elements{x, y, z, w} {}                                          \
    constexpr Self(__vec2 xy, T z, T w) : __elements{xy[0], xy[1], z, w} {}                                 \
    constexpr Self(T x, __vec2 yz, T w) : __elements{x, yz[0], yz[1], w} {}                                 \
    constexpr Self(T x, T y, __vec2 zw) : __elements{x, y, zw[0], zw[1]} {}                                 \
    constexpr Self(__vec2 xy, __vec2 zw) : __elements{xy[0], xy[1], zw[0], zw[1]} {}                        \
    constexpr Self(__vec3 xyz, T w) : __elements{xyz[0], xyz[1], xyz[2], w} {}                              \
    constexpr Self(T x, __vec3 yzw) : __elements{x, yzw[0], yzw[1], yzw[2]} {}                              \
  };
VECTORS(vec, packed_vec, 2, 4)
VECTORS(packed_vec, vec, 1, 1)
#undef MEMBERS
#undef VECTORS
}  // namespace metal

// The assertions also instantiate the classes, once and for all.
#define NAME(scalar, N)                                                             \
  typedef metal::vec<scalar, N> scalar##N, vector_##scalar##N, simd_##scalar##N;    \
  typedef metal::packed_vec<scalar, N> packed_##scalar##N, simd_packed_##scalar##N; \
  static_assert(sizeof(scalar##N) == sizeof(scalar) * (N == 3 ? 4 : N));            \
  static_assert(sizeof(packed_##scalar##N) == sizeof(scalar) * N);                  \
  namespace metal {                                                                 \
  using ::scalar##N, ::packed_##scalar##N;                                          \
  }
#define NAMES(scalar) NAME(scalar, 2) NAME(scalar, 3) NAME(scalar, 4)
NAMES(bool)
NAMES(char)
NAMES(uchar)
NAMES(short)
NAMES(ushort)
NAMES(int)
NAMES(uint)
NAMES(long)
NAMES(ulong)
NAMES(bfloat)
NAMES(half)
NAMES(float)
#undef NAME
#undef NAMES
using metal::vec;
