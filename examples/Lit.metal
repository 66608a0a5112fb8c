// For model_io and shadows.
#include <metal_stdlib>

#include "Common.h"

using namespace metal;

struct VertexIn {
  float4 position [[attribute(AttributePosition)]];
  float3 normal [[attribute(AttributeNormal)]];
};

struct VertexOut {
  float4 position [[position]];
  float3 normal;
  float4 shadowPosition;
};

vertex float4 shadow_vertex(VertexIn in [[stage_in]], constant Uniforms& uniforms [[buffer(BufferIndexUniforms)]]) {
  return uniforms.lightViewProjection * uniforms.modelMatrix * in.position;
}

vertex VertexOut lit_vertex(VertexIn in [[stage_in]], constant Uniforms& uniforms [[buffer(BufferIndexUniforms)]]) {
  const float4 world = uniforms.modelMatrix * in.position;
  return {uniforms.viewProjection * world, uniforms.normalMatrix * in.normal, uniforms.lightViewProjection * world};
}

static float4 shade(float3 normal, constant Uniforms& uniforms, float visibility) {
  const float direct = saturate(dot(normalize(normal), uniforms.toLight)) * visibility;
  return float4(uniforms.color * (0.1 + 0.9 * direct), 1);
}

// 3x3 percentage-closer filtering. Each tap compares four depths and then blends the results.
static float visibility(depth2d<float> map, float4 shadowPosition) {
  constexpr sampler comparison(filter::linear, address::clamp_to_edge, compare_func::less_equal);
  const float3 projected = shadowPosition.xyz / shadowPosition.w;
  // Textures start at the top left, so y flips. Depth already runs from 0 to 1.
  const float2 uv = projected.xy * float2(0.5, -0.5) + 0.5;
  if (any(uv != saturate(uv)) || projected.z > 1) return 1;

  float sum = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      sum += map.sample_compare(comparison, uv + float2(x, y) / map.get_width(), projected.z);
    }
  }
  return sum / 9;
}

fragment float4 lit_fragment(VertexOut in [[stage_in]], constant Uniforms& uniforms [[buffer(BufferIndexUniforms)]]) {
  return shade(in.normal, uniforms, 1);
}

fragment float4 shadowed_fragment(VertexOut in [[stage_in]],
                                  constant Uniforms& uniforms [[buffer(BufferIndexUniforms)]],
                                  depth2d<float> map [[texture(TextureIndexShadowMap)]]) {
  return shade(in.normal, uniforms, visibility(map, in.shadowPosition));
}
