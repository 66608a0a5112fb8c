// glTF's metallic-roughness materials and alpha masks, for both raster paths.
#pragma once

#include "geometry.h"

inline float2 mapUvChange(UvMapping mapping, float4 uvs) {
  const float2 uv = kHasExtras && mapping.uvSet == 1 ? uvs.zw : uvs.xy;
  return mapping.fromU * uv.x + mapping.fromV * uv.y;
}

inline float2 mapUv(UvMapping mapping, float4 uvs) { return mapUvChange(mapping, uvs) + mapping.offset; }

// The mask's texture coordinates, and the alpha that multiplies its texels.
inline float3 maskInputs(device const MaterialRecord& material, float4 uvs, float vertexAlpha) {
  return float3(mapUv(material.mask.mapping, uvs), material.baseColor.a * vertexAlpha);
}

struct Mask {
  float2 size;
  float2 repeatsPerUnit;
  uint firstQuad;
  int quadsPerRow;
  bool nearest;
  float cutoff;
};

inline Mask openMask(thread const Geometry& geometry, uint material) {
  device const MaskRecord& mask = geometry.materials[material].mask;
  // The margin keeps a texel that equals the cutoff from failing by a rounding.
  return {mask.size,         mask.repeatsPerUnit,
          mask.firstQuad,    nearestInt(mask.size.x) + 1,
          mask.nearest != 0, (kToShadowMap ? mask.shadowCutoff : mask.cameraCutoff) - 1e-6};
}

// Masks are tested at full resolution, as a ray would see them: mipmaps would thin out distant leaves.
inline bool passesMask(thread const Geometry& geometry, thread const Mask& mask, float3 inputs) {
  const float2 repeated = fract(inputs.xy * mask.repeatsPerUnit);
  const float2 unclamped = select(repeated, 1 - abs(2 * repeated - 1), mask.repeatsPerUnit < 1.0);
  const float2 position = select(unclamped, saturate(inputs.xy), mask.repeatsPerUnit == 0.0) * mask.size + 0.5;
  const float2 corner = floor(position);
  const float2 weight = mask.nearest ? step(0.5, position - corner) : position - corner;
  const uint quad = geometry.maskQuads[mask.firstQuad + nearestInt(corner.y) * mask.quadsPerRow + nearestInt(corner.x)];
  const float4 alphas = unpackUnorm4x8(quad);
  return mix(mix(alphas.x, alphas.y, weight.x), mix(alphas.z, alphas.w, weight.x), weight.y) * inputs.z >= mask.cutoff;
}

struct MaterialTextures {
  constant TextureSetRecord& set [[buffer(kSlotPass)]];
  texture2d<float> baseColor [[texture(kBaseColor)]];
  texture2d<float> metallicRoughness [[texture(kMetallicRoughness)]];
  texture2d<float> normalMap [[texture(kNormalMap)]];
  texture2d<float> occlusion [[texture(kOcclusion)]];
  texture2d<float> emission [[texture(kEmission)]];
  sampler baseColorSampler [[sampler(kBaseColor)]];
  sampler metallicRoughnessSampler [[sampler(kMetallicRoughness)]];
  sampler normalMapSampler [[sampler(kNormalMap)]];
  sampler occlusionSampler [[sampler(kOcclusion)]];
  sampler emissionSampler [[sampler(kEmission)]];
};

inline bool hasTexture(thread const MaterialTextures& textures, uint role) {
  return ((kFeatures >> role) & 1) != 0 && textures.set.mappings[role].uvSet != kNone;
}

// A point of a triangle in frame space, with the change of its attributes from one pixel to the next.
struct SurfacePoint {
  Vertex at;
  float3 positionPerX, positionPerY;
  float4 uvsPerX, uvsPerY;
  float3 frontNormal;  // Of the triangle.
  bool seenFromBehind;
};

struct Surface {
  float3 albedo;
  float alpha;
  float3 normal;
  float3 emission;
  float metallic, roughness, occlusion;
  float facetAngle;
  bool unlit, catchesShadows;
};

inline float4 sampleAt(texture2d<float> image, sampler filter, UvMapping mapping, thread const SurfacePoint& point) {
  return image.sample(filter, mapUv(mapping, point.at.uvs),
                      gradient2d(mapUvChange(mapping, point.uvsPerX), mapUvChange(mapping, point.uvsPerY)));
}

inline float3 bumpedNormal(thread const SurfacePoint& point, UvMapping mapping, float3 normal, float3 bump) {
  float3 tangent = point.at.tangent.xyz;
  float handedness = point.at.tangent.w;
  if (!kHasTangents || handedness == 0) {
    const float2 perX = mapUvChange(mapping, point.uvsPerX);
    const float2 perY = mapUvChange(mapping, point.uvsPerY);
    const float winding = sign(perX.x * perY.y - perX.y * perY.x);
    tangent = winding * (point.positionPerX * perY.y - point.positionPerY * perX.y);
    // Texture rows run down and a normal map's green points up.
    const float3 up = winding * (point.positionPerX * perY.x - point.positionPerY * perX.x);
    handedness = dot(cross(normal, tangent), up);
  }
  tangent = normalizeOr(tangent - normal * dot(normal, tangent), float3(0));
  const float3 bitangent = cross(normal, tangent) * (handedness < 0 ? -1.0 : 1.0);
  return normalizeOr(tangent * bump.x + bitangent * bump.y + normal * bump.z, normal);
}

