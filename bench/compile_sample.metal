// A typical forward renderer's shaders, 200 lines long, for timing `gnomon compile`.
#include <metal_stdlib>
using namespace metal;

constant bool hasNormalMap [[function_constant(0)]];
constant bool isSkinned [[function_constant(1)]];
constant uint kCascades = 4;

struct Camera {
  float4x4 view;
  float4x4 projection;
  float3 position;
};

struct Model {
  float4x4 transform;
  float3x3 normalTransform;
};

struct Sun {
  float4x4 toMap[kCascades];
  float4 splits;
  float3 direction;
  float3 radiance;
};

struct Lamp {
  float3 position;
  float3 radiance;
  float range;
};

struct Material {
  float4 baseColor;
  float metallic;
  float roughness;
  float alphaCutoff;
};

struct VertexIn {
  float3 position [[attribute(0)]];
  float3 normal [[attribute(1)]];
  float4 tangent [[attribute(2)]];
  float2 uv [[attribute(3)]];
  ushort4 joints [[attribute(4)]];
  float4 weights [[attribute(5)]];
};

struct VertexOut {
  float4 position [[position]];
  float3 world;
  float3 normal;
  float4 tangent;
  float2 uv;
  float viewDepth;
};

struct Surface {
  float3 albedo;
  float3 normal;
  float metallic;
  float roughness;
};

static float4x4 skinTransform(VertexIn in, constant float4x4* joints) {
  float4x4 blend = joints[in.joints.x] * in.weights.x;
  for (int i = 1; i < 4; ++i) blend += joints[in.joints[i]] * in.weights[i];
  return blend;
}

vertex float4 shadowVertex(VertexIn in [[stage_in]], constant float4x4& toMap [[buffer(11)]],
                           constant float4x4* joints [[buffer(13)]]) {
  float4 position = float4(in.position, 1);
  if (isSkinned) position = skinTransform(in, joints) * position;
  return toMap * position;
}

vertex VertexOut mainVertex(VertexIn in [[stage_in]], constant Camera& camera [[buffer(11)]],
                            constant Model* models [[buffer(12)]], constant float4x4* joints [[buffer(13)]],
                            uint instance [[instance_id]]) {
  float4 position = float4(in.position, 1);
  float3 normal = in.normal;
  if (isSkinned) {
    const float4x4 skin = skinTransform(in, joints);
    position = skin * position;
    normal = (skin * float4(normal, 0)).xyz;
  }
  constant Model& model = models[instance];
  const float4 world = model.transform * position;
  const float4 inView = camera.view * world;
  VertexOut out;
  out.position = camera.projection * inView;
  out.world = world.xyz;
  out.normal = model.normalTransform * normal;
  out.tangent = float4((model.transform * float4(in.tangent.xyz, 0)).xyz, in.tangent.w);
  out.uv = in.uv;
  out.viewDepth = -inView.z;
  return out;
}

static float distribution(float cosine, float alpha) {
  const float lobe = cosine * cosine * (alpha * alpha - 1) + 1;
  return alpha * alpha / (M_PI_F * lobe * lobe);
}

static float masking(float toLight, float toEye, float alpha) {
  const float squared = alpha * alpha;
  return 0.5 / (toLight * sqrt(toEye * toEye * (1 - squared) + squared) +
                toEye * sqrt(toLight * toLight * (1 - squared) + squared));
}

static float3 fresnel(float3 headOn, float cosine) { return headOn + (1 - headOn) * pow(1 - cosine, 5.0); }

static float3 reflected(Surface surface, float3 toEye, float3 toLight) {
  const float3 halfway = normalize(toEye + toLight);
  const float facingLight = saturate(dot(surface.normal, toLight));
  const float facingEye = max(dot(surface.normal, toEye), 1e-3);
  const float alpha = surface.roughness * surface.roughness;
  const float3 share = fresnel(mix(float3(0.04), surface.albedo, surface.metallic), saturate(dot(toEye, halfway)));
  const float specular = distribution(dot(surface.normal, halfway), alpha) * masking(facingLight, facingEye, alpha);
  const float3 diffuse = surface.albedo * (1 - surface.metallic) / M_PI_F;
  return mix(diffuse, float3(specular), share) * facingLight;
}

