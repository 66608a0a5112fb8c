// The inputs and outputs of each stage.
#include <metal_stdlib>
using namespace metal;

constant bool kHasColour [[function_constant(0)]];
constant half2 kRange [[function_constant(1)]];
constant bool kHasDepth = is_function_constant_defined(kRange) && kHasColour;

struct Corner {
  float3 position [[attribute(0)]];
  uchar4 colour [[attribute(1), function_constant(kHasColour)]];
  short2 cell [[attribute(2)]];
};

struct Placed {
  float4 position [[position, invariant]];
  float size [[point_size]];
  float planes [[clip_distance]][2];
  ushort layer [[render_target_array_index]];
  uint viewport [[viewport_array_index]];
  half4 colour [[user(tint), function_constant(kHasColour)]];
  short2 cell;
  float2 uv;
};

vertex Placed place(Corner in [[stage_in]], constant float4x4& transform, ushort id [[vertex_id]],
                    uint instance [[instance_id]], uint first [[base_instance]]) {
  return {
      transform * float4(in.position, 1), 2, {in.position.x, 1}, id, instance - first, half4(in.colour) / 255, in.cell};
}

struct Interpolated {
  float4 position [[position]];
  uint layer [[render_target_array_index]];
  half4 colour [[user(tint), centroid_no_perspective, function_constant(kHasColour)]];
  short2 cell [[flat]];
  interpolant<float2, interpolation::perspective> uv;
};

struct Targets {
  half4 colour [[color(0), index(0)]];
  half4 share [[color(0), index(1)]];
  int2 cell [[color(2), function_constant(kHasColour)]];
  float depth [[depth(less), function_constant(kHasDepth)]];
  uint mask [[sample_mask]];
  uint stencil [[stencil]];
};

fragment Targets shade(Interpolated in [[stage_in]], bool front [[front_facing]], float2 point [[point_coord]],
                       uint sample [[sample_id]], uint covered [[sample_mask]], uint primitive [[primitive_id]]) {
  const float2 uv = in.uv.interpolate_at_sample(sample) + in.uv.interpolate_at_offset(get_sample_position(sample));
  if (!front && !simd_is_helper_thread()) discard_fragment();
  return {in.colour * fwidth(half(uv.x)), half4(point.xyxy), int2(in.cell),
          kRange.y * in.position.z,       covered,           primitive + in.layer};
}

[[early_fragment_tests]] fragment void count(device atomic_uint& fragments) {
  atomic_fetch_add_explicit(&fragments, 1, memory_order_relaxed);
}

[[kernel, max_total_threads_per_threadgroup(64)]] void locate(
    device uint* out, ushort2 item [[thread_position_in_grid]], uint2 grid [[threads_per_grid]],
    uint2 groups [[threadgroups_per_grid]], uint2 full [[dispatch_threads_per_threadgroup]],
    uint simdgroup [[simdgroup_index_in_threadgroup]], uint width [[threads_per_simdgroup]],
    uint quad [[quadgroup_index_in_threadgroup]], uint quads [[dispatch_quadgroups_per_threadgroup]]) {
  out[item.y] = grid.y + groups.x + full.y + simdgroup + width + quad + quads;
}
