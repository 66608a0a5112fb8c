#version 460
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform texture2D source;
layout(binding = 1) writeonly uniform image2D picture;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 last = textureSize(source, 0) - 1;
  vec4 sum = vec4(0);
  for (int y = -3; y <= 3; ++y) {
    for (int x = -3; x <= 3; ++x) {
      sum += texelFetch(source, clamp(pixel + ivec2(x, y), ivec2(0), last), 0) * float((4 - abs(x)) * (4 - abs(y)));
    }
  }
  imageStore(picture, pixel, sum / 256);
}