inline Surface evaluateMaterial(MaterialRecord material, InstanceRecord instance,
                                thread const MaterialTextures& textures, thread const SurfacePoint& point) {
  constant UvMapping* mappings = textures.set.mappings;
  const uint instanceFlags = instance.flags;
  Surface surface;
  surface.facetAngle = instance.facetAngle;
  surface.unlit = (instanceFlags & kUnlit) != 0;
  surface.catchesShadows = (instanceFlags & kShadowCatcher) != 0;

  float4 color = material.baseColor * point.at.color;
  if (hasTexture(textures, kBaseColor)) {
    color *= sampleAt(textures.baseColor, textures.baseColorSampler, mappings[kBaseColor], point);
  }
  surface.albedo = color.rgb;
  surface.alpha = color.a;

  float2 finish = 1;
  float3 normal =
      (instanceFlags & kFlatShaded) != 0 ? point.frontNormal : normalizeOr(point.at.normal, point.frontNormal);
  if (hasTexture(textures, kNormalMap)) {
    const float4 texel = sampleAt(textures.normalMap, textures.normalMapSampler, mappings[kNormalMap], point);
    if (textures.set.joinsMaps != 0) finish = texel.zw;
    const float2 tilt = 2 * texel.xy - 1;
    const float3 bump = float3(tilt * material.normalScale, sqrt(saturate(1 - length_squared(tilt))));
    normal = bumpedNormal(point, mappings[kNormalMap], normal, bump);
  }
  surface.normal = point.seenFromBehind ? -normal : normal;

  if (hasTexture(textures, kMetallicRoughness) && textures.set.joinsMaps == 0) {
    finish =
        sampleAt(textures.metallicRoughness, textures.metallicRoughnessSampler, mappings[kMetallicRoughness], point).xy;
  }
  surface.roughness = material.roughness * finish.x;
  surface.metallic = material.metallic * finish.y;

  surface.occlusion = 1;
  if (hasTexture(textures, kOcclusion)) {
    const float texel = sampleAt(textures.occlusion, textures.occlusionSampler, mappings[kOcclusion], point).x;
    surface.occlusion = mix(1.0, texel, material.occlusionStrength);
  }

  surface.emission = kHasEmission ? material.emission : float3(0);
  if (hasTexture(textures, kEmission)) {
    surface.emission *= sampleAt(textures.emission, textures.emissionSampler, mappings[kEmission], point).rgb;
  }
  return surface;
}

// How the compute path keeps a surface between its material and lighting kernels.
struct PackedSurface {
  uint normal;
  uint albedoAndOcclusion;  // Square roots, which spend the eight bits where the eye needs them.
  uint finish;              // Roughness, metallic, the facet angle, and the two flags.
  uint emission;            // Three mantissas and an exponent.
};

inline void store(device PackedSurface& stored, thread const Surface& surface) {
  PackedSurface packed = {};
  packed.normal = packSnorm2x16(toOctahedral(surface.normal));
  packed.albedoAndOcclusion = packUnorm4x8(sqrt(float4(surface.albedo, surface.occlusion)));
  packed.finish = packUnorm4x8(float4(surface.roughness, surface.metallic, surface.facetAngle, 0)) |
                  uint(surface.unlit) << 24 | uint(surface.catchesShadows) << 25;
  if (kHasEmission) {
    const float exponent = ceil(log2(max(max3(surface.emission.r, surface.emission.g, surface.emission.b), 1e-9)));
    packed.emission = packUnorm4x8(float4(surface.emission * exp2(-exponent), (exponent + 128) / 255));
  }
  storeInPairs(stored, packed);
}

inline Surface load(device const PackedSurface& stored) {
  const PackedSurface packed = loadInPairs(stored);
  const float4 roots = unpackUnorm4x8(packed.albedoAndOcclusion);
  const float4 finish = unpackUnorm4x8(packed.finish);
  Surface surface;
  surface.albedo = roots.rgb * roots.rgb;
  surface.alpha = 1;
  surface.normal = unit(fromOctahedral(unpackSnorm2x16(packed.normal)));
  surface.emission = 0;
  surface.roughness = finish.x;
  surface.metallic = finish.y;
  surface.occlusion = roots.a * roots.a;
  surface.facetAngle = finish.z;
  surface.unlit = (packed.finish & 1u << 24) != 0;
  surface.catchesShadows = (packed.finish & 1u << 25) != 0;
  if (kHasEmission) {
    const float4 emission = unpackUnorm4x8(packed.emission);
    surface.emission = emission.rgb * exp2(rint(emission.a * 255) - 128);
  }
  return surface;
}
