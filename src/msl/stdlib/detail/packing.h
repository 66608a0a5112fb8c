// Conversions between vectors and packed pixels.
namespace metal {

#define FORMAT(format, N)                                                                      \
  uint pack_float_to_##format(float##N x);                                                     \
  float##N unpack_##format##_to_float(uint x);                                                 \
  inline uint pack_half_to_##format(half##N x) { return pack_float_to_##format(float##N(x)); } \
  inline half##N unpack_##format##_to_half(uint x) { return half##N(unpack_##format##_to_float(x)); }
FORMAT(unorm4x8, 4)
FORMAT(snorm4x8, 4)
FORMAT(unorm2x16, 2)
FORMAT(snorm2x16, 2)
FORMAT(unorm10a2, 4)
FORMAT(snorm10a2, 4)
FORMAT(srgb_unorm4x8, 4)
#undef FORMAT

inline uint __join(uint4 fields) { return fields.x | fields.y | fields.z | fields.w; }

inline uint pack_float_to_unorm10a2(float4 x) {
  return __join(uint4(rint(saturate(x) * float4(1023, 1023, 1023, 3))) << uint4(0, 10, 20, 30));
}
inline float4 unpack_unorm10a2_to_float(uint x) {
  return float4(uint4(x) >> uint4(0, 10, 20, 30) & 1023) / float4(1023, 1023, 1023, 3);
}
inline uint pack_float_to_snorm10a2(float4 x) {
  return __join(uint4(int4(rint(clamp(x, -1.0, 1.0) * float4(511, 511, 511, 1))) & 1023) << uint4(0, 10, 20, 30));
}
inline float4 unpack_snorm10a2_to_float(uint x) {
  return max(float4(int4(x) << int4(22, 12, 2, 0) >> int4(22, 22, 22, 30)) / float4(511, 511, 511, 1), -1.0);
}

inline uint pack_float_to_srgb_unorm4x8(float4 x) {
  const float3 c = saturate(x.rgb);
  return pack_float_to_unorm4x8(float4(select(1.055 * powr(c, 1 / 2.4) - 0.055, 12.92 * c, c <= 0.0031308), x.a));
}
inline float4 unpack_srgb_unorm4x8_to_float(uint x) {
  const float4 c = unpack_unorm4x8_to_float(x);
  return float4(select(powr((c.rgb + 0.055) / 1.055, 2.4), c.rgb / 12.92, c.rgb <= 0.04045), c.a);
}
inline float4 unpack_unorm4x8_srgb_to_float(uint x) { return unpack_srgb_unorm4x8_to_float(x); }
inline half4 unpack_unorm4x8_srgb_to_half(uint x) { return unpack_srgb_unorm4x8_to_half(x); }

inline ushort pack_float_to_unorm565(float3 x) {
  return __join(uint4(uint3(rint(saturate(x) * float3(31, 63, 31))) << uint3(0, 5, 11), 0));
}
inline float3 unpack_unorm565_to_float(ushort x) {
  return float3(uint3(x) >> uint3(0, 5, 11) & uint3(31, 63, 31)) / float3(31, 63, 31);
}
inline ushort pack_half_to_unorm565(half3 x) { return pack_float_to_unorm565(float3(x)); }
inline half3 unpack_unorm565_to_half(ushort x) { return half3(unpack_unorm565_to_float(x)); }

// Floats of five exponent bits and no sign are the top of a half.
inline uint __pack_rg11b10f(float3 x) {
  const uint3 bits = uint3(as_type<ushort3>(half3(clamp(x, 0.0, float3(65024, 65024, 64512))))) & 0x7fff;
  const uint3 dropped = uint3(4, 4, 5);
  return __join(
      uint4((bits + (uint3(1) << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << uint3(0, 11, 22), 0));
}
inline float3 __unpack_rg11b10f(uint x) {
  return float3(as_type<half3>(ushort3((uint3(x) >> uint3(0, 11, 22) & 0x7ff) << uint3(4, 4, 5))));
}
inline uint __pack_rgb9e5(float3 x) {
  const float3 c = clamp(x, 0.0, 65408.0);
  const float largest = max3(c.r, c.g, c.b);
  int exponent = max(ilogb(largest), -16) + 1;
  exponent += ldexp(largest, 9 - exponent) >= 511.5;
  return __join(uint4(uint3(ldexp(c, 9 - exponent) + 0.5), exponent + 15) << uint4(0, 9, 18, 27));
}
inline float3 __unpack_rgb9e5(uint x) { return ldexp(float3(uint3(x) >> uint3(0, 9, 18) & 511), int(x >> 27) - 24); }

// Packed pixels as members of buffers. They convert to and from the vector V.
#define PIXEL(name, Storage, Wide, unpacked, packed) \
  template <class V>                                 \
  struct name {                                      \
    Storage __bits;                                  \
    name() = default;                                \
    name(V value) {                                  \
      const Wide x = Wide(value);                    \
      __bits = packed;                               \
    }                                                \
    operator V() const { return V(unpacked); }       \
  };
#define NORMALISED(name, Storage, Wide, lowest, highest)                \
  PIXEL(name, Storage, Wide, max(Wide(__bits) / highest, Wide(lowest)), \
        Storage(rint(clamp(x, Wide(lowest), Wide(1)) * highest)))
#define CHANNELS(prefix, packed, N)                                  \
  NORMALISED(prefix##8unorm, packed##uchar##N, float##N, 0, 255)     \
  NORMALISED(prefix##8snorm, packed##char##N, float##N, -1, 127)     \
  NORMALISED(prefix##16unorm, packed##ushort##N, float##N, 0, 65535) \
  NORMALISED(prefix##16snorm, packed##short##N, float##N, -1, 32767)
CHANNELS(r, , )
CHANNELS(rg, packed_, 2)
CHANNELS(rgba, packed_, 4)
PIXEL(srgba8unorm, packed_uchar4, float4, unpack_srgb_unorm4x8_to_float(as_type<uint>(__bits)),
      as_type<uchar4>(pack_float_to_srgb_unorm4x8(x)))
PIXEL(rg11b10f, uint, float3, __unpack_rg11b10f(__bits), __pack_rg11b10f(x))
PIXEL(rgb9e5, uint, float3, __unpack_rgb9e5(__bits), __pack_rgb9e5(x))
PIXEL(rgb10a2, uint, float4, unpack_unorm10a2_to_float(__bits), pack_float_to_unorm10a2(x))
#undef PIXEL
#undef NORMALISED
#undef CHANNELS

}  // namespace metal
