// The hardware path: vertex descriptors, depth-only shadow passes and a fragment function that lights each surface.
// Both paths draw blended surfaces, lines and points with it.
#include "lighting.h"
#include "page_requests.h"

struct PositionIn {
  float3 position [[attribute(kAttributePosition)]];
};

struct VertexIn {
  float3 position [[attribute(kAttributePosition)]];
  float2 normal [[attribute(kAttributeNormal)]];
  float2 uv [[attribute(kAttributeUv)]];
  float4 tangent [[attribute(kAttributeTangent)]];
  float2 secondUv [[attribute(kAttributeSecondUv), function_constant(kHasExtras)]];
  float4 color [[attribute(kAttributeColor), function_constant(kHasExtras)]];
};

struct Varyings {
  float4 clip [[position, invariant]];
  float3 position;
  float3 normal;
  float4 uvs;
  float4 tangent;
  float4 color;
  uint instance [[flat]];
};

struct Draw {
  constant Window& window [[buffer(kSlotWindow)]];
  device const uint* list [[buffer(kSlotDrawList)]];
  device const View* views [[buffer(kSlotViews)]];
  device const InstanceRecord* instances [[buffer(kSlotInstances)]];

  float4 project(uint instance, float3 position) const {
    const float4 clip = toClip(meshToClip(views[window.view], instances[instance]), position);
    return float4(clip.xy * window.scale + window.offset * clip.w, clip.zw);
  }
};

vertex float4 projectPosition(PositionIn in [[stage_in]], Draw draw, uint item [[instance_id]]) {
  return draw.project(draw.list[item], in.position);
}

static Varyings transform(VertexIn in, thread const Draw& draw, uint instance) {
  Vertex local = plainVertex(in.position, in.normal, in.uv);
  if (kHasTangents) local.tangent = in.tangent;
  if (kHasExtras) {
    local.uvs.zw = in.secondUv;
    local.color = in.color;
  }
  const Vertex placed = placementOf(draw.instances[instance], draw.views[0]).apply(local);
  return {draw.project(instance, in.position),
          placed.position,
          placed.normal,
          placed.uvs,
          placed.tangent,
          placed.color,
          instance};
}

vertex Varyings transformVertex(VertexIn in [[stage_in]], Draw draw, uint item [[instance_id]]) {
  return transform(in, draw, draw.list[item]);
}

struct WireVaryings {
  float4 clip [[position]];
  float4 color;
  float pointSize [[point_size]];
};

// Lines and points have no surface to light.
vertex WireVaryings transformWire(VertexIn in [[stage_in]], Draw draw, uint item [[instance_id]],
                                  device const MaterialRecord* materials [[buffer(kSlotMaterials)]],
                                  constant Frame& frame [[buffer(kSlotFrame)]]) {
  const Varyings out = transform(in, draw, draw.list[item]);
  return {out.clip, out.color * materials[draw.instances[out.instance].material].baseColor, frame.pointSize};
}

static bool isCutOut(thread const Geometry& geometry, thread const Varyings& in) {
  device const InstanceRecord& instance = geometry.instances[in.instance];
  if (!kHasMasks || (instance.flags & kMasked) == 0) return false;
  return !passesMask(geometry, openMask(geometry, instance.material),
                     maskInputs(geometry.materials[instance.material], in.uvs, in.color.a));
}

fragment void testMask(Varyings in [[stage_in]], Geometry geometry) {
  if (isCutOut(geometry, in)) discard_fragment();
}

// Window y runs down, so this order faces the camera.
static float3 facingNormal(constant Frame& frame, thread const Varyings& in) {
  const float scale = in.clip.w / frame.pixelSize;
  return normalizeOr(cross(dfdy(in.position) * scale, dfdx(in.position) * scale), -frame.forward);
}

static uint2 receiverOf(constant Frame& frame, thread const Geometry& geometry, thread const Varyings& in) {
  return packReceiver(frame, traceTo(frame, in.clip.xy, in.clip.z), in.clip.z, facingNormal(frame, in),
                      geometry.instances[in.instance]);
}

