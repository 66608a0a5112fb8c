// A header that is shared with shaders may be read as C, and must give the layouts of MSL there too.
#include <simd/simd.h>

_Static_assert(sizeof(vector_float3) == 16 && _Alignof(vector_float3) == 16, "");
_Static_assert(sizeof(matrix_float3x3) == 48 && sizeof(simd_float4x2) == 32 && sizeof(simd_quatf) == 16, "");
_Static_assert(sizeof(simd_packed_float4) == 16 && _Alignof(simd_packed_float4) == 4, "");
