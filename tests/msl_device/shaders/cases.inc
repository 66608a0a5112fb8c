// Each case is both MSL and C++. It gets eight random words in `data`, of which x and y are the first two, and must
// leave the same there on the device as on the host.
#define CASE(name) void name(device uint* data, uint x, uint y)

CASE(switch_falls_through) {
  for (uint i = 0; i < 6; ++i) {
    switch ((x >> i) % 7) {
      case 5: data[2] += 1;
      default: data[3] = data[3] * 3 + i;
      case 0:
        if (y >> i & 1) continue;
        data[4] ^= i;
        break;
      case 2: {
        switch (y % 3) {
          case 0: break;
          case 1: return;
        }
        data[5]++;
      }
      case 1: data[6] -= i;
    }
    data[7] = data[7] * 5 + i;
  }
}

int findPair(device const uint* values, uint wanted) {
  for (int i = 0; i < 8; ++i) {
    for (int j = 0;; ++j) {
      if (j == i) break;
      if ((values[i] + values[j]) % 29 == wanted) return i * 8 + j;
    }
  }
  return -1;
}
CASE(returns_from_nested_loops) {
  for (uint i = 0; i < 3; ++i) data[i] = findPair(data, (x + i) % 29);
}

CASE(conditions_short_circuit) {
  uint calls = 0;
  const auto test = [&](uint bit) { calls = calls * 8 + bit; return bool(x >> bit & 1); };
  data[0] = (test(1) && test(2)) || (test(3) && !test(4)) ? test(5) : test(6) || test(7);
  while (test(y % 4) && calls % 5 != 0 && calls < 1 << 28) calls += 1 << 26;
  data[1] = calls;
}

CASE(narrow_integers_promote) {
  const uchar a = x, b = y;
  const char c = x >> 8;
  const ushort wide = y >> 8;
  data[0] = a + b;
  data[1] = a - b < 0;
  data[2] = c * b;
  data[3] = ~a;
  data[4] = (c < x) + 2 * (c < wide) + 4 * (long(c) < x) + 8 * (c < ulong(x));
  data[5] = c >> 2;
  data[6] = sizeof(a + b) + 16 * sizeof(x + 1L) + 256 * sizeof(true ? a : b);
  uchar wrapped = a;
  wrapped += 200;
  wrapped /= c | 1;
  data[7] = wrapped;
}

CASE(division_truncates) {
  const int a = x, b = int(y) >> 20 | 2;
  const long big = long(a) * 1000003;
  data[0] = a / b;
  data[1] = a % b;
  data[2] = a / 8;
  data[3] = a % 8;
  data[4] = big / b;
  data[5] = big % b;
  data[6] = ulong(big) / (y | 1) >> 3;
  data[7] = short(a) % -7 + char(a) / -3;
}

CASE(floats_convert) {
  const float value = float(short(x)) / 16;
  data[0] = int(value);
  data[1] = as_type<uint>(float(y));
  data[2] = as_type<uint>(float(int(y)));
  data[3] = as_type<ushort>(half(value));
  data[4] = long(value * 1099511627776.0f) >> 30;
  data[5] = uint(float(y >> 8) * 256) + bool(value) + float(x & 1 ? true : false);
  int scaled = char(y);
  scaled *= 1.5f;
  data[6] = scaled;
  data[7] = as_type<uint>(float(ulong(x >> 9) << 40));
}

CASE(bools_are_zero_or_one) {
  bool flag = x & 6;
  data[0] = flag + flag;
  flag += y & 2;
  data[1] = flag;
  flag ^= x >> 4 & 1;
  data[2] = -flag;
  flag &= 2;
  data[3] = flag;
  device bool* flags = (device bool*)(data + 4);
  for (int i = 0; i < 5; ++i) flags[i] = y >> i & 3;
  data[6] = flags[x % 5] + (flags[0] > flags[1]);
}

CASE(device_pointers_walk) {
  device uint* end = data + 8;
  device uint* p = data + x % 4;
  uint sum = 0;
  while (p < end) sum += *p++;
  p -= 1 + y % 3;
  *--p = sum;
  p[-2] = end - p;
  data[0] = (p == data + 5) + 2 * (p != nullptr) + 4 * (int(data - p) < -4);
}

