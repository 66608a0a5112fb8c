// The C++ of MSL, in its less usual forms.
#include <metal_stdlib>
using namespace metal;

constexpr constant float3 kAxis = float3(float2(1, 2), 3) * 2;
constexpr constant float2 kFlat = kAxis.zx;
static_assert(kFlat.x == 6 && kAxis.g == 4 && (float2x2(2) * kFlat).y == 4);
static_assert(sizeof(1.0) == 4 && sizeof(1.0h) == 2 && sizeof(packed_half3) == 6 && alignof(rgba8unorm<half4>) == 1);
constant float3 kDirection = normalize(kAxis.zyx) * SCALE;
constant short kTable[2][3] = {{1, 2, 3}, {4}};
constant char kText[] = "shadow";

// As Xcode's templates write it.
#define NS_ENUM(type, name) \
  enum name : type name;    \
  enum name : type
typedef NS_ENUM(metal::int32_t, BufferIndex) { BufferIndexFlags = 4 };

namespace shapes {
enum class Kind : uchar { Ball, Box };

struct Shape {
  packed_float3 centre;
  Kind kind = Kind::Box;
  union {
    float radius;
    half2 extent;
  };

  float size() const thread { return radius; }
  float size() const device { return extent.x; }
  float size() const constant { return extent.y; }
  explicit operator bool() const { return kind == Kind::Ball; }
  static constexpr constant float kLargest = 8;
};
}  // namespace shapes

struct Flags {
  uint low : 3;
  int middle : 9;
  bool top : 1;
};

struct Counted {
  device int* count;
  explicit Counted(device int* count) : count(count) { ++*count; }
  ~Counted() { --*count; }
};

struct Pair {
  float first, second;
};

struct Base {
  float4 weights = 1;
};
struct Derived : Base {
  float bias = weights.x + 1;
};

template <class T, int N>
vec<T, N> reversed(vec<T, N> v) {
  v.xy = v.yx;
  return v + vec<T, N>(kDirection.xy.x);
}

template <class... Numbers>
auto sum(Numbers... numbers) {
  return (numbers + ...);
}

int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

device float& larger(device float& a, device float& b) {
  if (a > b) return a;
  return b;
}

kernel void aggregates(device shapes::Shape* shapes, constant shapes::Shape& fixed,
                       device Flags* flags [[buffer(BufferIndexFlags)]], device float4* out,
                       uint i [[thread_position_in_grid]]) {
  shapes::Shape local = {.centre = {1, 2, 3}, .radius = shapes::Shape::kLargest};
  local = i > 3 ? shapes[i] : local ? fixed : local;
  float3 centre = i == 0 ? shapes->centre : kDirection;
  centre = i == 1 ? 1.0 : i == 2 ? centre.x : fixed.centre;
  float3 partial = {1, 2};
  flags[i].middle -= flags->low++ + flags->top;
  const auto [x, y] = Pair{centre.x, partial.y};
  Derived derived[2];
  thread Base& base = derived[i & 1];
  out[i] = float4(reversed(centre), sum(x, y, local.size(), shapes->size(), fixed.size())) * base.weights;
  out[i].zx += float2(out[0]) * kTable[i][out[1].w > 0] + kText[i] + factorial(5);
  out[i].wzy[i] = derived[0].bias;
}

kernel void control(device int* data, constant long& key) {
  const Counted counted(data + 1);
  int visits[4] = {};
  for (thread int& visit : visits) visit = *data++;
  for (const int step : {1, 2, 4}) {
    switch (key * step) {
      case 1L << 40:
        if (visits[step & 3] > 2) continue;
        [[fallthrough]];
      default:
        ++visits[step - 1];
        break;
      case -1:
        return;
    }
    do {
      if (const int left = --visits[0]; left == 7) break;
      while (data[step] < 0) {
        if (++data[step] == -5) return;
      }
    } while (visits[0] > 0 || data[2] == 1);
  }
  int total = 0;
  const auto add = [&total, visits](auto index) { total += visits[index]; };
  int (*const steps[])(int) = {[](int n) { return n + 1; }, [](int n) { return 2 * n; }};
  total = steps[data[1]](total);
  add(1U);
  add(data[0]);
  data[0] = total > 0 ? *Counted(data).count : total;
}

kernel void pointers(device float* a, device float* b, volatile device float4* shared, device uchar* bytes,
                     threadgroup float* scratch [[threadgroup(0)]], ushort lane [[thread_index_in_threadgroup]]) {
  threadgroup float4x4 matrix;
  threadgroup atomic_uint tickets;
  device float* both[] = {a, b};
  device float* cursor = lane & 1 ? both[lane >> 1] : nullptr;
  for (; cursor && cursor != b + 8; ++cursor) larger(*cursor, a[cursor - a]) *= 2;
  scratch[lane] = *reinterpret_cast<device half*>(bytes + 2 * lane);
  matrix[lane & 3] = *shared;
  threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
  *shared = matrix * reinterpret_cast<threadgroup float4*>(
                         scratch)[atomic_fetch_add_explicit(&tickets, 1, memory_order_relaxed)];
  float4 local = 0;
  reinterpret_cast<thread uchar*>(&local)[lane] = 1;
  *reinterpret_cast<device float*>((reinterpret_cast<ulong>(a) + 15) & ~15UL) = local.y;
}

template <class T>
kernel void maths(device T* x) {
  T whole;
  x[0] = pow(x[1], x[2]) + atan2(x[3], x[4]) + fmod(x[5], x[6]) + modf(x[7], whole) + round(whole) + sinh(x[8]) +
         log10(x[9]) + cos(x[10]) + simd_prefix_inclusive_sum(x[11]) + quad_max(x[12]) + simd_shuffle_down(x[13], 1);
}
template [[host_name("mathsOfFloat")]] kernel void maths(device float* x);
template [[host_name("mathsOfHalf3")]] kernel void maths(device half3* x);

template <class T>
kernel void integers(device T* x) {
  x[0] = clz(x[1]) + mulhi(x[2], x[3]) + madsat(x[4], x[5], x[6]) + rotate(x[7], x[8]) + extract_bits(x[9], 1, 3) +
         (x[10] >> x[11]) + x[12] % x[13] + simd_max(x[14]);
}
template [[host_name("integersOfChar4")]] kernel void integers(device char4* x);
template [[host_name("integersOfUlong")]] kernel void integers(device ulong* x);

uint gItem [[thread_position_in_grid]];

template <int N>
float weight();
template <>
float weight<1>() {
  return 1;
}
template <>
float weight<2>() {
  return 2;
}

kernel void brains(device bfloat4* x, constant bfloat& scale) {
  x[gItem] = select(-x[1] * scale, bfloat4(float4(float2(x[2].xy), weight<1>())), x[3] < 0.5bf) + simd_sum(scale) +
             weight<2>();
}

kernel void atomics(device atomic_float* total, device atomic_ulong* best, device atomic_int* state,
                    device rgb9e5<float3>* pixel, device float* tile) {
  atomic_fetch_sub_explicit(total, float3(*pixel).x, memory_order_relaxed);
  atomic_max_explicit(best, ulong(simd_ballot(*tile > 0)), memory_order_relaxed);
  int expected = 0;
  while (!atomic_compare_exchange_weak_explicit(state, &expected, expected + 1, memory_order_relaxed,
                                                memory_order_relaxed)) {
  }
  simdgroup_float8x8 square;
  simdgroup_load(square, tile);
  simdgroup_store(square * square, tile);
}
