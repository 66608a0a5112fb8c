// Finds the clusters of triangles that can touch each view's wanted pages.
#include "raster_target.h"

// Larger boxes nearly always touch a wanted page, so looking is not worth the loads.
constant int kMostPagesTested = kOnCpu ? 96 : 24;
// In texels.
constant float kLargeCasterSide = 48;
constant uint kClustersPerGroup = 64;

static bool touchesWantedPage(thread const RasterTarget& target, uint view, ClipMatrix clip, Box box,
                              bool testsFloors = false) {
  const PixelRect wanted = wantedRect(target, view);
  const float2 centre = 0.5 * float2(target.views[view].size);
  if (!mayShow(clip, box, float2(wanted.from) - centre, float2(wanted.to + 1) - centre)) return false;
  const float2 w = float2(least(clip.w, box), greatest(clip.w, box));
  if (!kToShadowMap || w.x <= 0) return true;

  const float2 low = float2(least(clip.x, box), least(clip.y, box));
  const float2 high = float2(greatest(clip.x, box), greatest(clip.y, box));
  const PixelRect covered = {int2(max(min(low / w.x, low / w.y) + centre, float2(wanted.from))),
                             int2(min(max(high / w.x, high / w.y) + centre, float2(wanted.to)))};
  const PixelRect pages = covered.shrunk(kPageShift);
  const PageTable table = pageTableOf(target, view, greatest(clip.z, box) / w.x, testsFloors);
  bool found = pages.area() > kMostPagesTested;
  for (int y = pages.from.y; y <= pages.to.y && !found; ++y) {
    for (int x = pages.from.x; x <= pages.to.x; ++x) {
      found |= wantedPage(target, table, int2(x, y), tilesBetween(int2(x, y), covered.from, covered.to)) != kNone;
    }
  }
  return found;
}

static void push(device WorkList& list, device ClusterItem* items, uint capacity, ClusterItem item,
                 uint itemsPerGroup = 1) {
  const uint slot = append(list, 1, capacity, itemsPerGroup);
  if (slot < capacity) items[slot] = item;
}

// The part of a run that starts after `skipped` triangles.
static ClusterItem partOf(ClusterItem run, uint skipped, uint size) {
  return {run.instance, run.view, run.firstTriangle + skipped, min(run.triangleCount - skipped, size),
          run.skippedWinding};
}

static int skippedWinding(constant Frame& frame, uint flags, ClipMatrix clip, Box bounds) {
  const int back = (flags & kMirrored) != 0 ? -1 : 1;
  if (!kToShadowMap) return (flags & kDoubleSided) != 0 ? 0 : back;
  if (frame.shadows.backFaces != 0) return (flags & kClosed) != 0 ? -back : 0;
  // A solid that reaches the near plane may hold the light.
  return (flags & kSolid) != 0 && least(clip.w - clip.z, bounds) >= 0 ? back : 0;
}

// Shadow maps get their large casters first. Roofs and walls then hide much of the rest before it is set up.
static void listCluster(thread const Geometry& geometry, thread const RasterTarget& target,
                        thread const RasterLists& lists, ClusterItem cluster, ClipMatrix clip) {
  constant Capacities& capacity = target.frame.capacity;
  device const InstanceRecord& instance = geometry.instances[cluster.instance];
  device const ClusterBounds& bounds = geometry.clusterBounds[cluster.firstTriangle / kClusterSize];
  const float texel = target.views[cluster.view].texelSize * least(clip.w, bounds.box);
  if (!kToShadowMap ||
      (bounds.triangleSide * instance.largestScale > kLargeCasterSide * texel && (instance.flags & kMasked) == 0)) {
    push(lists.counters.clusters, lists.clusters, capacity.clusters, cluster);
  } else {
    push(lists.counters.postponed, lists.postponed, capacity.postponed, cluster, kClustersPerGroup);
  }
}

