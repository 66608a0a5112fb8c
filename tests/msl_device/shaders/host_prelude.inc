// What the host's compiler needs in order to read MSL as C++.
#define device
#define thread
#define threadgroup
#define constant const

typedef _Float16 half;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong, size_t;

template <class To, class From>
To as_type(From value) { return __builtin_bit_cast(To, value); }

template <class T, size_t N>
struct array {
  T elements[N];
  T& operator[](size_t i) { return elements[i]; }
  const T& operator[](size_t i) const { return elements[i]; }
  constexpr size_t size() const { return N; }
};

#define VECTOR(T, N) \
  typedef T T##N __attribute__((ext_vector_type(N))); \
  typedef array<T, N> packed_##T##N;
#define VECTORS(T) VECTOR(T, 2) VECTOR(T, 3) VECTOR(T, 4)
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint) VECTORS(long) VECTORS(ulong)
VECTORS(half) VECTORS(float)
// Clang's own vectors of bool have one bit to an element.
typedef uchar2 bool2;
typedef uchar3 bool3;
typedef uchar4 bool4;

#define MATRICES(T, C) \
  typedef array<T##2, C> T##C##x2; \
  typedef array<T##3, C> T##C##x3; \
  typedef array<T##4, C> T##C##x4;
MATRICES(half, 2) MATRICES(half, 3) MATRICES(half, 4) MATRICES(float, 2) MATRICES(float, 3) MATRICES(float, 4)