CASE(device_pointers_cast) {
  device uchar* bytes = reinterpret_cast<device uchar*>(data);
  bytes[x % 32] = bytes[y % 32] + 1;
  reinterpret_cast<device short*>(bytes + 6)[y % 4] -= 300;
  device void* untyped = bytes + 16;
  static_cast<device ulong*>(untyped)[x & 1] += 0xffffffffUL;
  if (int(*(device char*)data) > 0) data[7] = 1;
  if (int(((device const char*)data)[1]) > 0) data[6] = 2;
  *(device float*)data = 1.5f;
}

CASE(thread_pointers_walk) {
  uint values[6] = {x, y, 3};
  thread uint* p = values;
  for (thread uint* end = values + 2 + x % 4; p != end; ++p) p[1] += *p;
  thread uint** indirect = &p;
  **indirect ^= y;
  *indirect -= 1;
  *p = p - values;
  for (int i = 0; i < 6; ++i) data[i] = values[i];
}

CASE(thread_pointers_choose) {
  uint a = x, b = y;
  uint pair[2] = {1, 2};
  thread uint* chosen = x & 1 ? &a : &b;
  thread uint* none = nullptr;
  for (uint i = 0; i < y % 4; ++i) {
    *chosen += i + 5;
    chosen = chosen == &a ? pair + (i & 1) : &a;
    if (i == 1) none = &b;
  }
  if (none) *none = 9;
  thread uint* table[] = {&a, &b, &pair[1]};
  *table[x % 3] *= 3;
  data[0] = a, data[1] = b, data[2] = pair[0], data[3] = pair[1];
}

struct Mixed {
  ushort low, high;
  float real;
};
CASE(thread_pointers_cast) {
  uint word = x;
  reinterpret_cast<thread uchar*>(&word)[y % 4] = 0x5a;
  data[0] = word;
  Mixed mixed{ushort(x), ushort(y), 2.0f};
  data[1] = *reinterpret_cast<thread uint*>(&mixed);
  data[2] = reinterpret_cast<thread uint&>(mixed.real);
  uint grid[2][3] = {{x, y, 1}, {2, 3, 4}};
  data[3] = ((thread uint*)grid)[x % 6];
  data[4] = ((thread ushort*)grid)[y % 12];
}

thread uint& larger(thread uint& a, thread uint& b) {
  if (a > b) return a;
  return b;
}
void addTwice(thread uint& to, thread const uint& amount) { to += amount, to += amount; }
CASE(references_alias) {
  larger(x, y) /= 3;
  addTwice(x, x);
  addTwice(y, 7);
  thread const uint& temporary = x + 1;
  device uint& slot = data[y % 8];
  x = 0;
  slot = temporary;
  (slot += 2) *= 3;
}

struct Shape {
  uint sides = 3;
  uint corners() const { return sides * 2; }
};
struct Tagged {
  ushort tag;
};
struct Square : Tagged, Shape {
  uchar colour;
  Square(uint x) : Tagged{ushort(x)}, colour(x >> 16) { ++sides; }
  Square() : Square(99) {}
};
uint grow(thread Shape& shape) { return ++shape.sides; }
CASE(classes_inherit) {
  Square squares[2] = {Square(x)};
  data[0] = grow(squares[y & 1]);
  const Shape sliced = squares[0];
  data[1] = sliced.corners();
  thread Shape* base = &squares[1];
  data[2] = static_cast<thread Square*>(base)->tag + squares[0].colour + squares[0].tag;
  data[3] = sizeof(Square);
}

struct Counted {
  thread uint* log;
  uint id;
  Counted(thread uint* log, uint id) : log(log), id(id) { *log = *log * 7 + id; }
  Counted(thread const Counted& other) : Counted(other.log, other.id + 1) {}
  ~Counted() { *log = *log * 11 + id; }
};
uint idOf(Counted copy) { return copy.id; }
CASE(objects_are_made_and_destroyed_in_order) {
  uint log = 0;
  for (uint i = 0; i < 4; ++i) {
    Counted first(&log, 1);
    if (x >> i & 1) continue;
    Counted pair[2] = {{&log, 2}, {&log, 3}};
    if (y >> i & 1) break;
    data[i + 1] = idOf(first);
    data[7] += Counted(&log, 5).id;
  }
  data[0] = log;
}

