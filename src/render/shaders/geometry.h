// The scene's buffers, and the vertex functions that both raster paths share.
#pragma once

#include "common.h"

struct Vertex {
  float3 position;
  float3 normal;
  float4 tangent;
  float4 uvs;  // Both sets.
  float4 color;
};

struct Geometry {
  device const packed_float3* positions [[buffer(kSlotPositions)]];
  device const VertexAttributes* attributes [[buffer(kSlotAttributes)]];
  device const VertexExtras* extras [[buffer(kSlotExtras)]];
  device const packed_uint3* indices [[buffer(kSlotIndices)]];
  device const InstanceRecord* instances [[buffer(kSlotInstances)]];
  device const MeshRecord* meshes [[buffer(kSlotMeshes)]];
  device const ClusterBounds* clusterBounds [[buffer(kSlotClusterBounds)]];
  device const Owner* owners [[buffer(kSlotOwners)]];
  device const MaterialRecord* materials [[buffer(kSlotMaterials)]];
  device const uint* maskQuads [[buffer(kSlotMaskQuads)]];
};

inline Vertex plainVertex(float3 position, float2 octahedralNormal, float2 uv) {
  return {position, unit(fromOctahedral(octahedralNormal)), float4(0), float4(uv, 0, 0), float4(1)};
}

// What the vertex descriptor does on the hardware path.
inline Vertex fetchVertex(thread const Geometry& geometry, uint index) {
  const VertexAttributes attributes = loadInPairs(geometry.attributes[index]);
  Vertex result =
      plainVertex(geometry.positions[index], unpackSnorm2x16(attributes.normal), float2(attributes.u, attributes.v));
  if (kHasTangents) result.tangent = unpack_snorm4x8_to_float(attributes.tangent);
  if (kHasExtras) {
    device const VertexExtras& extras = geometry.extras[index];
    result.uvs.zw = float2(extras.u, extras.v);
    result.color = float4(unpack_unorm2x16_to_float(extras.redGreen), unpack_unorm2x16_to_float(extras.blueAlpha));
  }
  return result;
}

inline float4 toClip(ClipMatrix clip, float3 position) {
  const float4 point = float4(position, 1);
  return float4(dot(clip.x, point), dot(clip.y, point), dot(clip.z, point), dot(clip.w, point));
}

// From a mesh to frame space.
struct Placement {
  float3 rows[3];
  float3 translation;
  float handedness;

  float3 direction(float3 v) const { return float3(dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)); }

  // Cofactors are the inverse transpose times the determinant, and cost less to derive than to load.
  float3 normal(float3 v) const {
    return handedness *
           float3(dot(cross(rows[1], rows[2]), v), dot(cross(rows[2], rows[0]), v), dot(cross(rows[0], rows[1]), v));
  }

  Vertex apply(Vertex v) const {
    return {direction(v.position) + translation, normal(v.normal),
            float4(direction(v.tangent.xyz), v.tangent.w * handedness), v.uvs, v.color};
  }
};

inline Placement placementOf(InstanceRecord instance, device const View& camera) {
  return {{instance.rows[0].xyz, instance.rows[1].xyz, instance.rows[2].xyz},
          translationFrom(camera, instance),
          (instance.flags & kMirrored) != 0 ? -1.0 : 1.0};
}
