// Functions of every type.
T select(T a, T b, LIKE(bool) c);

#ifdef BITS
T min(T x, T y);
T max(T x, T y);
T clamp(T x, T low, T high);
inline T min3(T x, T y, T z) { return min(min(x, y), z); }
inline T max3(T x, T y, T z) { return max(max(x, y), z); }
inline T median3(T x, T y, T z) { return max(min(x, y), min(max(x, y), z)); }
#else
bool any(LIKE(bool) x);
bool all(LIKE(bool) x);
#endif
