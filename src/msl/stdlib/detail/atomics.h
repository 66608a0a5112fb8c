// Atomics and barriers.
namespace metal {

enum class mem_flags {
  mem_none = 0,
  mem_device = 1,
  mem_threadgroup = 2,
  mem_texture = 4,
  mem_threadgroup_imageblock = 8,
  mem_object_data = 16
};
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
constexpr mem_flags operator&(mem_flags a, mem_flags b) { return mem_flags(int(a) & int(b)); }

enum memory_order { memory_order_relaxed, memory_order_seq_cst = 5 };
enum thread_scope { thread_scope_thread, thread_scope_simdgroup, thread_scope_threadgroup, thread_scope_device };
enum memory_coherence { memory_coherence_threadgroup, memory_coherence_device };

void threadgroup_barrier(mem_flags flags);
void simdgroup_barrier(mem_flags flags);
void atomic_thread_fence(mem_flags flags, memory_order order, thread_scope scope = thread_scope_device);

template <class T>
struct atomic {
  conditional_t<__is_same(T, bool), uint, T> __value;  // Vulkan has no atomic bytes.
  atomic() = default;
  atomic(const atomic&) = delete;
  atomic& operator=(const atomic&) = delete;
};
template <class T>
using _atomic = atomic<T>;
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
typedef atomic<bool> atomic_bool;
typedef atomic<ulong> atomic_ulong;
typedef atomic<float> atomic_float;

#define RELAXED(order) \
  __attribute__((      \
      diagnose_if(order != memory_order_relaxed, "atomic operations take only memory_order_relaxed", "error")))
#define OBJECT volatile atomic<T>* object
#define STORED(value) decltype(object->__value + 0)(value)

template <class T>
T __msl_atomic_load(const volatile T* object);
template <class T>
void __msl_atomic_store(volatile T* object, __exactly<T> value);
template <class T>
T __msl_atomic_compare_exchange(volatile T* object, __exactly<T> value, __exactly<T> expected);

template <class T>
T atomic_load_explicit(const OBJECT, memory_order order) RELAXED(order) {
  return __msl_atomic_load(&object->__value);
}
template <class T>
void atomic_store_explicit(OBJECT, __exactly<T> value, memory_order order) RELAXED(order) {
  __msl_atomic_store(&object->__value, value);
}
template <class T>
bool atomic_compare_exchange_weak_explicit(OBJECT, T* expected, __exactly<T> value, memory_order order,
                                           memory_order onFailure) RELAXED(order) RELAXED(onFailure) {
  const auto wanted = STORED(*expected);
  const auto found = __msl_atomic_compare_exchange(&object->__value, value, wanted);
  *expected = found;
  return as_type<uint>(found) == as_type<uint>(wanted);
}

#define MODIFICATION(name)                                                                                             \
  template <class T>                                                                                                   \
  T __msl_atomic_##name(volatile T* object, __exactly<T> value);                                                       \
  template <class T>                                                                                                   \
  T atomic_##name##_explicit(OBJECT, __exactly<T> value, memory_order order) RELAXED(order) __attribute__((            \
      diagnose_if(sizeof(T) == 8, "64-bit atomics have only atomic_min_explicit and atomic_max_explicit", "error"))) { \
    return __msl_atomic_##name(&object->__value, value);                                                               \
  }
MODIFICATION(exchange)
MODIFICATION(fetch_add)
MODIFICATION(fetch_sub)
MODIFICATION(fetch_min)
MODIFICATION(fetch_max)
MODIFICATION(fetch_and)
MODIFICATION(fetch_or)
MODIFICATION(fetch_xor)

inline void atomic_min_explicit(volatile atomic_ulong* object, ulong value, memory_order order) RELAXED(order) {
  __msl_atomic_fetch_min(&object->__value, value);
}
inline void atomic_max_explicit(volatile atomic_ulong* object, ulong value, memory_order order) RELAXED(order) {
  __msl_atomic_fetch_max(&object->__value, value);
}
#undef RELAXED
#undef OBJECT
#undef STORED
#undef MODIFICATION

}  // namespace metal
