#include <metal_stdlib>

#include "Common.h"

using namespace metal;

constant bool showsUv [[function_constant(0)]];

struct VertexIn {
  float4 position [[attribute(AttributePosition)]];
  float3 normal [[attribute(AttributeNormal)]];
  float2 uv [[attribute(AttributeUv)]];
};

struct VertexOut {
  float4 position [[position]];
  float3 normal;
  float2 uv;
  float w;
};

vertex VertexOut transform(VertexIn in [[stage_in]], constant Uniforms& uniforms [[buffer(BufferIndexUniforms)]]) {
  return {uniforms.modelMatrix * in.position, uniforms.normalMatrix * in.normal, in.uv, in.position.w};
}

fragment float4 shade(VertexOut in [[stage_in]], constant Uniforms& uniforms [[buffer(BufferIndexUniforms)]]) {
  if (showsUv) return float4(fract(in.uv), 0, 1);
  return float4(normalize(in.normal) * uniforms.gain + uniforms.tint, in.w);
}
