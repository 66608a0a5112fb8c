// Functions across the threads of a SIMD group or a quad.
namespace metal {

uint __simd_lane();
uint __simd_size();
uint4 __ballot(bool value);
bool simd_all(bool value);
bool simd_any(bool value);
bool simd_is_first();
bool simd_is_helper_thread();
bool quad_is_helper_thread();

#define ACROSS(name, ...) \
  template <class T>      \
  T name(T data __VA_OPT__(, ) __VA_ARGS__)
ACROSS(simd_sum);
ACROSS(simd_product);
ACROSS(simd_min);
ACROSS(simd_max);
ACROSS(simd_and);
ACROSS(simd_or);
ACROSS(simd_xor);
ACROSS(simd_prefix_inclusive_sum);
ACROSS(simd_prefix_exclusive_sum);
ACROSS(simd_prefix_inclusive_product);
ACROSS(simd_prefix_exclusive_product);
ACROSS(simd_broadcast_first);
ACROSS(simd_broadcast, ushort lane);
ACROSS(simd_shuffle, ushort lane);
ACROSS(simd_shuffle_xor, ushort mask);
ACROSS(__quad_swap, uint direction);

ACROSS(quad_shuffle_xor, ushort mask) {
  const T across = __quad_swap(data, 0), down = __quad_swap(data, 1), opposite = __quad_swap(data, 2);
  return mask & 2 ? (mask & 1 ? opposite : down) : (mask & 1 ? across : data);
}
ACROSS(quad_shuffle, ushort lane) { return quad_shuffle_xor(data, lane ^ __simd_lane()); }
ACROSS(quad_broadcast, ushort lane) { return quad_shuffle(data, lane); }

// A lane with no source keeps its value, or takes one from the filling.
#define SHUFFLES(group, size)                                                                                         \
  ACROSS(group##_shuffle_rotate_down, ushort delta) { return group##_shuffle(data, (__simd_lane() + delta) % size); } \
  ACROSS(group##_shuffle_rotate_up, ushort delta) { return group##_shuffle(data, (__simd_lane() - delta) % size); }   \
  ACROSS(group##_shuffle_down, ushort delta) {                                                                        \
    const uint lane = __simd_lane() % size;                                                                           \
    return group##_shuffle(data, lane + delta < size ? lane + delta : lane);                                          \
  }                                                                                                                   \
  ACROSS(group##_shuffle_up, ushort delta) {                                                                          \
    const uint lane = __simd_lane() % size;                                                                           \
    return group##_shuffle(data, lane >= delta ? lane - delta : lane);                                                \
  }                                                                                                                   \
  ACROSS(group##_shuffle_and_fill_down, T filling, ushort delta, ushort modulo = size) {                              \
    const uint place = __simd_lane() % modulo, source = __simd_lane() - place + (place + delta) % modulo;             \
    const T own = group##_shuffle(data, source % size), other = group##_shuffle(filling, source % size);              \
    return place + delta < modulo ? own : other;                                                                      \
  }                                                                                                                   \
  ACROSS(group##_shuffle_and_fill_up, T filling, ushort delta, ushort modulo = size) {                                \
    const uint place = __simd_lane() % modulo, source = __simd_lane() - place + (place - delta) % modulo;             \
    const T own = group##_shuffle(data, source % size), other = group##_shuffle(filling, source % size);              \
    return place >= delta ? own : other;                                                                              \
  }
SHUFFLES(simd, __simd_size())
SHUFFLES(quad, 4)
#undef SHUFFLES

#define VOTE(name, Bits, size)                                      \
  struct name {                                                     \
    typedef Bits vote_t;                                            \
    vote_t __bits;                                                  \
    explicit constexpr name(vote_t bits = 0) : __bits(bits) {}      \
    explicit constexpr operator vote_t() const { return __bits; }   \
    bool all() const { return ulong(~__bits) << (64 - size) == 0; } \
    bool any() const { return ulong(__bits) << (64 - size) != 0; }  \
  };
VOTE(simd_vote, ulong, __simd_size())
VOTE(quad_vote, ushort, 4)
#undef VOTE

inline simd_vote simd_ballot(bool value) { return simd_vote(as_type<ulong>(uint2(__ballot(value).xy))); }
inline simd_vote simd_active_threads_mask() { return simd_ballot(true); }
inline quad_vote quad_ballot(bool value) {
  return quad_vote(__ballot(value)[__simd_lane() / 32] >> (__simd_lane() & 28) & 15);
}
inline quad_vote quad_active_threads_mask() { return quad_ballot(true); }
inline bool quad_any(bool value) { return quad_ballot(value).__bits != 0; }
inline bool quad_all(bool value) { return !quad_any(!value); }
inline uint __first_in_quad() { return ctz(uint(quad_active_threads_mask().__bits)); }
inline bool quad_is_first() { return __simd_lane() % 4 == __first_in_quad(); }
ACROSS(quad_broadcast_first) { return quad_shuffle(data, __first_in_quad()); }

// Combines a start with the values of the active lanes that are both others and in the mask.
template <class T, class Combine>
T __quad_fold(T data, T start, uint lanes, Combine combine) {
  lanes &= quad_active_threads_mask().__bits;
  const auto step = [&](ushort distance) {
    const T other = quad_shuffle_xor(data, distance);
    if (lanes >> ((__simd_lane() ^ distance) & 3) & 1) start = combine(start, other);
  };
  step(1);
  step(2);
  step(3);
  return start;
}
#define FOLD(name, start, lanes, combined)                                           \
  ACROSS(name) {                                                                     \
    return __quad_fold(data, T(start), lanes, [](T a, T b) { return T(combined); }); \
  }
#define BELOW (1U << __simd_lane() % 4) - 1
FOLD(quad_sum, data, 15, a + b)
FOLD(quad_product, data, 15, a* b)
FOLD(quad_min, data, 15, min(a, b))
FOLD(quad_max, data, 15, max(a, b))
FOLD(quad_and, data, 15, a& b)
FOLD(quad_or, data, 15, a | b)
FOLD(quad_xor, data, 15, a ^ b)
FOLD(quad_prefix_inclusive_sum, data, BELOW, a + b)
FOLD(quad_prefix_exclusive_sum, 0, BELOW, a + b)
FOLD(quad_prefix_inclusive_product, data, BELOW, a* b)
FOLD(quad_prefix_exclusive_product, 1, BELOW, a* b)
#undef FOLD
#undef BELOW
#undef ACROSS

// Metal spreads these over 32 threads. Groups here may be smaller, so each thread holds the whole matrix.
template <class T, int C, int R = C>
struct simdgroup_matrix {
  T __rows[R][C];

  simdgroup_matrix() = default;
  explicit simdgroup_matrix(T diagonal) {
    for (int i = 0; i < R * C; ++i) __rows[i / C][i % C] = i / C == i % C ? diagonal : T(0);
  }
};
typedef simdgroup_matrix<half, 8> simdgroup_half8x8;
typedef simdgroup_matrix<bfloat, 8> simdgroup_bfloat8x8;
typedef simdgroup_matrix<float, 8> simdgroup_float8x8;

template <class T, int C, int R = C, class U>
simdgroup_matrix<T, C, R> make_filled_simdgroup_matrix(U value) {
  simdgroup_matrix<T, C, R> result;
  for (int i = 0; i < R * C; ++i) result.__rows[i / C][i % C] = T(value);
  return result;
}

inline ulong __element_index(uint row, uint column, ulong stride, ulong2 origin, bool transposed) {
  return (origin.y + (transposed ? column : row)) * stride + origin.x + (transposed ? row : column);
}
template <class T, int C, int R>
void simdgroup_load(simdgroup_matrix<T, C, R>& to, const __exactly<T>* from, ulong stride = C, ulong2 origin = 0,
                    bool transposed = false) {
  for (int i = 0; i < R * C; ++i)
    to.__rows[i / C][i % C] = from[__element_index(i / C, i % C, stride, origin, transposed)];
}
template <class T, int C, int R>
void simdgroup_store(const simdgroup_matrix<T, C, R>& from, __exactly<T>* to, ulong stride = C, ulong2 origin = 0,
                     bool transposed = false) {
  for (int i = 0; i < R * C; ++i)
    to[__element_index(i / C, i % C, stride, origin, transposed)] = from.__rows[i / C][i % C];
}

template <class T, class A, class B, class S, int C, int R, int K>
void simdgroup_multiply_accumulate(simdgroup_matrix<T, C, R>& to, simdgroup_matrix<A, K, R> a,
                                   simdgroup_matrix<B, C, K> b, const simdgroup_matrix<S, C, R>& addend) {
  for (int i = 0; i < R * C; ++i) {
    T sum = addend.__rows[i / C][i % C];
    for (int k = 0; k < K; ++k) sum += __convert<T>(a.__rows[i / C][k]) * __convert<T>(b.__rows[k][i % C]);
    to.__rows[i / C][i % C] = sum;
  }
}
template <class T, class A, class B, int C, int R, int K>
void simdgroup_multiply(simdgroup_matrix<T, C, R>& to, const simdgroup_matrix<A, K, R>& a,
                        const simdgroup_matrix<B, C, K>& b) {
  simdgroup_multiply_accumulate(to, a, b, simdgroup_matrix<T, C, R>(0));
}
template <class T, int C, int R, int K>
simdgroup_matrix<T, C, R> operator*(const simdgroup_matrix<T, K, R>& a, const simdgroup_matrix<T, C, K>& b) {
  simdgroup_matrix<T, C, R> product;
  simdgroup_multiply(product, a, b);
  return product;
}

}  // namespace metal
