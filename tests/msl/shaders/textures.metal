// Every kind of texture, and the ways to reach one.
#include <metal_stdlib>
using namespace metal;

constexpr sampler kPixels(coord::pixel, address::clamp_to_zero);
constexpr array<sampler, 2> kFilters = {sampler(filter::nearest), sampler(filter::linear)};

fragment float4 sampled(float4 p [[position]], texture1d_array<float> line, texture2d<half> plane,
                        texture3d<float> volume, texturecube_array<float> cubes, depth2d_array<float> maps,
                        depthcube<float> cubeMap, sampler s) {
  float4 sum = line.sample(s, p.x, 1) + volume.sample(s, p.xyz, gradient3d(p.xyz, p.yzw), int3(1));
  sum += float4(plane.sample(kPixels, p.xy, int2(p.zw)) +
                plane.sample(kFilters[p.x > 4], p.xy, bias(1), min_lod_clamp(2)));
  sum += float4(plane.gather(s, p.xy, int2(1, 0), component(p.w))) + plane.calculate_clamped_lod(s, p.xy);
  sum += cubes.sample(s, p.xyz, 2, level(p.w)) + cubes.read(uint2(p.xy), 3, 1);
  sum += maps.gather_compare(s, p.xy, 1, p.z) + maps.sample_compare(s, p.xy, 0, p.z, level(0), int2(-1));
  return sum + cubeMap.sample(s, p.xyz) + cubeMap.sample_compare(s, p.xyz, p.w);
}

kernel void fetched(texture2d_ms_array<short> samples, depth2d_ms<float> depths, texture_buffer<uint> texels,
                    texturecube<int, access::write> faces, texture3d<half, access::read_write> volume,
                    texture2d<uint, access::read_write> counts, ushort2 at [[thread_position_in_grid]]) {
  const int4 value =
      int4(samples.read(at, 1, 2)) + int4(texels.read(at.x)) + depths.read(at, depths.get_num_samples() - 1);
  faces.write(value + samples.get_array_size() + texels.get_width(), at, 5);
  volume.write(value.x, ushort3(at, volume.get_depth() - 1));
  volume.write(volume.read({at.x, at.y, 1}), 0);
  volume.fence();
  uint4 expected = counts.atomic_fetch_max(at, uint(volume.read(uint3(0)).x));
  counts.atomic_compare_exchange_weak(at, &expected, 1);
}

float4 blend(array_ref<texture2d<float>> layers, float2 uv) {
  float4 sum = 0;
  for (size_t i = 0; i < layers.size() && !is_null_texture(layers[i]); ++i) sum += layers[i].sample(kFilters[1], uv);
  return sum;
}

fragment float4 chosen(float4 p [[position]], array<texture2d<float>, 3> layers, texture2d<float> other) {
  const texture2d<float> first = p.x > 1 ? layers[int(p.y)] : other;
  return blend(layers, p.xy) + first.read(uint2(p.zw), first.get_num_mip_levels() - 1);
}

struct Material {
  texture2d<float> maps[2];
  sampler filter;
  constant float4& tint;
  device Material* next;
};

fragment float4 bindless(float4 p [[position]], device const Material* materials) {
  float4 sum = 0;
  for (device const Material* material = materials + int(p.x); material; material = material->next) {
    sum += material->maps[p.y > 1].sample(material->filter, p.zw) * material->tint;
  }
  return sum;
}
