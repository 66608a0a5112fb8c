#include "render/draw_list.h"

#include <algorithm>

#include "render/shaders/shared_maths.h"

namespace gnomon::render {

DrawList listDraws(const Geometry& geometry, const ViewRect& rect, bool (*wanted)(const MeshInfo&), DrawOrder order) {
  struct Item {
    float depth;
    uint32_t mesh, lod;
    bool mirrored;
    uint32_t instance;
    auto operator<=>(const Item&) const = default;
  };
  const simd_float2 from = simd_float(rect.origin) - simd_float(rect.view.size) / 2;
  const simd_float2 to = from + simd_float(rect.size);
  std::vector<Item> items;
  for (uint32_t i = 0; i < geometry.instances().size(); ++i) {
    const gpu::InstanceRecord& instance = geometry.instances()[i];
    const MeshInfo& mesh = geometry.meshes()[instance.mesh];
    if (mesh.indexCount == 0 || !wanted(mesh)) continue;
    const gpu::ClipMatrix clip = gpu::meshToClip(rect.view, instance);
    if (!gpu::mayShow(clip, mesh.record.bounds, from, to)) continue;
    // Under a perspective lens w grows with distance, and under an orthographic one z falls.
    const simd_float4 centre = simd_make_float4(mesh.record.bounds.centre, 1);
    const float nearness = rect.view.rows[3].w == 0 ? -simd::dot(clip.w, centre) : simd::dot(clip.z, centre);
    items.push_back({order == DrawOrder::FarthestFirst ? nearness : 0, instance.mesh,
                     gpu::chooseLod(mesh.record, clip, rect.view.texelSize, instance.largestScale),
                     (instance.flags & gpu::kMirrored) != 0, i});
  }
  std::ranges::sort(items, std::less<>());

  DrawList list;
  for (const Item& item : items) {
    const Batch* last = list.batches.empty() ? nullptr : &list.batches.back();
    if (last == nullptr || last->mesh != item.mesh || last->lod != item.lod || last->mirrored != item.mirrored) {
      list.batches.push_back({item.mesh, item.lod, item.mirrored, static_cast<uint32_t>(list.instances.size()), 0});
    }
    ++list.batches.back().count;
    list.instances.push_back(item.instance);
  }
  return list;
}

}  // namespace gnomon::render
