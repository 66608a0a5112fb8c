// From a surface to a pixel: shadows, direct and ambient light, and tone mapping. Both raster paths end here.
#pragma once

#include "material.h"
#include "soft_shadows.h"

struct Lighting {
  constant Frame& frame [[buffer(kSlotFrame)]];
  device const uint2* receivers [[buffer(kSlotReceivers)]];
  texture2d<float> environment [[texture(kSlotEnvironment)]];
  ShadowMaps maps;
};

struct ShadowSample {
  float visibility;
  LevelChoice choice;
};

inline float visibilityAtLevel(thread const Lighting& lighting, constant LightRecord& light,
                               thread const Receiver& receiver, thread const MapPoint& point, uint index,
                               float3 toLight, float noise) {
  const MapLevel level = openLevel(lighting.maps.views, index, point);
  Comparison comparison = planeComparison(lighting.frame, receiver, point, level.scale);
  if (kManualBias) {
    const float bias = manualBias(lighting.frame, receiver, toLight) * light.depthRange;
    comparison = {point.depth + bias * point.depthPerDistance, float2(0), 0};
  }
  return filterLevel(lighting.frame, lighting.maps, level, comparison, noise);
}

inline ShadowSample sampleShadow(thread const Lighting& lighting, constant LightRecord& light,
                                 thread const Receiver& receiver, float3 toLight, float noise) {
  if (!castsShadows(light)) return {1, {0, 0}};
  const MapPoint point = project(light, receiver);
  const LevelChoice choice = chooseLevel(lighting.frame, light, receiver, point, toLight);
  float visibility = visibilityAtLevel(lighting, light, receiver, point, choice.level, toLight, noise);
  if (choice.nextShare > 0) {
    const float next = visibilityAtLevel(lighting, light, receiver, point, choice.level + 1, toLight, noise);
    visibility = mix(visibility, next, choice.nextShare);
  }
  if (kSoftShadows && light.spread > 0) {
    visibility = softVisibility(lighting.frame, lighting.maps, light, receiver, point, choice.level, visibility, noise);
  }
  return {visibility, choice};
}

inline float3 reflectanceHeadOn(thread const Surface& surface) {
  return mix(float3(0.04), surface.albedo, surface.metallic);
}

// Lambert plus GGX with height-correlated Smith masking, times the cosine.
inline float3 reflectedShare(thread const Surface& surface, float3 toEye, float3 toLight) {
  const float3 halfway = normalizeOr(toEye + toLight, surface.normal);
  const float towardsLight = saturate(dot(surface.normal, toLight));
  const float towardsEye = max(dot(surface.normal, toEye), 1e-3);
  const float towardsHalfway = dot(surface.normal, halfway);
  // A perfect mirror would show a point light in no pixel at all.
  const float alpha = max(surface.roughness * surface.roughness, 0.004);
  const float alphaSquared = alpha * alpha;

  const float lobe = saturate(1 - towardsHalfway * towardsHalfway) + towardsHalfway * towardsHalfway * alphaSquared;
  const float masking = towardsLight * sqrt(mix(towardsEye * towardsEye, 1.0, alphaSquared)) +
                        towardsEye * sqrt(mix(towardsLight * towardsLight, 1.0, alphaSquared));
  const float specular = 0.5 * alphaSquared / (lobe * lobe * masking);
  const float grazing = 1 - saturate(dot(toEye, halfway));
  const float3 fresnel = mix(reflectanceHeadOn(surface), float3(1), grazing * grazing * grazing * grazing * grazing);
  // Facets shadow each other in a sawtooth where smooth normals still face the light. The light fades out before that.
  const float fade = smoothstep(0.5 * surface.facetAngle, 3 * surface.facetAngle + 1e-6, towardsLight);
  return mix(surface.albedo * (1 - surface.metallic), float3(specular), fresnel) * (towardsLight * fade * M_1_PI_F);
}

