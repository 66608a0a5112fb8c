#version 460
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform Size { uint size; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };
layout(binding = 3) writeonly buffer Product { float product[]; };
shared float tileA[16][16];
shared float tileB[16][16];

void main() {
  uvec2 cell = gl_GlobalInvocationID.xy;
  uvec2 local = gl_LocalInvocationID.xy;
  float sum = 0;
  for (uint start = 0; start < size; start += 16) {
    tileA[local.y][local.x] = a[cell.y * size + start + local.x];
    tileB[local.y][local.x] = b[(start + local.y) * size + cell.x];
    barrier();
    for (uint k = 0; k < 16; ++k) sum += tileA[local.y][k] * tileB[k][local.x];
    barrier();
  }
  product[cell.y * size + cell.x] = sum;
}
