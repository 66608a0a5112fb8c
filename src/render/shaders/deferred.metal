// The compute path's shading: from triangle ids to surfaces, and from surfaces to light. Each pixel is shaded once.
#include "lighting.h"
#include "page_requests.h"

// For each texture set, the blocks of pixels that show it.
struct SetLists {
  constant SetRange& range [[buffer(kSlotSetRange)]];
  device WorkList* lists [[buffer(kSlotSetLists)]];
  device uint* blocks [[buffer(kSlotSetBlocks)]];
  device uint* seen [[buffer(kSlotSetSeen)]];  // One bit for each block and set.
};

static uint blockCount(constant Frame& frame) {
  return frame.stride * ((frame.size.y + kPageSize - 1) & ~(kPageSize - 1)) / kBlockPixels;
}

// Returns the thread's pixel. On a CPU, the first SIMD group fetches the block's part of each per-pixel buffer.
template <class... Pixel>
static uint2 enterBlock(constant Frame& frame, uint block, Worker worker, device const Pixel*... buffers) {
  uint zero = 0;
  if (kCpuShortcuts && worker.simdIndex == 0) {
    const uint first = block * kBlockPixels;
    zero = (prefetch<kBlockPixels * sizeof(Pixel) / kCacheLine>(frame, buffers + first) | ...);
  }
  return pixelInBlock(frame, block, worker.lane() + zero);
}

static void noteSet(constant Frame& frame, thread const SetLists& sets, uint block, uint set) {
  device uint& word = sets.seen[set / 32 * blockCount(frame) + block];
  const uint bit = 1u << (set % 32);
  if ((word & bit) == 0 && (fetchOr(word, bit) & bit) == 0) {
    const uint slot = fetchAdd(sets.lists[set].count, 1);
    cover(sets.lists[set], slot, slot + 1);
    sets.blocks[set * blockCount(frame) + slot] = block;
  }
}

// Also marks the empty pixels, which no set will visit. A threadgroup takes eight blocks, and each thread eight pixels
// of a block.
[[max_total_threads_per_threadgroup(64)]]
kernel void listTextureSets(Geometry geometry, SetLists sets, constant Frame& frame [[buffer(kSlotFrame)]],
                            device const uint2* visibility [[buffer(kSlotVisibility)]],
                            device uint2* receivers [[buffer(kSlotReceivers)]], Worker worker) {
  const uint block = worker.item() * kBlockSize + worker.lane() / kBlockSize;
  if (!isInPicture(frame, block)) return;
  const uint first = block * kBlockPixels + worker.lane() % kBlockSize;
  uint shown[kBlockSize];
#pragma unroll
  for (uint row = 0; row < kBlockSize; ++row) shown[row] = visibility[first + row * kBlockSize].x;
#pragma unroll
  for (uint row = 0; row < kBlockSize; ++row) {
    if (shown[row] == 0) receivers[first + row * kBlockSize].y = 0;
    shown[row] = geometry.owners[shown[row] / kClusterSize].textureSet - sets.range.first;
  }
  // Each turn takes the least set that is left. Where the block's threads agree, the first speaks for all.
  const uint leader = worker.simdLane & ~(kBlockSize - 1);
  for (uint done = 0;;) {
    uint set = kNone;
#pragma unroll
    for (uint row = 0; row < kBlockSize; ++row) set = min(set, shown[row] < done ? uint(kNone) : shown[row]);
    const bool isLeft = set < sets.range.count;
    if (!simd_any(isLeft)) break;
    const bool speaks = simd_shuffle(set, leader) != set || worker.simdLane == leader;
    if (isLeft && speaks) noteSet(frame, sets, block, set);
    done = isLeft ? set + 1 : uint(kNone);
  }
}

static Vertex interpolate(thread const Vertex& a, thread const Vertex& b, thread const Vertex& c, float3 weights) {
  return {a.position * weights.x + b.position * weights.y + c.position * weights.z,
          a.normal * weights.x + b.normal * weights.y + c.normal * weights.z,
          float4(a.tangent.xyz * weights.x + b.tangent.xyz * weights.y + c.tangent.xyz * weights.z, a.tangent.w),
          a.uvs * weights.x + b.uvs * weights.y + c.uvs * weights.z,
          kHasExtras ? a.color * weights.x + b.color * weights.y + c.color * weights.z : a.color};
}

