kernel void locate(device array<packed_uint3, 7>* records, uint3 position [[thread_position_in_grid]],
                   ushort3 local [[thread_position_in_threadgroup]], uint3 group [[threadgroup_position_in_grid]],
                   ushort3 size [[threads_per_threadgroup]], uint3 groups [[threadgroups_per_grid]],
                   uint3 nominal [[dispatch_threads_per_threadgroup]], uint3 grid [[threads_per_grid]],
                   ushort index [[thread_index_in_threadgroup]]) {
  records[(position.z * grid.y + position.y) * grid.x + position.x] = {uint3(local), group, uint3(size), groups, nominal, grid, uint3(index)};
}

constant bool kFlag [[function_constant(0)]];
constant char2 kBytes [[function_constant(1)]];
constant half3 kHalves [[function_constant(2)]];
constant int kUnset [[function_constant(3)]];
constant long kWide [[function_constant(700)]];
constant int kDerived = kBytes.x + 2 * kBytes.y;
constant int kWithDefault = is_function_constant_defined(kUnset) ? kUnset : 42;
constant bool kNoFlag = !kFlag;

kernel void specialised(device float* values [[buffer(0)]], constant float& present [[buffer(1), function_constant(kFlag)]],
                        constant int& absent [[buffer(1), function_constant(kNoFlag)]]) {
  values[0] = kBytes.x;
  values[1] = kBytes.y;
  values[2] = kHalves.z;
  values[3] = kWide >> 40;
  values[4] = kDerived;
  values[5] = kWithDefault;
  values[6] = kFlag ? present : absent;
}

struct Held {
  texture2d<float> texture;
  float first() const { return texture.read(uint2(0)).x; }
};
kernel void chooseTexture(device float* values, array<texture2d<float>, 3> list, texture2d<float> even,
                          texture2d<float> odd, uint id [[thread_position_in_grid]]) {
  const Held held[] = {{even}, {odd}};
  values[id] = list[id % 3].read(uint2(0)).x + held[id % 2].first();
}

struct Slanted {
  float4 position [[position]];
  float inSpace;
  half onScreen [[center_no_perspective]];
  float first [[flat]];
  short whole;
};
vertex Slanted slanted(uint id [[vertex_id]]) {
  const float2 uv = float2(id & 1, id >> 1) * 2;
  const float share = id == 1;
  return {float4(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1) * (1 + 3 * share), share, half(share), 7.0f + id, short(id - 300)};
}
fragment float4 showQualifiers(Slanted in [[stage_in]]) { return float4(in.inSpace, in.onScreen, in.first, in.whole); }

struct Pulled {
  interpolant<float, interpolation::perspective> inSpace;
  interpolant<half, interpolation::no_perspective> onScreen;
};
fragment float4 showInterpolants(Pulled in [[stage_in]]) {
  return float4(in.inSpace.interpolate_at_center(), in.inSpace.interpolate_at_offset(float2(0.25, 0.5)),
                in.onScreen.interpolate_at_centroid(), in.onScreen.interpolate_at_sample(0));
}
