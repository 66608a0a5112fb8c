// For vertex_layouts and uniforms.
#include <metal_stdlib>

#include "Common.h"

using namespace metal;

constant bool tinted [[function_constant(ConstantIndexTinted)]];

struct ColoredVertex {
  float4 position [[attribute(AttributePosition)]];  // The buffer has three floats, so w is 1.
  float3 color [[attribute(AttributeColor)]];
};

struct Colored {
  float4 position [[position]];
  float3 color;
};

vertex Colored colored_vertex(ColoredVertex in [[stage_in]]) { return {in.position, in.color}; }

vertex Colored square_vertex(uint corner [[vertex_id]], uint index [[instance_id]],
                             constant float4x4& toClip [[buffer(BufferIndexUniforms)]],
                             const device Instance* instances [[buffer(BufferIndexInstances)]]) {
  const float4 position = float4(float2(corner & 1, corner >> 1) - 0.5, 0, 1);
  Colored out = {toClip * instances[index].modelMatrix * position, float3(1)};
  if (tinted) out.color = instances[index].tint;
  return out;
}

fragment float4 colored_fragment(Colored in [[stage_in]]) { return float4(in.color, 1); }