// What the hardware's interpolators and derivatives give a fragment.
static SurfacePoint pointOnTriangle(constant Frame& frame, thread const Geometry& geometry,
                                    thread const Placement& placement, uint triangle, PixelRay ray) {
  const uint3 indices = geometry.indices[triangle];
  const Vertex a = fetchVertex(geometry, indices.x);
  const Vertex b = fetchVertex(geometry, indices.y);
  const Vertex c = fetchVertex(geometry, indices.z);
  const float3 toB = placement.direction(b.position - a.position);
  const float3 toC = placement.direction(c.position - a.position);
  const float3 across = cross(toB, toC);
  const float inverseArea = rsqrt(max(length_squared(across), 1e-37));
  const float3 normal = across * inverseArea;
  // Moving along these changes the weight of b, or of c, alone.
  const float3 gradientB = cross(toC, normal) * inverseArea;
  const float3 gradientC = cross(normal, toB) * inverseArea;
  const float3 offset = ray.position - (placement.direction(a.position) + placement.translation);
  const float2 weights = saturate(float2(dot(offset, gradientB), dot(offset, gradientC)));

  SurfacePoint point;
  point.at = placement.apply(interpolate(a, b, c, float3(1 - weights.x - weights.y, weights)));
  point.frontNormal = normal * placement.handedness;
  point.seenFromBehind = dot(point.frontNormal, ray.direction) > 0;
  point.positionPerX = stepOnPlane(ray, normal, frame.lateralPerX) * frame.textureSharpness;
  point.positionPerY = stepOnPlane(ray, normal, frame.lateralPerY) * frame.textureSharpness;
  point.uvsPerX =
      (b.uvs - a.uvs) * dot(point.positionPerX, gradientB) + (c.uvs - a.uvs) * dot(point.positionPerX, gradientC);
  point.uvsPerY =
      (b.uvs - a.uvs) * dot(point.positionPerY, gradientB) + (c.uvs - a.uvs) * dot(point.positionPerY, gradientC);
  return point;
}

struct SurfaceBuffers {
  device const uint2* visibility [[buffer(kSlotVisibility)]];
  device ulong* receivers [[buffer(kSlotReceivers)]];
  device PackedSurface* surfaces [[buffer(kSlotSurfaces)]];
};

// Fills in the receivers and surfaces of a block, and asks for their shadow pages. It takes all pixels, or those that
// show `set`. `withTextures` calls a function with the textures of a set.
template <class WithTextures>
static void evaluateBlock(thread const Geometry& geometry, thread const PageRequests& requests,
                          thread const SurfaceBuffers& buffers, uint block, Worker worker, bool takesAll, uint set,
                          WithTextures withTextures) {
  constant Frame& frame = requests.frame;
  const uint2 pixel = enterBlock(frame, block, worker, buffers.visibility, buffers.receivers, buffers.surfaces);
  const uint index = pixelIndex(frame, pixel);
  const uint2 key = loadInPairs(buffers.visibility[index]);
  if (takesAll && isEmpty(key)) buffers.receivers[index] = 0;
  if (takesAll ? isEmpty(key) : geometry.owners[key.x / kClusterSize].textureSet != set) return;

  const float depth = as_type<float>(key.y);
  const PixelRay ray = traceTo(frame, float2(pixel) + 0.5, depth);
  // Returns the first word of the receiver.
  const auto evaluate = [&](uint id, Owner owner, bool sharesSet) {
    device const InstanceRecord& instance = geometry.instances[owner.instance];
    const SurfacePoint point =
        pointOnTriangle(frame, geometry, placementOf(instance, requests.views[0]), id - instance.idOffset, ray);
    if (kShow == kShowColor || kShow == kShowNormal) {
      withTextures(owner.textureSet, sharesSet, [&](thread const MaterialTextures& textures) {
        store(buffers.surfaces[index],
              evaluateMaterial(geometry.materials[instance.material], instance, textures, point));
      });
    }
    return packReceiver(frame, ray, depth, point.seenFromBehind ? -point.frontNormal : point.frontNormal, instance).x;
  };
  const auto onOneTriangle = [&](uint id) { return evaluate(id, geometry.owners[id / kClusterSize], true); };
  const auto onManyTriangles = [&](uint id) {
    const Owner owner = loadInPairs(geometry.owners[id / kClusterSize]);
    return withIndexOfLanes(
        owner.instance,
        [&](uint instance) { return evaluate(id, {instance, simd_broadcast_first(owner.textureSet)}, true); },
        [&](uint) { return evaluate(id, owner, false); });
  };
  const uint2 packed = uint2(withIndexOfLanes(key.x, onOneTriangle, onManyTriangles), key.y);
  buffers.receivers[index] = as_type<ulong>(packed);
  requestPages(requests, unpackReceiver(frame, float2(pixel) + 0.5, packed));
}

