// Draws Dear ImGui's triangles. Colours pass through as they are stored, in sRGB.
#include <metal_stdlib>

using namespace metal;

struct Vertex {
  float2 position [[attribute(0)]];
  float2 uv [[attribute(1)]];
  float4 color [[attribute(2)]];
};

struct Fragment {
  float4 position [[position]];
  float2 uv;
  float4 color;
};

vertex Fragment overlay_vertex(Vertex in [[stage_in]], constant float2& size [[buffer(1)]]) {
  return {float4((in.position / size - 0.5) * float2(2, -2), 0, 1), in.uv, in.color};
}

fragment float4 overlay_fragment(Fragment in [[stage_in]], texture2d<float> picture [[texture(0)]]) {
  constexpr sampler smooth(filter::linear, mip_filter::linear);
  return in.color * picture.sample(smooth, in.uv);
}
