// Finds the clusters of triangles that can touch each view's wanted pages.
#include "raster_target.h"

// Larger boxes nearly always touch a wanted page, so looking is not worth the loads.
constant int kMostPagesTested = kOnCpu ? 96 : 24;

static bool touchesWantedPage(thread const RasterTarget& target, uint view, ClipMatrix clip, Box box) {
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
  const PageTable table = pageTableOf(target, view);
  bool found = pages.area() > kMostPagesTested;
  for (int y = pages.from.y; y <= pages.to.y && !found; ++y) {
    for (int x = pages.from.x; x <= pages.to.x; ++x) found |= wantedPage(target, table, int2(x, y)) != kNone;
  }
  return found;
}

// Cuts a run of triangles into items of at most this size.
static void emit(device WorkList& list, device ClusterItem* items, uint capacity, ClusterItem run, uint size) {
  const uint count = (run.triangleCount + size - 1) / size;
  const uint first = append(list, count, capacity);
  for (uint i = 0; i < count && first + i < capacity; ++i) {
    items[first + i] = {run.instance, run.view, run.firstTriangle + i * size, min(size, run.triangleCount - i * size)};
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
      const ClusterItem run = {item.x, view, lod.firstTriangle, lod.triangleCount};
      if (lod.triangleCount <= 4 * kClusterSize) {
        emit(lists.counters.clusters, lists.clusters, capacity.clusters, run, kClusterSize);
      } else {
        emit(lists.counters.batches, lists.batches, capacity.batches, run, 64 * kClusterSize);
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

  const uint firstTriangle = batch.firstTriangle + skipped;
  const ClipMatrix clip = meshToClip(target.views[batch.view], geometry.instances[batch.instance]);
  if (!touchesWantedPage(target, batch.view, clip, geometry.clusterBounds[firstTriangle / kClusterSize])) return;
  const uint slot = append(lists.counters.clusters, 1, capacity.clusters);
  if (slot < capacity.clusters) {
    lists.clusters[slot] = {batch.instance, batch.view, firstTriangle,
                            min(batch.triangleCount - skipped, uint(kClusterSize))};
  }
}
