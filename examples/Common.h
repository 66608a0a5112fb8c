// Included by both the programs and the shaders, so that the two sides cannot drift apart.
#pragma once

#include <simd/simd.h>

// Vertex buffers take the low indices, so uniforms go high.
typedef enum {
  BufferIndexVertices = 0,
  BufferIndexColors = 1,
  BufferIndexUniforms = 11,
  BufferIndexInstances = 12,
} BufferIndices;

typedef enum { AttributePosition = 0, AttributeNormal = 1, AttributeColor = 2 } Attributes;
typedef enum { TextureIndexShadowMap = 0 } TextureIndices;
typedef enum { ConstantIndexTinted = 0 } ConstantIndices;

typedef struct {
  matrix_float4x4 modelMatrix;
  matrix_float4x4 viewProjection;
  matrix_float4x4 lightViewProjection;
  matrix_float3x3 normalMatrix;
  vector_float3 toLight;
  vector_float3 color;
} Uniforms;

typedef struct {
  matrix_float4x4 modelMatrix;
  vector_float3 tint;
} Instance;
