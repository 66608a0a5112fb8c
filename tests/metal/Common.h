// Included by both lit.metal and the host.
#ifndef COMMON_H
#define COMMON_H

#include <simd/simd.h>

typedef enum { BufferIndexVertices = 0, BufferIndexUniforms = 11 } BufferIndices;
typedef enum { AttributePosition = 0, AttributeNormal = 1, AttributeUv = 2 } Attributes;

typedef struct {
  vector_float3 position;
  vector_float3 normal;
  vector_float2 uv;
} Vertex;

typedef struct {
  matrix_float4x4 modelMatrix;
  matrix_float3x3 normalMatrix;
  float gain;
  vector_float3 tint;
} Uniforms;

#endif
