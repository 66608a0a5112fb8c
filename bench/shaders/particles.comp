#version 460
layout(local_size_x = 256) in;
struct Particle {
  vec3 position;
  uint bones;
  vec4 weights;
};
layout(binding = 0) readonly buffer Before { Particle before[]; };
layout(binding = 1) readonly buffer Bones { mat4 bones[]; };
layout(binding = 2) writeonly buffer After { Particle after[]; };

void main() {
  Particle particle = before[gl_GlobalInvocationID.x];
  vec4 moved = vec4(0);
  for (uint i = 0; i < 4; ++i) {
    moved += bones[particle.bones >> 8 * i & 255] * vec4(particle.position, 1) * particle.weights[i];
  }
  particle.position = moved.xyz;
  after[gl_GlobalInvocationID.x] = particle;
}
