// Type traits, numeric_limits, array and the other utilities.
namespace std {
template <class T>
class initializer_list {
  const T* __first = nullptr;
  size_t __size = 0;

 public:
  constexpr const T* begin() const { return __first; }
  constexpr const T* end() const { return __first + __size; }
  constexpr size_t size() const { return __size; }
};
}  // namespace std

template <class T, class U>
T as_type(U value) __attribute__((diagnose_if(sizeof(T) != sizeof(U), "as_type needs two types of one size", "error")));

template <class T>
bool is_function_constant_defined(const T& name);

namespace metal {
using ::as_type, ::is_function_constant_defined, std::initializer_list;

template <class T, int N>
struct vec;
template <class T, int N>
struct packed_vec;

template <class T, T V>
struct integral_constant {
  typedef T value_type;
  typedef integral_constant type;
  static constexpr T value = V;
  constexpr operator T() const { return V; }
  constexpr T operator()() const { return V; }
};
template <bool B>
using bool_constant = integral_constant<bool, B>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <bool B, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  typedef T type;
};
template <bool B, class T = void>
using enable_if_t = typename enable_if<B, T>::type;

template <bool B, class T, class U>
struct conditional : enable_if<true, U> {};
template <class T, class U>
struct conditional<true, T, U> : enable_if<true, T> {};
template <bool B, class T, class U>
using conditional_t = typename conditional<B, T, U>::type;

template <class...>
using void_t = void;
template <class T>
T&& declval();

// Keeps a parameter out of template argument deduction.
template <class T>
using __exactly = enable_if_t<true, T>;

// Clang has no conversion between half and bfloat.
template <class T, class U>
constexpr T __convert(U value) {
  return T(conditional_t<__is_floating_point(U), float, U>(value));
}

// Also strips the address space.
template <class T>
T __by_value(T);

template <class T>
struct __components : integral_constant<int, 1> {
  typedef T scalar;
};
template <class T, int N>
struct __components<vec<T, N>> : integral_constant<int, N> {
  typedef T scalar;
};
template <class T, int N>
struct __components<packed_vec<T, N>> : __components<vec<T, N>> {};

#define TRANSFORMATION(name, ...)                \
  template <class T>                             \
  struct name : enable_if<true, __VA_ARGS__> {}; \
  template <class T>                             \
  using name##_t = typename name<T>::type;
TRANSFORMATION(remove_const, __remove_const(T))
TRANSFORMATION(remove_volatile, __remove_volatile(T))
TRANSFORMATION(remove_cv, __remove_cv(T))
TRANSFORMATION(remove_reference, __remove_reference_t(T))
TRANSFORMATION(remove_pointer, __remove_pointer(T))
TRANSFORMATION(remove_extent, __remove_extent(T))
TRANSFORMATION(remove_all_extents, __remove_all_extents(T))
TRANSFORMATION(remove_addrspace, decltype(__by_value(declval<T>())))
TRANSFORMATION(add_const, const T)
TRANSFORMATION(add_volatile, volatile T)
TRANSFORMATION(add_cv, const volatile T)
TRANSFORMATION(add_pointer, __add_pointer(T))
TRANSFORMATION(add_lvalue_reference, __add_lvalue_reference(T))
TRANSFORMATION(add_rvalue_reference, __add_rvalue_reference(T))
TRANSFORMATION(decay, __decay(T))
TRANSFORMATION(underlying_type, __underlying_type(T))
TRANSFORMATION(make_signed, __make_signed(T))
TRANSFORMATION(make_unsigned, __make_unsigned(T))
TRANSFORMATION(make_scalar, typename __components<__remove_cv(T)>::scalar)
#undef TRANSFORMATION
template <class T, int N>
struct make_signed<vec<T, N>> : enable_if<true, vec<__make_signed(T), N>> {};
template <class T, int N>
struct make_unsigned<vec<T, N>> : enable_if<true, vec<__make_unsigned(T), N>> {};

#define PROPERTY(name, ...)                      \
  template <class T>                             \
  struct name : bool_constant<(__VA_ARGS__)> {}; \
  template <class T>                             \
  constexpr bool name##_v = name<T>::value;
PROPERTY(is_void, __is_void(T))
PROPERTY(is_array, __is_array(T))
PROPERTY(is_class, __is_class(T) && __components<__remove_cv(T)>::value == 1)
PROPERTY(is_enum, __is_enum(T))
PROPERTY(is_union, __is_union(T))
PROPERTY(is_const, __is_const(T))
PROPERTY(is_volatile, __is_volatile(T))
PROPERTY(is_pointer, __is_pointer(T))
PROPERTY(is_reference, __is_reference(T))
PROPERTY(is_lvalue_reference, __is_lvalue_reference(T))
PROPERTY(is_rvalue_reference, __is_rvalue_reference(T))
PROPERTY(is_empty, __is_empty(T))
PROPERTY(is_trivially_copyable, __is_trivially_copyable(T))
PROPERTY(is_scalar, __is_scalar(T))
PROPERTY(is_vector, __components<__remove_cv(T)>::value > 1)
PROPERTY(is_arithmetic, __is_arithmetic(make_scalar_t<T>))
PROPERTY(is_integral, __is_integral(make_scalar_t<T>))
PROPERTY(is_floating_point, __is_floating_point(make_scalar_t<T>))
PROPERTY(is_signed, __is_signed(make_scalar_t<T>))
PROPERTY(is_unsigned, __is_unsigned(make_scalar_t<T>))
#undef PROPERTY