// x runs over instances. y shares out the views.
[[max_total_threads_per_threadgroup(64)]]
kernel void cullInstances(Geometry geometry, RasterTarget target, RasterLists lists,
                          uint2 item [[thread_position_in_grid]], uint2 group [[threadgroup_position_in_grid]],
                          uint2 groups [[threadgroups_per_grid]]) {
  constant Capacities& capacity = target.frame.capacity;
  if (item.x >= target.frame.instanceCount) return;
  device const InstanceRecord& instance = geometry.instances[item.x];
  if ((instance.flags & (kToShadowMap ? kSkipsShadows : kSkipsCamera)) != 0) return;
  device const MeshRecord& mesh = geometry.meshes[instance.mesh];

  const uint viewCount = kToShadowMap ? target.demand.activeViews : 1;
  for (uint i = group.y; i < viewCount; i += groups.y) {
    const uint view = kToShadowMap ? target.viewDemands[i].activeView : 0;
    const ClipMatrix clip = meshToClip(target.views[view], instance);
    if (touchesWantedPage(target, view, clip, mesh.bounds)) {
      device const Lod& lod = mesh.lods[chooseLod(mesh, clip, target.views[view].texelSize, instance.largestScale)];
      const ClusterItem run = {item.x, view, lod.firstTriangle, lod.triangleCount,
                               skippedWinding(target.frame, instance.flags, clip, mesh.bounds)};
      if (lod.triangleCount <= 4 * kClusterSize) {
        for (uint skipped = 0; skipped < run.triangleCount; skipped += kClusterSize)
          listCluster(geometry, target, lists, partOf(run, skipped, kClusterSize), clip);
      } else {
        const uint size = kClustersPerGroup * kClusterSize;
        const uint count = (run.triangleCount + size - 1) / size;
        const uint first = append(lists.counters.batches, count, capacity.batches);
        for (uint k = 0; k < count && first + k < capacity.batches; ++k)
          lists.batches[first + k] = partOf(run, k * size, size);
      }
    }
  }
}

// A threadgroup takes a batch, and each thread one cluster of it.
[[max_total_threads_per_threadgroup(64)]]
kernel void cullClusters(Geometry geometry, RasterTarget target, RasterLists lists, Worker worker) {
  constant Capacities& capacity = target.frame.capacity;
  if (worker.item() >= min(lists.counters.batches.count, capacity.batches)) return;
  const ClusterItem batch = lists.batches[worker.item()];
  const uint skipped = worker.lane() * kClusterSize;
  if (skipped >= batch.triangleCount) return;

  const ClusterItem cluster = partOf(batch, skipped, kClusterSize);
  const ClipMatrix clip = meshToClip(target.views[batch.view], geometry.instances[batch.instance]);
  if (touchesWantedPage(target, batch.view, clip, geometry.clusterBounds[cluster.firstTriangle / kClusterSize].box)) {
    listCluster(geometry, target, lists, cluster, clip);
  }
}

// Each thread takes a postponed cluster, and lists it unless the large casters hide it.
[[max_total_threads_per_threadgroup(kClustersPerGroup)]]
kernel void cullHiddenClusters(Geometry geometry, RasterTarget target, RasterLists lists,
                               device const RasterCounters& earlier [[buffer(kSlotPass)]], Worker worker) {
  constant Capacities& capacity = target.frame.capacity;
  const uint item = worker.item() * kClustersPerGroup + worker.lane();
  if (item == 0) target.demand.hasFloors = 1;
  if (item >= min(earlier.postponed.count, capacity.postponed)) return;
  const ClusterItem cluster = lists.postponed[item];
  const ClipMatrix clip = meshToClip(target.views[cluster.view], geometry.instances[cluster.instance]);
  if (touchesWantedPage(target, cluster.view, clip, geometry.clusterBounds[cluster.firstTriangle / kClusterSize].box,
                        true)) {
    push(lists.counters.clusters, lists.clusters, capacity.clusters, cluster);
  }
}
