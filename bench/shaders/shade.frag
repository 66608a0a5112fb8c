#version 460
#extension GL_GOOGLE_include_directive : require
#include "lighting.glsl"
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(shade(uv), 1); }
