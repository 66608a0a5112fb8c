// Samplers. The enumerations have the values of their MTL:: counterparts.
namespace metal {

enum class coord { normalized, pixel };
enum class filter { nearest, linear };
enum class min_filter { nearest, linear };
enum class mag_filter { nearest, linear };
enum class mip_filter { none, nearest, linear };
enum class border_color { transparent_black, opaque_black, opaque_white };
enum class compare_func { none, never = 0, less, equal, less_equal, greater, not_equal, greater_equal, always };
#define MODES {clamp_to_edge, repeat = 2, mirrored_repeat, clamp_to_zero, clamp_to_border}
enum class address MODES;
enum class s_address MODES;
enum class t_address MODES;
enum class r_address MODES;
#undef MODES

struct max_anisotropy {
  int __value;
  constexpr max_anisotropy(int value) : __value(value < 1 ? 1 : value > 16 ? 16 : value) {}
};

struct lod_clamp {
  float __low, __high;
  constexpr lod_clamp(float low, float high) : __low(low), __high(high) {}
};

// unpackSampler() in lower/resource.cpp reads the bits.
struct sampler {
  ulong __bits = 0;

  constexpr sampler() {}
  template <
      class... Options,
      enable_if_t<((__is_enum(Options) || __is_same(Options, max_anisotropy) || __is_same(Options, lod_clamp)) && ...),
                  int> = 0>
  constexpr sampler(Options... options) {
    (__set(options), ...);
  }

 private:
  constexpr void __put(int first, int count, ulong value) {
    __bits = (__bits & ~(((1UL << count) - 1) << first)) | value << first;
  }
  static constexpr ulong __fixed(float level) {
    return level <= 0 ? 0 : level >= 31 ? 31 * 256 : ulong(level * 256 + 0.5);
  }

  constexpr void __set(min_filter value) { __put(0, 4, ulong(value)); }
  constexpr void __set(mag_filter value) { __put(4, 4, ulong(value)); }
  constexpr void __set(filter value) { __put(0, 8, ulong(value) * 0x11); }
  constexpr void __set(mip_filter value) { __put(8, 4, ulong(value)); }
  constexpr void __set(s_address value) { __put(12, 4, ulong(value)); }
  constexpr void __set(t_address value) { __put(16, 4, ulong(value)); }
  constexpr void __set(r_address value) { __put(20, 4, ulong(value)); }
  constexpr void __set(address value) { __put(12, 12, ulong(value) * 0x111); }
  constexpr void __set(border_color value) { __put(24, 4, ulong(value)); }
  constexpr void __set(compare_func value) { __put(28, 4, ulong(value)); }
  constexpr void __set(coord value) { __put(32, 1, ulong(value)); }
  constexpr void __set(max_anisotropy value) { __put(33, 5, value.__value - 1); }
  constexpr void __set(lod_clamp value) {
    __put(38, 13, __fixed(value.__low));
    __put(51, 13, 8192 - (__fixed(value.__high) == 0 ? 1 : __fixed(value.__high)));
  }
};

}  // namespace metal
