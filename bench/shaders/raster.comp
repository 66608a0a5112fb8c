#version 460
layout(local_size_x = 256) in;
layout(binding = 0) uniform Size { uint size; };
layout(binding = 1) readonly buffer Corners { vec4 corners[]; };
layout(binding = 2) buffer Depths { uint depths[]; };

int edge(ivec2 from, ivec2 to, ivec2 point) {
  return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

void main() {
  vec4 origin = corners[2 * gl_GlobalInvocationID.x];
  vec4 legs = corners[2 * gl_GlobalInvocationID.x + 1];
  ivec2 a = ivec2(origin.xy * float((size - 8) * 16));
  ivec2 b = a + ivec2(legs.xy * 96);
  ivec2 c = a + ivec2(legs.zw * 96);
  if (edge(a, b, c) <= 0) return;
  ivec2 last = max(b, c) >> 4;
  for (int y = a.y >> 4; y <= last.y; ++y) {
    for (int x = a.x >> 4; x <= last.x; ++x) {
      ivec2 point = ivec2(x, y) * 16 + 8;
      if ((edge(a, b, point) | edge(b, c, point) | edge(c, a, point)) < 0) continue;
      atomicMax(depths[y * size + x], floatBitsToUint(origin.z));
    }
  }
}
