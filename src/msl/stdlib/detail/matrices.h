// Matrices of C columns and R rows.
// A loop would leave its counter to the driver, and the columns in memory until then.
#define FOR_EACH(count, ...)   \
  {                            \
    {                          \
      constexpr int i = 0;     \
      __VA_ARGS__;             \
    }                          \
    {                          \
      constexpr int i = 1;     \
      __VA_ARGS__;             \
    }                          \
    if constexpr (count > 2) { \
      constexpr int i = 2;     \
      __VA_ARGS__;             \
    }                          \
    if constexpr (count > 3) { \
      constexpr int i = 3;     \
      __VA_ARGS__;             \
    }                          \
  }
#define COLUMNWISE(Result, ...)            \
  {                                        \
    Result result{};                       \
    FOR_EACH(C, result[i] = (__VA_ARGS__)) \
    return result;                         \
  }

namespace metal {

template <class T, int C, int R = C>
struct matrix {
  typedef vec<T, R> __column;
  typedef vec<T, C> __row;
  __column columns[C];

  matrix() = default;
  explicit constexpr matrix(T diagonal) : columns{} { FOR_EACH((C < R ? C : R), columns[i][i] = diagonal) }
  template <int N = C, enable_if_t<N == 2, int> = 0>
  constexpr matrix(__column a, __column b) : columns{a, b} {}
  template <int N = C, enable_if_t<N == 3, int> = 0>
  constexpr matrix(__column a, __column b, __column c) : columns{a, b, c} {}
  template <int N = C, enable_if_t<N == 4, int> = 0>
  constexpr matrix(__column a, __column b, __column c, __column d) : columns{a, b, c, d} {}
  template <class... S, enable_if_t<sizeof...(S) == C * R, int> = 0>
  constexpr matrix(S... scalars) : columns{} {
    int i = 0;
    ((columns[i / R][i % R] = scalars, ++i), ...);
  }
  template <class U, enable_if_t<!__is_same(T, U), int> = 0>
  explicit constexpr matrix(const matrix<U, C, R>& other) : columns{} {
    FOR_EACH(C, columns[i] = __column(other[i]))
  }

  friend constexpr __column operator*(const matrix& stored, vec<T, C> v) {
    const matrix m = stored;  // A CPU overlaps loads that stand together.
    __column sum = m[0] * v[0] + m[1] * v[1];
    if constexpr (C > 2) sum += m[2] * v[2];
    if constexpr (C > 3) sum += m[3] * v[3];
    return sum;
  }
  friend vec<T, C> operator*(__column v, const matrix& m) COLUMNWISE(__row, dot(v, m[i]));
  friend constexpr matrix operator*(const matrix& m, T s) COLUMNWISE(matrix, m[i] * s);
  friend constexpr matrix operator*(T s, const matrix& m) { return m * s; }
  friend constexpr matrix operator/(const matrix& m, T s) COLUMNWISE(matrix, m[i] / s);
  friend constexpr matrix operator+(const matrix& a, const matrix& b) COLUMNWISE(matrix, a[i] + b[i]);
  friend constexpr matrix operator-(const matrix& a, const matrix& b) COLUMNWISE(matrix, a[i] - b[i]);
  friend constexpr matrix operator-(const matrix& m) COLUMNWISE(matrix, -m[i]);
  friend constexpr matrix& operator+=(matrix& a, const matrix& b) { return a = a + b; }
  friend constexpr matrix& operator-=(matrix& a, const matrix& b) { return a = a - b; }
  friend constexpr matrix& operator*=(matrix& m, T s) { return m = m * s; }
  friend constexpr matrix& operator/=(matrix& m, T s) { return m = m / s; }
  friend constexpr matrix& operator*=(matrix& a, const matrix<T, C, C>& b) { return a = a * b; }
  friend __column& operator*=(__column& v, const matrix& m) { return v = v * m; }
  friend packed_vec<T, R>& operator*=(packed_vec<T, R>& v, const matrix& m) { return v = v * m; }
};

template <class T, int K, int R, int C>
constexpr matrix<T, C, R> operator*(const matrix<T, K, R>& a, const matrix<T, C, K>& b) {
  typedef matrix<T, C, R> Product;
  COLUMNWISE(Product, a * b[i])
}

template <class T, int C, int R>
constexpr matrix<T, R, C> transpose(const matrix<T, C, R>& m) {
  matrix<T, R, C> result{};
  FOR_EACH(C, constexpr int column = i; FOR_EACH(R, result[i][column] = m[column][i]))
  return result;
}

template <class T>
T determinant(const matrix<T, 2, 2>& m) {
  return m[0].x * m[1].y - m[1].x * m[0].y;
}
template <class T>
T determinant(const matrix<T, 3, 3>& m) {
  return dot(m[0], cross(m[1], m[2]));
}
template <class T>
T determinant(const matrix<T, 4, 4>& m) {
  const vec<T, 3> a = m[0].xyz, b = m[1].xyz, c = m[2].xyz, d = m[3].xyz;
  return dot(cross(a, b), c * m[3].w - d * m[2].w) + dot(cross(c, d), a * m[1].w - b * m[0].w);
}

}  // namespace metal

#define NAME(scalar, C, R)                                                              \
  typedef metal::matrix<scalar, C, R> matrix_##scalar##C##x##R, simd_##scalar##C##x##R; \
  static_assert(sizeof(simd_##scalar##C##x##R) == C * sizeof(scalar##R));               \
  namespace metal {                                                                     \
  typedef matrix<scalar, C, R> scalar##C##x##R;                                         \
  }
#define NAMES(scalar, C) NAME(scalar, C, 2) NAME(scalar, C, 3) NAME(scalar, C, 4)
NAMES(float, 2)
NAMES(float, 3)
NAMES(float, 4)
NAMES(half, 2)
NAMES(half, 3)
NAMES(half, 4)
#undef NAME
#undef NAMES
#undef FOR_EACH
#undef COLUMNWISE