fragment uint2 writeReceiver(Varyings in [[stage_in]], Geometry geometry,
                             constant Frame& frame [[buffer(kSlotFrame)]]) {
  const uint2 receiver = receiverOf(frame, geometry, in);
  if (isCutOut(geometry, in)) discard_fragment();
  return receiver;
}

// Overlays have a depth buffer of their own, and meet the opaque surfaces here.
static bool isBehindOpaque(constant Frame& frame, device const uint2* receivers, float4 position) {
  return position.z * 1.0001 < as_type<float>(receivers[pixelIndex(frame, uint2(position.xy))].y);
}

fragment void requestBlendedPages(Varyings in [[stage_in]], Geometry geometry, PageRequests requests,
                                  device const uint2* receivers [[buffer(kSlotReceivers)]]) {
  const Receiver receiver = unpackReceiver(requests.frame, in.clip.xy, receiverOf(requests.frame, geometry, in));
  // A helper invocation's atomics return nothing that a loop could rely on.
  if (!simd_is_helper_thread() && !isBehindOpaque(requests.frame, receivers, in.clip)) requestPages(requests, receiver);
}

fragment float4 shadeFragment(Varyings in [[stage_in]], bool front [[front_facing]], Geometry geometry,
                              MaterialTextures textures, Lighting lighting) {
  constant Frame& frame = lighting.frame;
  const float3 facing = facingNormal(frame, in);
  const float sharpness = frame.textureSharpness;
  const SurfacePoint point = {{in.position, in.normal, in.tangent, in.uvs, in.color},
                              dfdx(in.position) * sharpness,
                              dfdy(in.position) * sharpness,
                              dfdx(in.uvs) * sharpness,
                              dfdy(in.uvs) * sharpness,
                              front ? facing : -facing,
                              !front};
  const uint2 packed =
      kOverlay ? receiverOf(frame, geometry, in) : lighting.receivers[pixelIndex(frame, uint2(in.clip.xy))];
  if (kOverlay ? isBehindOpaque(frame, lighting.receivers, in.clip) : isCutOut(geometry, in)) discard_fragment();

  device const InstanceRecord& instance = geometry.instances[in.instance];
  const Surface surface = evaluateMaterial(geometry.materials[instance.material], instance, textures, point);
  const float4 color = shade(lighting, unpackReceiver(frame, in.clip.xy, packed), surface, in.clip.xy);
  return kOverlay ? color * surface.alpha : color;
}

fragment float4 shadeWire(WireVaryings in [[stage_in]], constant Frame& frame [[buffer(kSlotFrame)]],
                          device const uint2* receivers [[buffer(kSlotReceivers)]]) {
  if (isBehindOpaque(frame, receivers, in.clip)) discard_fragment();
  return float4(in.color.rgb, 1);
}

// One triangle over the whole picture, at the depth of an empty pixel.
vertex float4 coverPicture(uint corner [[vertex_id]]) {
  return float4(corner == 1 ? 3.0 : -1.0, corner == 2 ? 3.0 : -1.0, 0, 1);
}

fragment float4 shadeSky(float4 position [[position]], Lighting lighting) {
  return shadeBackground(lighting, position.xy);
}

// Moves what writeReceiver() drew to where the other passes read it, and asks for its shadow pages.
[[max_total_threads_per_threadgroup(64)]]
kernel void storeReceivers(PageRequests requests, texture2d<uint> drawn [[texture(kSlotSource)]],
                           device uint2* receivers [[buffer(kSlotReceivers)]], Worker worker) {
  constant Frame& frame = requests.frame;
  const uint2 pixel = pixelInBlock(frame, worker.item(), worker.lane());
  if (any(pixel >= frame.size)) return;
  const uint2 packed = drawn.read(pixel).xy;
  receivers[pixelIndex(frame, pixel)] = packed;
  if (!isEmpty(packed)) requestPages(requests, unpackReceiver(frame, float2(pixel) + 0.5, packed));
}
