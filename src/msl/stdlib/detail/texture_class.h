// One texture type: see textures.h. lower/textures.cpp finds the arguments by the names of their parameters.
#if AXES == 1
#define ALONG_AXES(scalar) scalar
#else
#define ALONG_AXES(scalar) JOIN(scalar, AXES)
#endif

#ifdef IS_ARRAY
#define LAYER , uint array
#else
#define LAYER
#endif

#ifdef IS_CUBE
#define POINT sampler s, float3 coord
#define TEXEL(scalar) ALONG_AXES(scalar) coord, uint face LAYER
#define OFFSET
#define GRADIENT gradientcube
#else
#define POINT sampler s, ALONG_AXES(float) coord
#define TEXEL(scalar) ALONG_AXES(scalar) coord LAYER
#define OFFSET , ALONG_AXES(int) offset = 0
#define GRADIENT JOIN(JOIN(gradient, AXES), d)
#endif

#if defined(IS_MULTISAMPLE)
#define PLANE , uint sample
#elif defined(IS_BUFFER)
#define PLANE
#else
#define PLANE , uint lod = 0
#define IS_FILTERED
#endif

#define NEEDS(condition, message) const __attribute__((diagnose_if(!(condition), message, "error")))
#define SAMPLES NEEDS(A == access::sample, "only a texture with access::sample can be sampled")
#define READS NEEDS(A != access::write, "a texture with access::write cannot be read")
#define WRITES NEEDS(A >= access::write, "only a texture with access::write or access::read_write can be written")
#define UPDATES NEEDS(A == access::read_write, "this needs a texture with access::read_write")

#ifdef IS_FILTERED
template <class T, access A = access::sample, memory_coherence = memory_coherence_threadgroup>
#else
template <class T, access A = access::read, memory_coherence = memory_coherence_threadgroup>
#endif
struct NAME {
  ulong __handle;

#ifdef IS_DEPTH
  static_assert(__is_same(T, float), "a depth texture holds float");
  typedef T __texel;
#else
  static_assert(__is_arithmetic(T) && !__is_same(T, bfloat) && (sizeof(T) == 2 || sizeof(T) == 4),
                "a texture holds half, float, short, ushort, int or uint");
  typedef vec<T, 4> __texel;
#endif

#define SAMPLING(name, ...)                                                               \
  __texel name(__VA_ARGS__ OFFSET) SAMPLES;                                               \
  __texel name(__VA_ARGS__, bias bias_option OFFSET) SAMPLES;                             \
  __texel name(__VA_ARGS__, level level_option OFFSET) SAMPLES;                           \
  __texel name(__VA_ARGS__, min_lod_clamp clamp_option OFFSET) SAMPLES;                   \
  __texel name(__VA_ARGS__, bias bias_option, min_lod_clamp clamp_option OFFSET) SAMPLES; \
  __texel name(__VA_ARGS__, GRADIENT gradient_option OFFSET) SAMPLES;                     \
  __texel name(__VA_ARGS__, GRADIENT gradient_option, min_lod_clamp clamp_option OFFSET) SAMPLES;

#if defined(IS_FILTERED) && AXES == 1
  __texel sample(POINT LAYER) SAMPLES;
#elif defined(IS_FILTERED)
  SAMPLING(sample, POINT LAYER)
  float calculate_clamped_lod(POINT) SAMPLES;
  float calculate_unclamped_lod(POINT) SAMPLES;
#ifdef IS_DEPTH
  SAMPLING(sample_compare, POINT LAYER, float compare_value)
  vec<T, 4> gather(POINT LAYER OFFSET) SAMPLES;
  vec<T, 4> gather_compare(POINT LAYER, float compare_value OFFSET) SAMPLES;
#elif AXES == 2
  vec<T, 4> gather(POINT LAYER OFFSET, component channel = component::x) SAMPLES;
#endif
#endif

#define MODIFICATION(name, scalar, ...)                \
  T __msl_atomic_##name(TEXEL(scalar), T value) const; \
  __texel atomic_##name(TEXEL(scalar), __texel color) UPDATES { return __msl_atomic_##name(__VA_ARGS__, color.x); }
#define ATOMICS(scalar, ...)                                                                            \
  MODIFICATION(exchange, scalar, __VA_ARGS__)                                                           \
  MODIFICATION(fetch_add, scalar, __VA_ARGS__)                                                          \
  MODIFICATION(fetch_sub, scalar, __VA_ARGS__)                                                          \
  MODIFICATION(fetch_min, scalar, __VA_ARGS__)                                                          \
  MODIFICATION(fetch_max, scalar, __VA_ARGS__)                                                          \
  MODIFICATION(fetch_and, scalar, __VA_ARGS__)                                                          \
  MODIFICATION(fetch_or, scalar, __VA_ARGS__)                                                           \
  MODIFICATION(fetch_xor, scalar, __VA_ARGS__)                                                          \
  T __msl_atomic_load(TEXEL(scalar)) const;                                                             \
  void __msl_atomic_store(TEXEL(scalar), T value) const;                                                \
  T __msl_atomic_compare_exchange(TEXEL(scalar), T value, T expected) const;                            \
  __texel atomic_load(TEXEL(scalar)) UPDATES { return __msl_atomic_load(__VA_ARGS__); }                 \
  void atomic_store(TEXEL(scalar), __texel color) UPDATES { __msl_atomic_store(__VA_ARGS__, color.x); } \
  bool atomic_compare_exchange_weak(TEXEL(scalar), __texel* expected, __texel color) UPDATES {          \
    const T wanted = expected->x;                                                                       \
    *expected = __msl_atomic_compare_exchange(__VA_ARGS__, color.x, wanted);                            \
    return expected->x == wanted;                                                                       \
  }

#if defined(IS_CUBE) && defined(IS_ARRAY)
#define TEXEL_ARGUMENTS coord, face, array
#elif defined(IS_CUBE)
#define TEXEL_ARGUMENTS coord, face
#elif defined(IS_ARRAY)
#define TEXEL_ARGUMENTS coord, array
#else
#define TEXEL_ARGUMENTS coord
#endif