inline float3 irradianceOn(constant Frame& frame, float3 normal) {
  const HarmonicTerms harmonics = harmonicTerms(normal);
  float3 sum = 0;
#pragma unroll
  for (uint i = 0; i < 9; ++i) {
    // The built-in sky is the same all round, so it has no terms that are odd in x or z.
    const bool isEven = i == 0 || i == 2 || i >= 7;
    if (kHasEnvironment || isEven) sum += frame.irradiance[i] * harmonics.terms[i];
  }
  return max(sum, 0.0);
}

inline float3 environmentAlong(thread const Lighting& lighting, float3 direction, float roughness) {
  if (!kHasEnvironment) return skyRadiance(direction.y);
  constexpr sampler around(filter::linear, mip_filter::linear, s_address::repeat, t_address::clamp_to_edge);
  const float2 uv =
      float2(0.5 + atan2(direction.x, -direction.z) * (0.5 * M_1_PI_F), acos(clamp(direction.y, -1.0, 1.0)) * M_1_PI_F);
  // The level whose texels span the lobe, which is about 2 * roughness^2 radians wide.
  const float blur = lighting.frame.environmentLevels + log2(max(roughness * roughness, 1e-6) * M_1_PI_F);
  return lighting.environment.sample(around, uv, level(max(blur, 0.0))).rgb;
}

inline float3 ambientLight(thread const Lighting& lighting, thread const Surface& surface, float3 toEye) {
  const float3 irradiance = irradianceOn(lighting.frame, surface.normal);
  const float3 mirrored = environmentAlong(lighting, reflect(-toEye, surface.normal), surface.roughness);
  const float3 reflection = mix(mirrored, irradiance, surface.roughness * surface.roughness);
  const float3 headOn = reflectanceHeadOn(surface);
  const float grazing = 1 - saturate(dot(surface.normal, toEye));
  const float3 fresnel =
      mix(headOn, max(headOn, 1 - surface.roughness), grazing * grazing * grazing * grazing * grazing);
  return mix(surface.albedo * (1 - surface.metallic) * irradiance, reflection, fresnel) * lighting.frame.ambientScale;
}

// The share of the sky that nearby surfaces in the picture leave open. Noisy: samples or frames average it.
inline float openness(thread const Lighting& lighting, thread const Receiver& receiver, float2 pixel, float noise) {
  constant Frame& frame = lighting.frame;
  const uint taps = 6;
  const float reach = 2 * frame.occlusionRadius * receiver.pixelSize;
  float closed = 0;
  for (uint i = 0; i < taps; ++i) {
    const float share = (i + fract(noise * 7)) / taps;
    const float2 offset = unitCircle(i * kGoldenAngle + 2 * M_PI_F * noise) * (1 + share * frame.occlusionRadius);
    const uint2 neighbour = uint2(clamp(pixel + offset, float2(0), float2(frame.size - 1)));
    const float depth = as_type<float>(lighting.receivers[pixelIndex(frame, neighbour)].y);
    if (depth == 0) continue;
    const float3 toNeighbour =
        (traceTo(frame, float2(neighbour) + 0.5, depth).position - receiver.ray.position) / reach;
    const float elevation = dot(normalizeOr(toNeighbour, float3(0)), receiver.normal);
    closed += saturate(elevation - 0.1) * saturate(1 - length_squared(toNeighbour));
  }
  return max(1 - 2.5 * closed / taps, 0.0);
}

// The Khronos PBR Neutral curve: it keeps base colours as they are and rolls highlights off to white.
inline float3 toneMap(constant Frame& frame, float3 radiance) {
  float3 color = radiance * frame.exposure;
  if (frame.toneMaps == 0) return min(color, float(HALF_MAX));
  const float knee = 0.76;
  const float darkest = min(min3(color.r, color.g, color.b), 0.08);
  color -= darkest - 6.25 * darkest * darkest;
  const float peak = max(max3(color.r, color.g, color.b), knee);
  const float rolled = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
  return mix(float3(rolled), color * (rolled / peak), 1 / (0.15 * (peak - rolled) + 1));
}

