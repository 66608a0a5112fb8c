// The floating-point functions that are exact, or nearly so, and the geometric ones.
#define B LIKE(bool)
#define I LIKE(int)
#define F LIKE(float)
#define U LIKE(UNSIGNED)
#define SIGN U(UNSIGNED(1) << (BITS - 1))
#define INFINITE as_type<UNSIGNED>(SCALAR(INFINITY))

T abs(T x);
T fabs(T x);
T ceil(T x);
T floor(T x);
T trunc(T x);
T rint(T x);
T sqrt(T x);
T rsqrt(T x);
T fma(T a, T b, T c);
T fmin(T x, T y);
T fmax(T x, T y);
T ldexp(T x, I exponent);
T mix(T x, T y, T a);
T step(T edge, T x);
T smoothstep(T edge0, T edge1, T x);
T dfdx(T p);
T dfdy(T p);
T fwidth(T p);
T __fract(T x);

// These read the bits, as drivers may assume that arithmetic never meets an infinity or a NaN.
inline U __magnitude(T x) { return as_type<U>(x) & ~SIGN; }
inline B signbit(T x) { return (as_type<U>(x) & SIGN) != 0; }
inline B isnan(T x) { return __magnitude(x) > INFINITE; }
inline B isinf(T x) { return __magnitude(x) == INFINITE; }
inline B isfinite(T x) { return __magnitude(x) < INFINITE; }
inline B isnormal(T x) { return isfinite(x) && (as_type<U>(x) & INFINITE) != 0; }
inline B isunordered(T x, T y) { return isnan(x) || isnan(y); }
inline B isordered(T x, T y) { return !isunordered(x, y); }
inline T copysign(T x, T y) { return as_type<T>(U(__magnitude(x) | (as_type<U>(y) & SIGN))); }

inline T fmin3(T x, T y, T z) { return fmin(fmin(x, y), z); }
inline T fmax3(T x, T y, T z) { return fmax(fmax(x, y), z); }
inline T fmedian3(T x, T y, T z) { return fmax(fmin(x, y), fmin(fmax(x, y), z)); }
inline T saturate(T x) { return clamp(x, T(0), T(1)); }
inline T divide(T x, T y) { return x / y; }
inline T fdim(T x, T y) { return select(x - y, T(0), x <= y); }
inline T sign(T x) { return select(select(select(T(0), x, x == 0), T(-1), x < 0), T(1), x > 0); }
// A tiny negative number would otherwise round to 1.
inline T fract(T x) { return min(__fract(x), T(1 - numeric_limits<SCALAR>::epsilon() / 2)); }
// Halves go away from zero. Adding 0.5 itself would carry the float just below it up to 1.
inline T round(T x) { return T(trunc(F(x) + copysign(F(0x1.fffffep-2), F(x)))); }

// The result has the sign of x, unlike that of GLSL's mod.
#if BITS == 32
inline T __remainder(T x, T divisor) {
  T rest = x - divisor * trunc(x / divisor);
  // The quotient may have been rounded to the wrong side of a whole number.
  rest = select(rest, rest - divisor, rest >= divisor);
  return select(rest, rest + divisor, rest < 0);
}
inline T fmod(T x, T y) { return copysign(__remainder(abs(x), abs(y)), x); }
#else
// Each step has a quotient of 13 bits, whose product with a half is exact.
inline T fmod(T x, T y) {
  const F divisor = abs(F(y));
  const F rest = __remainder(__remainder(__remainder(abs(F(x)), divisor * 0x1p26), divisor * 0x1p13), divisor);
  return select(copysign(T(rest), x), x, isinf(y) && isfinite(x));
}
#endif

inline T modf(T x, T& whole) {
  whole = trunc(x);
  return copysign(select(x - whole, T(0), isinf(x)), x);
}

inline T frexp(T x, I& exponent) {
  const LIKE(uint) bits = as_type<LIKE(uint)>(F(x));
  const B isOrdinary = isnormal(F(x));
  exponent = select(I(0), I(bits >> 23 & 0xff) - 126, isOrdinary);
  return select(x, T(as_type<F>((bits & 0x807fffff) | 0x3f000000)), isOrdinary);
}

inline I ilogb(T x) {
  I exponent;
  frexp(x, exponent);
  return select(select(I(FP_ILOGB0), I(INT_MAX), isinf(x)), exponent - 1, isnormal(F(x)));
}

inline T nextafter(T x, T y) {
  const U bits = as_type<U>(x);
  const T moved = as_type<T>(select(U(bits - 1), U(bits + 1), (y > x) != signbit(x)));
  const T next = select(moved, copysign(as_type<T>(U(1)), y), __magnitude(x) == 0);
  return select(select(next, y, x == y), T(NAN), isunordered(x, y));
}

#if WIDTH > 1
SCALAR dot(T x, T y);
SCALAR length(T x);
SCALAR distance(T x, T y);
T normalize(T x);
T reflect(T incident, T normal);
T refract(T incident, T normal, SCALAR eta);
T faceforward(T normal, T incident, T reference);
inline SCALAR length_squared(T x) { return dot(x, x); }
inline SCALAR distance_squared(T x, T y) { return length_squared(x - y); }
#endif
#if WIDTH == 3
T cross(T x, T y);
#endif

#undef B
#undef I
#undef F
#undef U
#undef SIGN
#undef INFINITE
