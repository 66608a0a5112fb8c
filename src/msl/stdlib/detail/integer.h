// Integer functions. Scalars narrower than int are promoted, which is why results are cast back.
#define U LIKE(UNSIGNED)
#define W LIKE(uint)
#define HIGHEST T(numeric_limits<SCALAR>::max())
#define LOWEST T(numeric_limits<SCALAR>::min())

#if BITS == 32 && !defined(IS_SIGNED)
T __count_bits(T x);
T __reverse_bits(T x);
T __lowest_bit(T x);  // All ones for zero.
T __highest_bit(T x);
#endif

#if BITS == 64
inline T popcount(T x) { return T(popcount(W(x)) + popcount(W(x >> 32))); }
inline T reverse_bits(T x) { return T(reverse_bits(W(x))) << 32 | T(reverse_bits(W(x >> 32))); }
inline T clz(T x) { return T(select(clz(W(x >> 32)), 32 + clz(W(x)), (x >> 32) == 0)); }
inline T ctz(T x) { return T(select(ctz(W(x)), 32 + ctz(W(x >> 32)), W(x) == 0)); }
#else
inline T popcount(T x) { return T(__count_bits(W(U(x)))); }
inline T reverse_bits(T x) { return T(__reverse_bits(W(x)) >> (32 - BITS)); }
inline T clz(T x) { return T(BITS - 1 - __highest_bit(W(U(x)))); }
inline T ctz(T x) { return T(min(__lowest_bit(W(x)), W(BITS))); }
#endif

#if BITS == 32
T __high_product(T x, T y);
inline T mulhi(T x, T y) { return __high_product(x, y); }
inline T mul24(T x, T y) { return x * y; }
inline T mad24(T x, T y, T z) { return x * y + z; }
#elif BITS < 32
inline T mulhi(T x, T y) { return T(LIKE(int)(x) * LIKE(int)(y) >> BITS); }
#elif defined(IS_SIGNED)
inline T mulhi(T x, T y) { return T(mulhi(U(x), U(y))) - (x >> 63 & y) - (y >> 63 & x); }
#else
inline T mulhi(T x, T y) {
  const T cross = (x >> 32) * T(W(y)) + T(mulhi(W(x), W(y)));
  const T other = (y >> 32) * T(W(x)) + T(W(cross));
  return (x >> 32) * (y >> 32) + (cross >> 32) + (other >> 32);
}
#endif

inline T madhi(T x, T y, T z) { return mulhi(x, y) + z; }
inline T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
inline T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
inline U absdiff(T x, T y) { return U(max(x, y) - min(x, y)); }
inline T rotate(T x, T count) { return T(U(x) << U(count & (BITS - 1)) | U(x) >> U(-count & (BITS - 1))); }

inline T extract_bits(T x, uint offset, uint bits) {
  return bits == 0 ? T(0) : T(T(x << (BITS - offset - bits)) >> (BITS - bits));
}
inline T insert_bits(T base, T insert, uint offset, uint bits) {
  const T mask = T(SCALAR(bits == 0 ? 0 : numeric_limits<UNSIGNED>::max() >> (BITS - bits) << offset));
  return (base & ~mask) | (insert << offset & mask);
}

#ifdef IS_SIGNED
T abs(T x);
inline T addsat(T x, T y) {
  const T sum = T(U(x) + U(y));
  return select(sum, select(HIGHEST, LOWEST, x < 0), T((x ^ sum) & (y ^ sum)) < 0);
}
inline T subsat(T x, T y) {
  const T difference = T(U(x) - U(y));
  return select(difference, select(HIGHEST, LOWEST, x < 0), T((x ^ y) & (x ^ difference)) < 0);
}
inline T madsat(T x, T y, T z) {
  const T low = T(U(x) * U(y) + U(z));
  const T high = mulhi(x, y) + (z >> (BITS - 1)) + T(U(low) < U(z));
  return select(select(HIGHEST, LOWEST, high < 0), low, high == low >> (BITS - 1));
}
#else
inline T abs(T x) { return x; }
inline T addsat(T x, T y) { return x + min(y, T(~x)); }
inline T subsat(T x, T y) { return x - min(x, y); }
inline T madsat(T x, T y, T z) { return select(HIGHEST, addsat(T(x * y), z), mulhi(x, y) == 0); }
#endif

#undef U
#undef W
#undef HIGHEST
#undef LOWEST