// One dispatch for each texture set. A threadgroup takes a block that shows the set.
[[max_total_threads_per_threadgroup(64)]]
kernel void evaluateSurfaces(Geometry geometry, MaterialTextures textures, PageRequests requests,
                             SurfaceBuffers buffers, constant SetRange& range [[buffer(kSlotSetRange)]],
                             device const WorkList* lists [[buffer(kSlotSetLists)]],
                             device const uint* blocks [[buffer(kSlotSetBlocks)]], Worker worker) {
  const uint item = worker.item();
  const uint set = textures.set.index - range.first;
  if (kOneTextureSet ? !isInPicture(requests.frame, item) : item >= lists[set].count) return;
  evaluateBlock(geometry, requests, buffers, kOneTextureSet ? item : blocks[set * blockCount(requests.frame) + item],
                worker, kOneTextureSet, textures.set.index, [&](uint, bool, auto use) { use(textures); });
}

// The same as Materials::TableEntry.
struct TableEntry {
  TextureSetRecord set;
  texture2d<float> images[kTextureRoles];
  sampler filters[kTextureRoles];
};

static MaterialTextures texturesOf(constant TableEntry& entry) {
  return {entry.set,        entry.images[0],  entry.images[1],  entry.images[2],  entry.images[3], entry.images[4],
          entry.filters[0], entry.filters[1], entry.filters[2], entry.filters[3], entry.filters[4]};
}

// One dispatch for all sets, where argument buffers can hold textures.
[[max_total_threads_per_threadgroup(64)]]
kernel void evaluateSurfacesFromTable(Geometry geometry, PageRequests requests, SurfaceBuffers buffers,
                                      constant TableEntry* table [[buffer(kSlotPass)]], Worker worker) {
  if (!isInPicture(requests.frame, worker.item())) return;
  evaluateBlock(geometry, requests, buffers, worker.item(), worker, true, 0, [&](uint set, bool isShared, auto use) {
    if (isShared) return use(texturesOf(table[set]));
    // The lanes that share a set take their turn together.
    for (bool done = false; !done;) {
      const uint first = simd_broadcast_first(set);
      done = first == set;
      if (done) use(texturesOf(table[first]));
    }
  });
}

[[max_total_threads_per_threadgroup(64)]]
kernel void lightPixels(Lighting lighting, device const PackedSurface* surfaces [[buffer(kSlotSurfaces)]],
                        texture2d<float, access::write> target [[texture(kSlotTarget)]], Worker worker) {
  constant Frame& frame = lighting.frame;
  if (!isInPicture(frame, worker.item())) return;
  const uint2 pixel = enterBlock(frame, worker.item(), worker, lighting.receivers, surfaces);
  if (any(pixel >= frame.size)) return;
  const float2 centre = float2(pixel) + 0.5;
  const uint2 packed = loadInPairs(lighting.receivers[pixelIndex(frame, pixel)]);
  float4 color;
  if (isEmpty(packed)) {
    color = shadeBackground(lighting, centre);
  } else {
    color = shade(lighting, unpackReceiver(frame, centre, packed), load(surfaces[pixelIndex(frame, pixel)]), centre);
  }
  if (frame.encodes != 0) color = encodePixel(color);
  target.write(color, pixel);
}