static float sunVisibility(VertexOut in, constant Sun& sun, depth2d_array<float> maps) {
  constexpr sampler compare(filter::linear, address::clamp_to_edge, compare_func::less_equal);
  uint cascade = 0;
  for (uint i = 0; i + 1 < kCascades; ++i) {
    if (in.viewDepth > sun.splits[i]) cascade = i + 1;
  }
  const float4 projected = sun.toMap[cascade] * float4(in.world, 1);
  const float3 onMap = projected.xyz / projected.w;
  const float2 uv = onMap.xy * float2(0.5, -0.5) + 0.5;
  if (any(uv < 0.0) || any(uv > 1.0)) return 1;
  const float bias = max(0.005 * (1 + dot(normalize(in.normal), sun.direction)), 0.0005);
  const float texel = 1.0 / maps.get_width();
  float sum = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      sum += maps.sample_compare(compare, uv + float2(x, y) * texel, cascade, onMap.z - bias);
    }
  }
  return sum / 9;
}

static float3 bumpedNormal(VertexOut in, texture2d<float> normals, sampler smooth) {
  const float3 normal = normalize(in.normal);
  if (!hasNormalMap) return normal;
  const float3 tangent = normalize(in.tangent.xyz - normal * dot(normal, in.tangent.xyz));
  const float3x3 frame = float3x3(tangent, cross(normal, tangent) * in.tangent.w, normal);
  return normalize(frame * (normals.sample(smooth, in.uv).xyz * 2 - 1));
}

fragment half4 mainFragment(VertexOut in [[stage_in]], constant Camera& camera [[buffer(0)]],
                            constant Material& material [[buffer(1)]], constant Sun& sun [[buffer(2)]],
                            constant Lamp* lamps [[buffer(3)]], constant uint& lampCount [[buffer(4)]],
                            texture2d<float> colors [[texture(0)]], texture2d<float> normals [[texture(1)]],
                            texture2d<float> finishes [[texture(2)]], depth2d_array<float> maps [[texture(3)]],
                            texturecube<float> sky [[texture(4)]], sampler smooth [[sampler(0)]]) {
  const float4 color = material.baseColor * colors.sample(smooth, in.uv);
  if (color.a < material.alphaCutoff) discard_fragment();
  const float4 finish = finishes.sample(smooth, in.uv);
  Surface surface;
  surface.albedo = color.rgb;
  surface.normal = bumpedNormal(in, normals, smooth);
  surface.metallic = material.metallic * finish.b;
  surface.roughness = clamp(material.roughness * finish.g, 0.05, 1.0);

  const float3 toEye = normalize(camera.position - in.world);
  float3 radiance = reflected(surface, toEye, -sun.direction) * sun.radiance * sunVisibility(in, sun, maps);
  for (uint i = 0; i < lampCount; ++i) {
    const float3 offset = lamps[i].position - in.world;
    const float reach = length(offset);
    const float fade = 1 - smoothstep(0.8 * lamps[i].range, lamps[i].range, reach);
    radiance += reflected(surface, toEye, offset / reach) * lamps[i].radiance * fade / (reach * reach);
  }
  const float blur = surface.roughness * (sky.get_num_mip_levels() - 1);
  radiance += surface.albedo * sky.sample(smooth, reflect(-toEye, surface.normal), level(blur)).rgb;
  return half4(half3(radiance), half(color.a));
}

static float3 filmic(float3 x) { return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)); }

static float3 encodeSrgb(float3 x) {
  const float3 curve = 1.055 * pow(x, float3(1 / 2.4)) - 0.055;
  return select(curve, 12.92 * x, x <= 0.0031308);
}

// Adds the blurred highlights, and maps the sum to the display's range.
kernel void finishPicture(texture2d<float> source [[texture(0)]], texture2d<float> glow [[texture(1)]],
                          texture2d<float, access::write> target [[texture(2)]], constant float& exposure [[buffer(0)]],
                          uint2 pixel [[thread_position_in_grid]]) {
  constexpr sampler bilinear(filter::linear, address::clamp_to_edge);
  const uint2 size = uint2(target.get_width(), target.get_height());
  if (any(pixel >= size)) return;
  const float2 uv = (float2(pixel) + 0.5) / float2(size);
  const float4 color = source.read(pixel);
  const float3 radiance = mix(color.rgb, glow.sample(bilinear, uv).rgb, 0.04);
  target.write(float4(encodeSrgb(filmic(radiance * exposure)), color.a), pixel);
}
