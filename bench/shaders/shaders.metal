// Each function here has a twin in GLSL that does the same work in the same order.
#include <metal_stdlib>
using namespace metal;

// Eight lights with a microfacet highlight, and a sun with nine shadow taps.
struct Light {
  float4 position;
  float4 colour;
};
struct Lighting {
  float4x4 toShadow;
  Light lights[8];
  uint lightCount;
};

float3 shade(float2 uv, constant Lighting& lighting, texture2d<float> albedo, depth2d<float> shadow, sampler smooth,
             sampler compare) {
  const float4 texel = albedo.sample(smooth, uv * 3, level(0));
  const float3 position = float3(uv, texel.w);
  const float3 normal = normalize(texel.xyz + float3(-0.5, -0.5, 1));
  const float3 view = normalize(float3(0.5, 0.5, 3) - position);
  const float4 inMap = lighting.toShadow * float4(position, 1);
  float lit = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      lit += shadow.sample_compare(compare, inMap.xy + float2(x, y) / 1024, inMap.z, level(0));
    }
  }
  float3 colour = texel.xyz * lit / 9;
  for (uint i = 0; i < lighting.lightCount; ++i) {
    const float3 toLight = lighting.lights[i].position.xyz - position;
    const float3 direction = normalize(toLight);
    const float3 halfway = normalize(direction + view);
    const float facing = saturate(dot(normal, halfway));
    const float spread = facing * facing * -0.9 + 1;
    const float3 fresnel = mix(texel.xyz, float3(1), pow(saturate(1 - dot(view, halfway)), 5.0));
    colour += (texel.xyz + fresnel * 0.03 / (spread * spread)) * lighting.lights[i].colour.xyz *
              max(dot(normal, direction), 0.0) / (1 + dot(toLight, toLight));
  }
  return pow(colour / (1 + colour), 1 / 2.2);
}

kernel void shadeKernel(constant Lighting& lighting, texture2d<float> albedo, depth2d<float> shadow,
                        texture2d<float, access::write> picture, sampler smooth, sampler compare,
                        uint2 pixel [[thread_position_in_grid]]) {
  const float2 uv = (float2(pixel) + 0.5) / float2(picture.get_width(), picture.get_height());
  picture.write(float4(shade(uv, lighting, albedo, shadow, smooth, compare), 1), pixel);
}

struct Corner {
  float4 position [[position]];
  float2 uv;
};
vertex Corner shadeVertex(uint id [[vertex_id]]) {
  const float2 uv = float2(id & 1, id >> 1) * 2;
  return {float4(uv * 2 - 1, 0, 1), uv};
}
fragment float4 shadeFragment(Corner in [[stage_in]], constant Lighting& lighting, texture2d<float> albedo,
                              depth2d<float> shadow, sampler smooth, sampler compare) {
  return float4(shade(in.uv, lighting, albedo, shadow, smooth, compare), 1);
}

// A 7 x 7 filter.
kernel void blur(texture2d<float> source, texture2d<float, access::write> picture,
                 uint2 pixel [[thread_position_in_grid]]) {
  const int2 last = int2(source.get_width(), source.get_height()) - 1;
  float4 sum = 0;
  for (int y = -3; y <= 3; ++y) {
    for (int x = -3; x <= 3; ++x) {
      sum += source.read(uint2(clamp(int2(pixel) + int2(x, y), 0, last))) * float((4 - abs(x)) * (4 - abs(y)));
    }
  }
  picture.write(sum / 256, pixel);
}

// A product of square matrices, through tiles in threadgroup memory.
kernel void matmul(constant uint& size, device const float* a, device const float* b, device float* product,
                   uint2 cell [[thread_position_in_grid]], uint2 local [[thread_position_in_threadgroup]]) {
  threadgroup float tileA[16][16];
  threadgroup float tileB[16][16];
  float sum = 0;
  for (uint start = 0; start < size; start += 16) {
    tileA[local.y][local.x] = a[cell.y * size + start + local.x];
    tileB[local.y][local.x] = b[(start + local.y) * size + cell.x];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint k = 0; k < 16; ++k) sum += tileA[local.y][k] * tileB[k][local.x];
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }
  product[cell.y * size + cell.x] = sum;
}

// Structs in device memory, moved by a blend of four matrices.
struct Particle {
  packed_float3 position;
  uint bones;
  float4 weights;
};
kernel void particles(device const Particle* before, device const float4x4* bones, device Particle* after,
                      uint id [[thread_position_in_grid]]) {
  Particle particle = before[id];
  float4 moved = 0;
  for (uint i = 0; i < 4; ++i) {
    moved += bones[particle.bones >> 8 * i & 255] * float4(particle.position, 1) * particle.weights[i];
  }
  particle.position = moved.xyz;
  after[id] = particle;
}

// Small triangles into a depth map, with integer edge functions and atomics.
int edge(int2 from, int2 to, int2 point) {
  return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}
kernel void raster(constant uint& size, device const float4* corners, device atomic_uint* depths,
                   uint id [[thread_position_in_grid]]) {
  const float4 origin = corners[2 * id];
  const float4 legs = corners[2 * id + 1];
  const int2 a = int2(origin.xy * float((size - 8) * 16));
  const int2 b = a + int2(legs.xy * 96);
  const int2 c = a + int2(legs.zw * 96);
  if (edge(a, b, c) <= 0) return;
  const int2 last = max(b, c) >> 4;
  for (int y = a.y >> 4; y <= last.y; ++y) {
    for (int x = a.x >> 4; x <= last.x; ++x) {
      const int2 point = int2(x, y) * 16 + 8;
      if ((edge(a, b, point) | edge(b, c, point) | edge(c, a, point)) < 0) continue;
      atomic_fetch_max_explicit(&depths[y * size + x], as_type<uint>(origin.z), memory_order_relaxed);
    }
  }
}
