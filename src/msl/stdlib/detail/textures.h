// The texture types. texture_class.h declares each one from these macros:
//   NAME, and IS_DEPTH, IS_ARRAY, IS_CUBE, IS_MULTISAMPLE or IS_BUFFER where they apply
//   AXES, the number of coordinates that address a texel
namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };

#define OPTION(name, member)                         \
  struct name {                                      \
    float member;                                    \
    constexpr name(float member) : member(member) {} \
  };
OPTION(bias, value)
OPTION(level, lod)
OPTION(min_lod_clamp, lod)
#undef OPTION

#define GRADIENT(name, Vector)                                           \
  struct name {                                                          \
    Vector dPdx, dPdy;                                                   \
    constexpr name(Vector dPdx, Vector dPdy) : dPdx(dPdx), dPdy(dPdy) {} \
  };
GRADIENT(gradient2d, float2)
GRADIENT(gradient3d, float3)
GRADIENT(gradientcube, float3)
#undef GRADIENT

#define NAME texture1d
#define AXES 1
#include "texture_class.h"
#define NAME texture1d_array
#define AXES 1
#define IS_ARRAY
#include "texture_class.h"
#define NAME texture_buffer
#define AXES 1
#define IS_BUFFER
#include "texture_class.h"
#define NAME texture3d
#define AXES 3
#include "texture_class.h"
#define NAME texture2d
#define AXES 2
#include "texture_class.h"
#define NAME texture2d_array
#define AXES 2
#define IS_ARRAY
#include "texture_class.h"
#define NAME texture2d_ms
#define AXES 2
#define IS_MULTISAMPLE
#include "texture_class.h"
#define NAME texture2d_ms_array
#define AXES 2
#define IS_MULTISAMPLE
#define IS_ARRAY
#include "texture_class.h"
#define NAME texturecube
#define AXES 2
#define IS_CUBE
#include "texture_class.h"
#define NAME texturecube_array
#define AXES 2
#define IS_CUBE
#define IS_ARRAY
#include "texture_class.h"
#define NAME depth2d
#define AXES 2
#define IS_DEPTH
#include "texture_class.h"
#define NAME depth2d_array
#define AXES 2
#define IS_DEPTH
#define IS_ARRAY
#include "texture_class.h"
#define NAME depth2d_ms
#define AXES 2
#define IS_DEPTH
#define IS_MULTISAMPLE
#include "texture_class.h"
#define NAME depth2d_ms_array
#define AXES 2
#define IS_DEPTH
#define IS_MULTISAMPLE
#define IS_ARRAY
#include "texture_class.h"
#define NAME depthcube
#define AXES 2
#define IS_DEPTH
#define IS_CUBE
#include "texture_class.h"
#define NAME depthcube_array
#define AXES 2
#define IS_DEPTH
#define IS_CUBE
#define IS_ARRAY
#include "texture_class.h"

}  // namespace metal