struct Fixed {
  int raw;
  Fixed operator+(Fixed other) const { return {raw + other.raw}; }
  thread Fixed& operator*=(int factor) { raw *= factor; return *this; }
  Fixed operator++(int) { return {raw++}; }
  int operator[](int bit) const { return raw >> bit & 1; }
  int operator()(int a, int b = 4) const { return raw * a + b; }
  explicit operator bool() const { return raw & 1; }
  operator long() const { return long(raw) << 4; }
  friend Fixed operator-(Fixed a) { return {-a.raw}; }
  static constexpr constant int kOne = 16;
};
CASE(operators_overload) {
  Fixed a{int(x)}, b{.raw = int(y)};
  (a *= 3) *= Fixed::kOne;
  data[0] = (a + -b).raw;
  data[1] = (b++).raw;
  data[2] = b[x % 32] + b(2) + a(1, 0);
  data[3] = b ? long(a) >> 16 : 0;
}

template <int N>
uint power(uint x) {
  if constexpr (N == 0) return 1; else return x * power<N - 1>(x);
}
template <class... T>
uint digits(T... values) {
  uint result = sizeof...(T);
  ((result = result * 10 + uint(values)), ...);
  return result;
}
template <class T, int N>
struct Stack {
  T items[N];
  int count = 0;
  void push(T item) { items[count++ % N] = item; }
  T pop() { return items[--count % N]; }
};
template <class T> uint kind(T) { return 1; }
template <> uint kind(short) { return 2; }
uint kind(long) { return 3; }
template <class T, size_t N> uint kind(thread T (&)[N][2]) { return N; }
CASE(templates_instantiate) {
  data[0] = power<5>(x);
  data[1] = digits(x & 7, true, char(y), 2.5f);
  Stack<ushort, 3> stack;
  for (uint i = 0; i <= x % 5; ++i) stack.push(y >> i);
  data[2] = stack.pop();
  int grid[7][2];
  data[3] = digits(kind(x), kind(short(x)), kind(1L), kind(grid));
}

template <class F>
uint twice(F f, uint x) { return f(f(x)); }
struct Scaler {
  uint factor;
  uint apply(uint x) { return [this, x] { return x * factor++; }(); }
};
CASE(lambdas_capture) {
  auto counter = [count = x]() mutable { return ++count; };
  auto copy = counter;
  counter();
  data[0] = counter() + 3 * copy();
  const auto byValue = [=](auto v) { return v * y + sizeof(v); };
  const auto byReference = [&](uint v) { return y += v; };
  data[1] = twice(byReference, 5);
  data[2] = byValue(uchar(x)) + twice(byValue, 2);
  const auto adder = [](uint a) { return [a](uint b) { return a - b; }; };
  data[3] = adder(x)(y);
  Scaler scaler{y};
  data[4] = scaler.apply(x);
  [=] { data[5] = scaler.factor; }();
}

namespace tables {
enum class Colour : uchar { Red = 1, Green = 200, Blue };
enum Flags { kNegative = -2, kNext };
struct Entry {
  Colour colour;
  short weights[3];
};
constexpr uint factorial(uint n) {
  uint product = 1;
  while (n > 1) product *= n--;
  return product;
}
constant Entry kEntries[] = {{Colour::Blue, {-1, 2, -3}}, {Colour::Red, {4}}, {Colour::Green}};
constant uint kGrid[2][3] = {{factorial(5), factorial(12)}, {7, 8, 9}};
uint last(constant uint* row) { return row[2]; }
}  // namespace tables
CASE(constants_are_indexed) {
  using namespace tables;
  constant Entry& entry = kEntries[x % 3];
  data[0] = uint(entry.colour);
  data[1] = entry.weights[y % 3];
  data[2] = kGrid[x & 1][y % 3] + last(kGrid[y & 1]);
  data[3] = kNext * int(x);
  switch (entry.colour) {
    case Colour::Blue: data[4] = 1; break;
    case Colour::Green: data[4] = 2; break;
    default: break;
  }
  for (constant Entry& each : kEntries) data[5] += each.weights[0];
}

struct Inner {
  uchar bytes[3];
  long wide;
};
struct Outer {
  Inner inner[2];
  array<short, 3> shorts;
  uint fallback = 42;
};
Outer changed(Outer outer, uint x) {
  outer.inner[x & 1].bytes[x % 3] = x >> 8;
  outer.shorts[x % outer.shorts.size()]--;
  return outer;
}
CASE(aggregates_copy_by_value) {
  const Outer first{.inner = {{{1, 2}, -5}}, .shorts = {short(y)}};
  Outer second = changed(changed(first, x), y);
  second.inner[0] = {second.inner[1].bytes[0], second.inner[0].bytes[1], second.inner[0].bytes[0], second.inner[0].wide};
  for (int i = 0; i < 3; ++i) data[i] = second.inner[0].bytes[i] + 256 * second.inner[1].bytes[i] + 65536 * second.shorts[i];
  data[3] = first.inner[0].bytes[x % 3] + second.fallback + second.inner[y & 1].wide;
  auto [bytes, wide] = second.inner[0];
  data[4] = bytes[1] + wide;
}

