// Includes FAMILY for SCALAR and each of its vectors. There, T is the type and LIKE(int) is the int of as many
// components.
#define LIKE(scalar) JOIN(scalar, SUFFIX)
#define T LIKE(SCALAR)

namespace metal {
#define SUFFIX
#define WIDTH 1
#include FAMILY
#undef SUFFIX
#undef WIDTH

#define SUFFIX 2
#define WIDTH 2
#include FAMILY
#undef SUFFIX
#undef WIDTH

#define SUFFIX 3
#define WIDTH 3
#include FAMILY
#undef SUFFIX
#undef WIDTH

#define SUFFIX 4
#define WIDTH 4
#include FAMILY
#undef SUFFIX
#undef WIDTH
}  // namespace metal

#undef LIKE
#undef T
#undef SCALAR
