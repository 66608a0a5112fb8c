struct Light {
  vec4 position;
  vec4 colour;
};
layout(binding = 0, std140) uniform Lighting {
  mat4 toShadow;
  Light lights[8];
  uint lightCount;
};
layout(binding = 1) uniform texture2D albedo;
layout(binding = 2) uniform texture2D shadow;
layout(binding = 3) uniform sampler filtered;
layout(binding = 4) uniform samplerShadow compare;

vec3 shade(vec2 uv) {
  vec4 texel = textureLod(sampler2D(albedo, filtered), uv * 3, 0);
  vec3 position = vec3(uv, texel.w);
  vec3 normal = normalize(texel.xyz + vec3(-0.5, -0.5, 1));
  vec3 view = normalize(vec3(0.5, 0.5, 3) - position);
  vec4 inMap = toShadow * vec4(position, 1);
  float lit = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      lit += textureLod(sampler2DShadow(shadow, compare), vec3(inMap.xy + vec2(x, y) / 1024, inMap.z), 0);
    }
  }
  vec3 colour = texel.xyz * lit / 9;
  for (uint i = 0; i < lightCount; ++i) {
    vec3 toLight = lights[i].position.xyz - position;
    vec3 direction = normalize(toLight);
    vec3 halfway = normalize(direction + view);
    float facing = clamp(dot(normal, halfway), 0, 1);
    float spread = facing * facing * -0.9 + 1;
    vec3 fresnel = mix(texel.xyz, vec3(1), pow(clamp(1 - dot(view, halfway), 0, 1), 5));
    colour += (texel.xyz + fresnel * 0.03 / (spread * spread)) * lights[i].colour.xyz *
              max(dot(normal, direction), 0) / (1 + dot(toLight, toLight));
  }
  return pow(colour / (1 + colour), vec3(1 / 2.2));
}
