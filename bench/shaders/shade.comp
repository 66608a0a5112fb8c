#version 460
#extension GL_GOOGLE_include_directive : require
#include "lighting.glsl"
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 5) writeonly uniform image2D picture;

void main() {
  vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(picture));
  imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(shade(uv), 1));
}
