// Vulkan asks little accuracy of the inverse and hyperbolic functions, and lavapipe gives no more, so they are
// computed here. The polynomials' coefficients are those of the Cephes library, or Taylor's.
#define F LIKE(float)

T exp(T x);
T exp2(T x);
T log(T x);
T log2(T x);
T powr(T x, T y);

#if BITS == 32
T sin(T x);
T cos(T x);
T tan(T x);

inline T exp10(T x) { return exp2(x * 3.321928094887362); }
inline T log10(T x) { return log2(x) * 0.301029995663981; }

// Unlike powr and GLSL's pow, this takes a negative x to a whole power.
inline T pow(T x, T y) {
  const T magnitude = powr(abs(x), y);
  const T signedPower = select(magnitude, -magnitude, x < 0 && __fract(y * 0.5) == 0.5);
  return select(select(signedPower, T(NAN), x < 0 && y != trunc(y)), T(1), y == 0 || x == 1);
}

// The sine of pi * x for x from -0.5 to 0.5.
inline T __sinpi(T x) {
  const T z = x * x;
  return x *
         (M_PI_F + z * (-5.167712780 +
                        z * (2.550164040 +
                             z * (-0.5992645293 + z * (0.08214588661 + z * (-0.007370430946 + z * 0.0004663028058))))));
}
inline T sinpi(T x) {
  const T turn = x - 2 * rint(x * 0.5);
  return __sinpi(select(turn, copysign(T(1), turn) - turn, abs(turn) > 0.5));
}
inline T cospi(T x) { return __sinpi(0.5 - abs(x - 2 * rint(x * 0.5))); }
inline T tanpi(T x) { return sinpi(x) / cospi(x); }

// The arcsine of x up to 0.5, given its square.
inline T __asin(T x, T z) {
  return x + x * z *
                 (1.6666752422e-1 +
                  z * (7.4953002686e-2 + z * (4.5470025998e-2 + z * (2.4181311049e-2 + z * 4.2163199048e-2))));
}
inline T asin(T x) {
  const auto isLarge = abs(x) > 0.5;
  const T z = select(x * x, 0.5 - 0.5 * abs(x), isLarge);
  const T angle = __asin(select(abs(x), sqrt(z), isLarge), z);
  return copysign(select(angle, M_PI_2_F - 2 * angle, isLarge), x);
}
inline T acos(T x) {
  const auto isLarge = abs(x) > 0.5;
  const T z = select(x * x, 0.5 - 0.5 * abs(x), isLarge);
  const T angle = __asin(select(x, sqrt(z), isLarge), z);
  return select(M_PI_2_F - angle, select(2 * angle, M_PI_F - 2 * angle, x < 0), isLarge);
}

// The angle of a point in the first quadrant.
inline T __atan(T y, T x) {
  const T low = select(y, x, y > x);  // Unlike min and max, these keep a NaN.
  const T high = select(x, y, y > x);
  const auto isNearDiagonal = low > 0.4142135624 * high;
  const T t = select(low, low - high, isNearDiagonal) / select(high, low + high, isNearDiagonal);
  const T z = t * t;
  T angle = t + t * z * (-3.33329491539e-1 + z * (1.99777106478e-1 + z * (-1.38776856032e-1 + z * 8.05374449538e-2)));
  angle = select(angle, angle + M_PI_4_F, isNearDiagonal);
  angle = select(angle, select(T(M_PI_4_F), T(0), high == 0), low == high);
  return select(angle, M_PI_2_F - angle, y > x);
}
inline T atan(T x) { return copysign(__atan(abs(x), T(1)), x); }
inline T atan2(T y, T x) {
  const T angle = __atan(abs(y), abs(x));
  return copysign(select(angle, M_PI_F - angle, signbit(x)), y);
}

inline T cosh(T x) {
  const T root = exp(0.5 * abs(x));  // Its square would overflow before the result does.
  return 0.5 * root * root + 0.5 / (root * root);
}
inline T sinh(T x) {
  const T root = exp(0.5 * abs(x));
  const T z = x * x;
  const T series = x + x * z * (1.66667160211e-1 + z * (8.33028376239e-3 + z * 2.03721912945e-4));
  return select(copysign(0.5 * root * root - 0.5 / (root * root), x), series, z < 1);
}
inline T tanh(T x) {
  const T z = x * x;
  const T series =
      x + x * z *
              (-3.33332819422e-1 +
               z * (1.33314422036e-1 + z * (-5.37397155531e-2 + z * (2.06390887954e-2 - z * 5.70498872745e-3))));
  return select(copysign(1 - 2 / (exp(2 * min(abs(x), T(20))) + 1), x), series, abs(x) < 0.625 || isnan(x));
}

// The logarithm of 1 + x, for x from 0 up.
inline T __log1p(T x) {
  const T s = x / (2 + x);
  const T z = s * s;
  const T series =
      2 * s * (1 + z * (1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11 + z * (1.0 / 13)))))));
  return select(log(1 + x), series, x < 1);
}
inline T asinh(T x) {
  const T a = abs(x);
  return copysign(select(__log1p(a + a * a / (1 + sqrt(1 + a * a))), log(a) + M_LN2_F, a > 4096), x);
}
inline T acosh(T x) {
  const T above = x - 1;
  return select(select(__log1p(above + sqrt(above * (x + 1))), log(x) + M_LN2_F, x > 4096), T(NAN), x < 1);
}
inline T atanh(T x) { return select(copysign(0.5 * __log1p(2 * abs(x) / (1 - abs(x))), x), T(NAN), abs(x) > 1); }

#else
#define THROUGH_FLOAT(name) \
  inline T name(T x) { return T(name(F(x))); }
THROUGH_FLOAT(sin)
THROUGH_FLOAT(cos)
THROUGH_FLOAT(tan)
THROUGH_FLOAT(exp10)
THROUGH_FLOAT(log10)
THROUGH_FLOAT(sinpi)
THROUGH_FLOAT(cospi)
THROUGH_FLOAT(tanpi)
THROUGH_FLOAT(asin)
THROUGH_FLOAT(acos)
THROUGH_FLOAT(atan)
THROUGH_FLOAT(sinh)
THROUGH_FLOAT(cosh)
THROUGH_FLOAT(tanh)
THROUGH_FLOAT(asinh)
THROUGH_FLOAT(acosh)
THROUGH_FLOAT(atanh)
#undef THROUGH_FLOAT
inline T pow(T x, T y) { return T(pow(F(x), F(y))); }
inline T atan2(T y, T x) { return T(atan2(F(y), F(x))); }
#endif

inline T sincos(T x, T& cosine) {
  cosine = cos(x);
  return sin(x);
}

#undef F