struct Pair {
  uint first, second;
};
CASE(assignments_read_before_they_write) {
  device Pair* pairs = (device Pair*)data;
  pairs[0] = Pair{pairs[0].second, pairs[0].first};
  pairs[1] = pairs[2] = pairs[x % 4];
  Pair local{x, y};
  for (uint i = 0; i < y % 4; ++i) local = {local.second, local.first + 1};
  pairs[3] = local;
  uint i = 0;
  data[i++] += 1;
  i = (i += 2, i * 2);
  data[i] = i;
}

union Word {
  uint whole;
  ushort halves[2];
  float real;
};
CASE(unions_share_storage) {
  Word word{x};
  word.halves[y & 1] = 0x3f80;
  data[0] = word.whole;
  word.real = 0.5f;
  data[1] = word.halves[1];
  ((device Word*)data)[2].halves[1] = y;
}

struct Bits {
  uint low : 3;
  int middle : 10;
  bool flag : 1;
  uint : 2;
  uint high : 16;
};
CASE(bit_fields_truncate) {
  Bits bits{x, int(y), true, x >> 4};
  bits.low += 5;
  data[0] = bits.low;
  data[1] = bits.middle--;
  data[2] = (bits.high = y) + bits.flag + bits.middle;
  device Bits& stored = *(device Bits*)(data + 3);
  stored.middle = stored.low - 9;
}

CASE(shifts_and_wide_integers) {
  const ulong wide = ulong(x) << 32 | y;
  data[0] = wide >> y % 64;
  data[1] = long(wide) >> (32 + x % 32);
  data[2] = wide * wide >> 32;
  data[3] = 1 << ulong(x % 31);
  data[4] = 1L << char(y % 63) >> 20;
  data[5] = (long(wide) < 0) + 2 * (wide > 0x8000000000000000UL) + 4 * (-wide == ~wide + 1);
  short narrow = x;
  narrow <<= y % 16;
  narrow >>= 3;
  data[6] = narrow;
}

CASE(loop_values_are_carried_together) {
  uint a = x, b = y, c = 0, last = 0;
  for (uint i = 0; i < x % 7; last = i++) {
    const uint old = a;
    a = b, b = c, c = old;
    if (c & 1) continue;
    uint fresh[2] = {};
    fresh[i & 1] += a;
    b += fresh[0] + 2 * fresh[1];
  }
  do {
    if (y & 1) break;
    a = ~a;
    if (y & 2) continue;
    b = ~b;
  } while (false);
  while (uint bit = y & 0x70 & -(y & 0x70)) y ^= bit, c += bit;
  data[0] = a, data[1] = b, data[2] = c, data[3] = last;
}

struct Ledger {
  ushort count;
  Pair rows[150];
  uchar marks[1100];
};
CASE(large_arrays_copy_in_loops) {
  Ledger first = {3, {{x, y}}, {7}};
  first.rows[x % 150].second += 5;
  first.marks[y % 1100] = x;
  Ledger second = first;
  first = {};
  second.rows[149].first += first.marks[y % 1100] + first.count;
  data[2] = second.rows[x % 150].second + second.rows[0].first + second.rows[149].first;
  data[3] = second.marks[y % 1100] + 256 * second.marks[x % 3] + second.count;
}

uint halved(uint n) { return n / 2; }
uint tripled(uint n) { return n * 3; }
uint powerOf(uint n, int exponent) { return exponent == 0 ? 1 : n * powerOf(n, exponent - 1); }
CASE(function_pointers_and_recursion) {
  uint (*const steps[])(uint) = {halved, &tripled, [](uint n) { return powerOf(n, 5); }};
  uint (*step)(uint) = halved;
  for (int i = 2; i < 8; ++i) {
    data[i] = (*step)(x + i);
    step = steps[(y >> i) % 3];
  }
}

struct Tally {
  device uint* total;
  uint amount;
  ~Tally() { *total = *total * 3 + amount; }
};
CASE(temporaries_in_conditions_are_destroyed_once) {
  for (uint i = 0; i < 3; ++i) {
    if (x >> i & 1 ? Tally{data + 2, i}.amount : y & 1 && Tally{data + 3, y}.amount > 9) data[4] += data[2];
  }
  thread const Tally& kept = Tally{data + 5, x};
  data[5] = kept.amount + 1;
}