  // With one axis, any integer converts to the coordinate.
  __texel read(TEXEL(uint) PLANE) READS;
#if AXES > 1
  template <class = void>  // So that braces and scalars choose the overload above.
  __texel read(TEXEL(ushort) PLANE) READS;
#endif
#if !defined(IS_DEPTH) && !defined(IS_MULTISAMPLE)
  void write(__texel color, TEXEL(uint) PLANE) WRITES;
  void fence() UPDATES;
  ATOMICS(uint, TEXEL_ARGUMENTS)
#if AXES > 1
  template <class = void>
  void write(__texel color, TEXEL(ushort) PLANE) WRITES;
  ATOMICS(ushort, TEXEL_ARGUMENTS)
#endif
#endif

#ifdef IS_FILTERED
#define SIZE(name) uint name(uint lod = 0) const;
  uint get_num_mip_levels() const;
#else
#define SIZE(name) uint name() const;
#endif
  SIZE(get_width)
#if AXES > 1
  SIZE(get_height)
#endif
#if AXES > 2
  SIZE(get_depth)
#endif
#ifdef IS_ARRAY
  uint get_array_size() const;
#endif
#ifdef IS_MULTISAMPLE
  uint get_num_samples() const;
#endif
};

template <class T, access A, memory_coherence C>
bool is_null_texture(NAME<T, A, C> texture);
static_assert(sizeof(NAME<float>) == 8);

#undef ALONG_AXES
#undef LAYER
#undef POINT
#undef TEXEL
#undef TEXEL_ARGUMENTS
#undef OFFSET
#undef GRADIENT
#undef PLANE
#undef NEEDS
#undef SAMPLES
#undef READS
#undef WRITES
#undef UPDATES
#undef SAMPLING
#undef MODIFICATION
#undef ATOMICS
#undef SIZE
#undef NAME
#undef AXES
#undef IS_FILTERED
#undef IS_DEPTH
#undef IS_ARRAY
#undef IS_CUBE
#undef IS_MULTISAMPLE
#undef IS_BUFFER