#define RELATION(name)                            \
  template <class T, class U>                     \
  struct name : bool_constant<__##name(T, U)> {}; \
  template <class T, class U>                     \
  constexpr bool name##_v = __##name(T, U);
RELATION(is_same)
RELATION(is_base_of)
RELATION(is_convertible)
#undef RELATION

template <class... B>
struct conjunction : bool_constant<(B::value && ...)> {};
template <class... B>
struct disjunction : bool_constant<(B::value || ...)> {};
template <class B>
struct negation : bool_constant<!B::value> {};
template <class... B>
constexpr bool conjunction_v = conjunction<B...>::value;
template <class... B>
constexpr bool disjunction_v = disjunction<B...>::value;
template <class T>
struct vec_elements : integral_constant<int, __components<__remove_cv(T)>::value> {};

template <class T>
constexpr remove_reference_t<T>&& move(T&& value) {
  return static_cast<remove_reference_t<T>&&>(value);
}
template <class T>
constexpr T&& forward(remove_reference_t<T>& value) {
  return static_cast<T&&>(value);
}

template <class T>
struct numeric_limits {
  static constexpr bool is_specialized = __is_arithmetic(T);
  static constexpr bool is_signed = __is_signed(T);
  static constexpr bool is_integer = __is_integral(T);
  static constexpr bool is_exact = is_integer;
  static constexpr bool has_infinity = !is_integer;
  static constexpr bool has_quiet_NaN = !is_integer;
  static constexpr bool __is_half = __is_same(T, half);
  static constexpr bool __is_brain = __is_same(T, bfloat);
  static constexpr int radix = 2;
  static constexpr int __float_digits = __is_half ? HALF_MANT_DIG : __is_brain ? BFLT_MANT_DIG : FLT_MANT_DIG;
  static constexpr int digits = __is_same(T, bool) ? 1 : is_integer ? 8 * sizeof(T) - is_signed : __float_digits;
  static constexpr int min_exponent = is_integer ? 0 : __is_half ? HALF_MIN_EXP : FLT_MIN_EXP;
  static constexpr int max_exponent = is_integer ? 0 : __is_half ? HALF_MAX_EXP : FLT_MAX_EXP;

  static constexpr T max() {
    return is_integer ? T(ULONG_MAX >> (64 - digits)) : T(__is_half ? HALF_MAX : __is_brain ? BFLT_MAX : FLT_MAX);
  }
  static constexpr T lowest() { return is_signed ? T(-max() - is_integer) : T(0); }
  static constexpr T min() { return is_integer ? lowest() : T(__is_half ? HALF_MIN : FLT_MIN); }
  static constexpr T epsilon() { return T(2.0 / (1 << __float_digits)); }
  static constexpr T denorm_min() { return T(__is_half ? 0x1p-24 : __is_brain ? 0x1p-133 : 0x1p-149); }
  static constexpr T round_error() { return T(0.5); }
  static constexpr T infinity() { return T(is_integer ? 0 : INFINITY); }
  static constexpr T quiet_NaN() { return T(is_integer ? 0 : NAN); }
};

// The front end gives it, vectors and matrices their subscripts.
template <class T, size_t N>
struct array {
  T __elements[N];

  typedef T value_type;
  constexpr size_t size() const { return N; }
  constexpr size_t max_size() const { return N; }
  constexpr bool empty() const { return N == 0; }
#define ACCESSORS(space)                                     \
  constexpr space T* data() space { return __elements; }     \
  constexpr space T* begin() space { return __elements; }    \
  constexpr space T* end() space { return __elements + N; }  \
  constexpr space T& front() space { return __elements[0]; } \
  constexpr space T& back() space { return __elements[N - 1]; }
  ACCESSORS(thread)
  ACCESSORS(const thread)
  ACCESSORS(device)
  ACCESSORS(const device)
  ACCESSORS(constant)
  ACCESSORS(threadgroup)
#undef ACCESSORS
};

template <class T>
struct array_ref {
  const T* __first = nullptr;
  size_t __size = 0;

  constexpr array_ref() = default;
  constexpr array_ref(const T* first, size_t size) : __first(first), __size(size) {}
  template <size_t N>
  constexpr array_ref(const T (&elements)[N]) : array_ref(elements, N) {}
  template <size_t N>
  constexpr array_ref(const array<T, N>& elements) : array_ref(elements.__elements, N) {}
  constexpr size_t size() const { return __size; }
  constexpr size_t length() const { return __size; }
  constexpr bool empty() const { return __size == 0; }
  constexpr const T& operator[](size_t index) const { return __first[index]; }
};
template <class T>
constexpr array_ref<T> make_array_ref(const T* first, size_t size) {
  return {first, size};
}
template <class T, size_t N>
constexpr array_ref<T> make_array_ref(const T (&elements)[N]) {
  return elements;
}
template <class T, size_t N>
constexpr array_ref<T> make_array_ref(const array<T, N>& elements) {
  return elements;
}

// Metal's promise that a value is the same in every thread changes no result.
template <class T>
using uniform = T;
template <class T>
constexpr T make_uniform(T value) {
  return value;
}
}  // namespace metal
