// What precise:: and -fno-fast-math use in place of the device's own functions, whose accuracy is that of Metal's
// fast ones. No arithmetic is fused or reordered here, so products of 12-bit halves are exact.
namespace metal::__precise {

inline float __upper_bits(float x) { return as_type<float>(as_type<uint>(x) & 0xfffff000); }

// In two steps, as 2 to the exponent may be out of range when the result is not.
inline float __scaled(float x, int exponent) {
  exponent = clamp(exponent, -250, 250);
  return x * as_type<float>((exponent / 2 + 127) << 23) * as_type<float>((exponent - exponent / 2 + 127) << 23);
}

// The bits of 2 / pi, after a word of zeros.
constant uint __kTwoOverPi[] = {0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};

// The sine and cosine. Payne and Hanek's reduction multiplies by only those bits of 2 / pi that decide the quadrant
// and the angle within it.
inline float2 __sincos(float x) {
  const uint bits = __magnitude(x);
  const ulong mantissa = (bits & 0x7fffff) | 0x800000;
  const uint first = max(bits >> 23, 126U) - 120;
  const auto window = [&](uint word) {
    return mantissa * uint((ulong(__kTwoOverPi[first / 32 + word]) << 32 | __kTwoOverPi[first / 32 + word + 1]) >>
                           (32 - first % 32));
  };
  const ulong turns = (window(0) << 32) + window(1) + (window(2) >> 32);
  const bool isSmall = abs(x) < M_PI_4_F;
  const uint quadrant = isSmall ? 0 : (turns + (1UL << 61)) >> 62;
  const float r = isSmall ? abs(x) : float(long(turns << 2)) * (M_PI_2_F * 0x1p-64);

  const float z = r * r;
  const float sine = r + r * z * (-1.6666654611e-1 + z * (8.3321608736e-3 - z * 1.9515295891e-4));
  const float cosine =
      1 - (0.5 * z - z * z * (4.166664568298827e-2 + z * (-1.388731625493765e-3 + z * 2.443315711809948e-5)));
  const float2 turned = quadrant & 1 ? float2(cosine, -sine) : float2(sine, cosine);
  const float2 result = quadrant & 2 ? -turned : turned;
  return isfinite(x) ? float2(signbit(x) ? -result.x : result.x, result.y) : float2(NAN);
}
inline float sin(float x) { return __sincos(x).x; }
inline float cos(float x) { return __sincos(x).y; }
inline float tan(float x) {
  const float2 both = __sincos(x);
  return both.x / both.y;
}

// e to the r, times 2 to the n, for r within half of ln 2.
inline float __exp(float r, float n) {
  const float tail = 5.0000001201e-1 +
                     r * (1.6666665459e-1 +
                          r * (4.1665795894e-2 + r * (8.3334519073e-3 + r * (1.3981999507e-3 + r * 1.9875691500e-4))));
  return __scaled(1 + (r + r * r * tail), int(n));
}
inline float __bounded(float x, float limit) { return abs(x) > limit ? copysign(limit, x) : x; }
inline float exp2(float x) {
  x = __bounded(x, 200);
  return __exp((x - rint(x)) * M_LN2_F, rint(x));
}
inline float exp(float x) {
  x = __bounded(x, 150);
  const float n = rint(x * M_LOG2E_F);
  return __exp(x - n * 0.693359375 + n * 2.12194440e-4, n);
}
inline float exp10(float x) {
  x = __bounded(x, 60);
  const float n = rint(x * 3.321928095);
  return __exp((x - n * 3.00781250e-1 - n * 2.48745663981195e-4) * M_LN10_F, n);
}

// The base 2 logarithm of a positive normal number, as a 12-bit part and the rest.
inline float2 __log2(float x) {
  int exponent;
  float m = frexp(x, exponent);
  exponent -= m < M_SQRT1_2_F;
  const float f = (m < M_SQRT1_2_F ? 2 * m : m) - 1;
  const float s = f / (2 + f);
  const float sHigh = __upper_bits(s);
  const float sLow = (f - 2 * sHigh - sHigh * __upper_bits(f) - sHigh * (f - __upper_bits(f))) / (2 + f);
  const float z = s * s;
  const float tail = sLow + s * z * (1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11)))));
  const float high = sHigh * 2.884765625;  // These three factors are 2 / ln 2 and its parts.
  const float low = sHigh * 6.24456777927e-4 + tail * 2.885390081777927;
  const float upper = __upper_bits(exponent + high + low);
  return float2(upper, low - (upper - exponent - high));
}
inline float __log(float x, float factorHigh, float factorLow) {
  const float2 parts = __log2(x);
  const float special = x == 0 || (x > 0 && x < FLT_MIN) ? -INFINITY : x > 0 ? x : NAN;
  const float sum = parts.x * factorHigh + (parts.x * factorLow + parts.y * (factorHigh + factorLow));
  return isnormal(x) && x > 0 ? sum : special;
}
inline float log2(float x) { return __log(x, 1, 0); }
inline float log(float x) { return __log(x, 0.693359375, -2.12194440e-4); }
inline float log10(float x) { return __log(x, 3.00781250e-1, 2.48745663981195e-4); }

inline float powr(float x, float y) {
  const float2 parts = __log2(x);
  const float high = __upper_bits(y) * parts.x;
  const float low = (y - __upper_bits(y)) * parts.x + y * parts.y;
  const float n = rint(high + low);
  if (isnormal(x) && x > 0 && abs(n) < 200) return __exp((high - n + low) * M_LN2_F, n);
  return x == 1 ? 1 : exp2(y * log2(x));
}

inline float pow(float x, float y) {
  if (y == 0 || x == 1) return 1;
  if (x < 0 && isfinite(x) && y != trunc(y)) return NAN;
  return signbit(x) && __fract(y * 0.5) == 0.5 ? -powr(-x, y) : powr(abs(x), y);
}

inline float fmod(float x, float y) {
  if (!isfinite(x) || isnan(y) || abs(y) < FLT_MIN) return NAN;
  if (abs(x) < abs(y)) return x;
  int place, lowest;
  const ulong divisor = frexp(abs(y), lowest) * 0x1p24;
  ulong rest = ulong(frexp(abs(x), place) * 0x1p24) % divisor;
  for (; place > lowest; place -= 32) rest = (rest << min(place - lowest, 32)) % divisor;
  return copysign(__scaled(rest, lowest - 24), x);
}

#define ONE(name)                                                            \
  inline float2 name(float2 x) { return {name(x.x), name(x.y)}; }            \
  inline float3 name(float3 x) { return {name(x.x), name(x.y), name(x.z)}; } \
  inline float4 name(float4 x) { return {name(x.x), name(x.y), name(x.z), name(x.w)}; }
#define TWO(name)                                                                                     \
  inline float2 name(float2 x, float2 y) { return {name(x.x, y.x), name(x.y, y.y)}; }                 \
  inline float3 name(float3 x, float3 y) { return {name(x.x, y.x), name(x.y, y.y), name(x.z, y.z)}; } \
  inline float4 name(float4 x, float4 y) { return {name(x.x, y.x), name(x.y, y.y), name(x.z, y.z), name(x.w, y.w)}; }
ONE(sin)
ONE(cos)
ONE(tan)
ONE(exp)
ONE(exp2)
ONE(exp10)
ONE(log)
ONE(log2)
ONE(log10)
TWO(pow)
TWO(powr)
TWO(fmod)
#undef ONE
#undef TWO

}  // namespace metal::__precise
