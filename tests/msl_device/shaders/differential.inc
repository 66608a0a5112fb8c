#version 460
// The frame of a program from vectors.grammar.
layout(local_size_x = 64) in;

struct Cell {
  vec3 position;
  float weights[3];
  mat3 basis;
  ivec4 counts;
};
layout(binding = 0, std140) uniform Settings {
  float scale;
  vec3 offsets[3];
  mat4 turn;
  layout(row_major) mat3 rows;
} settings;
layout(binding = 1, std430) buffer Cells { Cell cells[]; };

const vec3 table[3] = vec3[](vec3(1, 2, 3), vec3(-0.25), vec3(0, 7.5, -4));
uint id;
int hash;

float tame(float x) { return clamp(floor(x * 4.0), -31.0, 31.0) * 0.25; }
vec3 tame(vec3 x) { return clamp(floor(x * 4.0), -31.0, 31.0) * 0.25; }
mat3 tame(mat3 x) { return mat3(tame(x[0]), tame(x[1]), tame(x[2])); }
void note(ivec3 x) { hash = ((hash * 31 + x.x) * 37 + x.y) * 41 + x.z; }
void note(vec3 x) { note(ivec3(x * 4.0)); }

#define VARIABLES \
  int i = 1; float f = s.weights[2]; vec4 w = vec4(s.basis[1], f); mat3 m = s.basis; ivec3 n = s.counts.xyz; \
  uvec3 u = uvec3(n.yzx * 77773); bvec3 flags = lessThan(v, w.xyz); vec4 list[3] = vec4[](w, -w, w.wzyx);
#define NOTE_VARIABLES \
  note(w.xyz + f); note(w.www); note(n); note(ivec3(u) + ivec3(flags)); note(s.position); note(s.counts.xyz + s.counts.w); \
  for (int k = 0; k < 3; ++k) { note(m[k] + s.weights[k]); note(list[k].xyz - list[k].w); }

vec3 inner(vec3 v, inout Cell s) {
  VARIABLES
  $statement $statement $statement
  NOTE_VARIABLES
  return v;
}

vec3 outer(Cell s, vec3 v) {
  VARIABLES
  $statement $statement
  for (int i = 0; i < 2; ++i) v = inner(tame(v + w.xyz), s);
  $statement $statement
  NOTE_VARIABLES
  return v;
}

void main() {
  id = gl_GlobalInvocationID.x;
  hash = 1;
  note(outer(cells[id], cells[id].basis[0]));
  for (int k = 0; k < 3; ++k) note(cells[id].basis[k] + cells[id].position * 16.0 + cells[id].weights[k] * 256.0);
  cells[id].counts.x = hash;
}
