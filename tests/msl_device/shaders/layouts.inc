// READ(top) copies the bits of each scalar in a Top to `values`, and WRITE(top) copies them back.
template <int Bytes>
using Bits = conditional_t<Bytes == 1, uchar, conditional_t<Bytes == 2, ushort, conditional_t<Bytes == 4, uint, ulong>>>;
template <class T>
ulong bitsOf(T value) {
  if constexpr (is_same_v<T, bool>) return value; else return as_type<Bits<sizeof(T)>>(value);
}
template <class T>
T fromBits(ulong bits) {
  if constexpr (is_same_v<T, bool>) return bits; else return as_type<T>(Bits<sizeof(T)>(bits));
}

struct Parameters {
  device Top* structs;
  int zero;
};
#define KERNEL(name, first) \
  kernel void name(first [[buffer(0)]], device ulong* values [[buffer(1)]], constant Parameters& parameters [[buffer(2)]], \
                   threadgroup Top* shared [[threadgroup(0)]])
#define zero parameters.zero

KERNEL(readDevice, device const Top* structs) { READ(structs[1 + zero]) }
KERNEL(readConstantPointer, constant Top* structs) { READ(structs[1]) }
struct Both {
  Top first, second;
};
KERNEL(readConstant, constant Both& both) { READ(both.second) }
KERNEL(readAddress, device const Top* structs) { READ(parameters.structs[1 + zero]) }
KERNEL(readThreadgroupBytes, device const uchar* bytes) {
  for (uint i = 0; i < sizeof(Both); ++i) ((threadgroup uchar*)shared)[i] = bytes[i];
  READ(shared[1 + zero])
}
KERNEL(readThreadCopy, constant Both& both) {
  const Top copy = both.second;
  READ(copy)
}

KERNEL(writeDevice, device Top* structs) { WRITE(structs[1 + zero]) }
KERNEL(writeAddress, device Top* structs) { WRITE(parameters.structs[1]) }
KERNEL(writeThreadgroupBytes, device uchar* bytes) {
  for (uint i = 0; i < sizeof(Both); ++i) ((threadgroup uchar*)shared)[i] = bytes[i];
  WRITE(shared[1])
  for (uint i = 0; i < sizeof(Both); ++i) bytes[i] = ((threadgroup uchar*)shared)[i];
}
KERNEL(writeThreadCopy, device Top* structs) {
  Top copy;
  WRITE(copy)
  structs[1] = copy;
}
KERNEL(writeThreadgroupCopy, device Top* structs) {
  threadgroup Top copies[2];
  WRITE(copies[1 + zero])
  threadgroup_barrier(mem_flags::mem_threadgroup);
  structs[1] = copies[1];
}