inline float4 shadeBackground(thread const Lighting& lighting, float2 pixel) {
  constant Frame& frame = lighting.frame;
  if (kShow == kShowShadow) return float4(1);
  if (kShow == kShowDepth || kShow == kShowNormal) return float4(0, 0, 0, 1);
  if (frame.transparent != 0) return float4(0);
  const float3 direction = unit(directionThrough(frame, pixel));
  return float4(toneMap(frame, environmentAlong(lighting, direction, 0) * frame.backgroundScale), 1);
}

inline float3 cascadeTint(LevelChoice choice) {
  const float2 hues = (choice.level + float2(0, 1)) * 0.382;
  const float3 phases = float3(0, 2, 1) / 3;
  return 0.55 + 0.45 * mix(cos(2 * M_PI_F * (hues.x + phases)), cos(2 * M_PI_F * (hues.y + phases)), choice.nextShare);
}

inline float3 showShadows(thread const Lighting& lighting, thread const Receiver& receiver, float noise) {
  if (lightCount(lighting.frame) == 0) return float3(0);
  constant LightRecord& light = lighting.maps.lights.all[0];
  const Incidence incidence = incidenceOn(light, receiver);
  if (incidence.attenuation == 0) return float3(kShow == kShowShadow ? 0.0 : 0.03);
  const ShadowSample shadow = sampleShadow(lighting, light, receiver, incidence.toLight, noise);
  return kShow == kShowShadow ? float3(shadow.visibility)
                              : cascadeTint(shadow.choice) * mix(0.2, 0.9, shadow.visibility);
}

// Returns premultiplied linear light, for a surface that covers the pixel.
inline float4 shade(thread const Lighting& lighting, thread const Receiver& receiver, thread const Surface& surface,
                    float2 pixel) {
  constant Frame& frame = lighting.frame;
  const float noise = pixelNoise(frame, pixel);
  if (kShow == kShowShadow || kShow == kShowCascades) return float4(showShadows(lighting, receiver, noise), 1);
  if (kShow == kShowNormal) return float4(frame.toneMaps != 0 ? 0.5 * surface.normal + 0.5 : surface.normal, 1);
  if (kShow == kShowDepth) {
    const float2 shown = frame.depthShown;
    return float4(float3((shown.y - receiver.ray.viewDepth) / (shown.y - shown.x)), 1);
  }

  const float3 toEye = -unit(receiver.ray.direction);
  float3 unshadowed = ambientLight(lighting, surface, toEye);
  float3 radiance = unshadowed * surface.occlusion;
  if (kAmbientOcclusion && !kOverlay) radiance *= openness(lighting, receiver, pixel, noise);
  for (uint i = 0; i < lightCount(frame); ++i) {
    constant LightRecord& light = lighting.maps.lights.all[i];
    const Incidence incidence = incidenceOn(light, receiver);
    if (incidence.attenuation > 0) {
      const float visibility = sampleShadow(lighting, light, receiver, incidence.toLight, noise).visibility;
      if (visibility > 0 || surface.catchesShadows) {
        const float3 direct =
            reflectedShare(surface, toEye, incidence.toLight) * light.radiance * incidence.attenuation;
        unshadowed += direct;
        radiance += direct * visibility;
      }
    }
  }
  // A catcher is black, and as opaque as its shadow is dark.
  const float shadowed = saturate(1 - dot(radiance, float3(1)) / max(dot(unshadowed, float3(1)), 1e-9));
  const float4 lit = float4(surface.unlit ? surface.albedo : toneMap(frame, radiance + surface.emission), 1);
  return surface.catchesShadows && frame.transparent != 0 ? float4(0, 0, 0, shadowed) : lit;
}
