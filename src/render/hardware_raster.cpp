#include "render/hardware_raster.h"

namespace gnomon::render {
namespace {

// A shadow map is far larger than any texture, so it is drawn through windows of this side.
constexpr uint32_t kWindowPages = 32;
constexpr int kWindowSize = kWindowPages * gpu::kPageSize;

bool has(const MeshInfo& mesh, uint32_t flag) { return (mesh.use.flags & flag) != 0; }
bool isOpaque(const MeshInfo& mesh) { return !has(mesh, gpu::kSkipsCamera); }
bool casts(const MeshInfo& mesh) { return !has(mesh, gpu::kSkipsShadows); }
bool isWire(const MeshInfo& mesh) { return mesh.topology != Topology::Triangles; }
bool isBlended(const MeshInfo& mesh) { return mesh.use.blends && !isWire(mesh); }

MTL::CullMode cameraCull(const MeshInfo& mesh) {
  return has(mesh, gpu::kDoubleSided) ? MTL::CullModeNone : MTL::CullModeBack;
}

const MeshInfo& meshOf(const HardwareRaster::Job& job, const Batch& batch) {
  return job.scene.geometry.meshes()[batch.mesh];
}

ViewRect wholePicture(const HardwareRaster::Job& job) {
  return {job.layout.views[0], {0, 0}, job.layout.views[0].size};
}

Ref<MTL::DepthStencilState> depthState(const Gpu& gpu, MTL::CompareFunction compare, bool writes) {
  const auto descriptor = make<MTL::DepthStencilDescriptor>();
  descriptor->setDepthCompareFunction(compare);
  descriptor->setDepthWriteEnabled(writes);
  return NS::TransferPtr(gpu.device()->newDepthStencilState(descriptor.get()));
}

}  // namespace

HardwareRaster::HardwareRaster(const Gpu& gpu)
    : gpu_(gpu),
      depthTests_{depthState(gpu, MTL::CompareFunctionGreaterEqual, true),
                  depthState(gpu, MTL::CompareFunctionEqual, false),
                  depthState(gpu, MTL::CompareFunctionGreaterEqual, false)} {}

void HardwareRaster::beginView(const Job& job, uint32_t view, const ViewRect& rect, const DrawList& list) {
  // Metal's clip space has y up.
  const simd_float2 scale = simd_float2{2, -2} / simd_float(rect.size);
  const simd_float2 centre = simd_float(rect.view.size - 2 * rect.origin - rect.size) / 2;
  job.commands.bindValue(gpu::kSlotWindow, gpu::Window{scale, centre * scale, view});
  job.commands.bindValues<uint32_t>(gpu::kSlotDrawList, list.instances);
}

void HardwareRaster::draw(const Job& job, const Batch& batch, const Style& style) {
  const MeshInfo& mesh = meshOf(job, batch);
  uint32_t features = job.commands.features;
  // A fragment function that cannot discard lets the depth test run before it.
  if (!has(mesh, gpu::kMasked)) features &= ~gpu::kFeatureMasks;
  if (style.program == Program::Blended) features |= gpu::kFeatureOverlay;
  if (style.program == Program::ShadowMask) features |= gpu::kFeatureShadowTarget;
  if (style.program == Program::Blended || style.program == Program::Forward) {
    job.scene.materials.bindTextureSet(job.commands, mesh.use.textureSet);
  }
  MTL::RenderCommandEncoder* encoder = job.commands.prepareDraw(style.program, features);
  encoder->setDepthStencilState(depthTests_[static_cast<size_t>(style.depthTest)].get());
  encoder->setCullMode(style.cull);
  encoder->setFrontFacingWinding(batch.mirrored ? MTL::WindingClockwise : MTL::WindingCounterClockwise);

  constexpr std::array<MTL::PrimitiveType, 3> kPrimitives = {MTL::PrimitiveTypeTriangle, MTL::PrimitiveTypeLine,
                                                             MTL::PrimitiveTypePoint};
  const gpu::Lod& lod = mesh.record.lods[batch.lod];
  encoder->drawIndexedPrimitives(kPrimitives[static_cast<size_t>(mesh.topology)],
                                 isWire(mesh) ? mesh.indexCount : 3 * lod.triangleCount, MTL::IndexTypeUInt32,
                                 job.scene.geometry.indexBuffer(), 3 * sizeof(uint32_t) * lod.firstTriangle,
                                 batch.count, 0, batch.first);
}

void HardwareRaster::drawReceivers(const Job& job) {
  Targets& targets = job.targets;
  job.commands.beginPass("depth");
  opaque_ = listDraws(job.scene.geometry, wholePicture(job), isOpaque);
  job.commands.beginRendering({targets.receiverTexture()}, {targets.depth()});
  beginView(job, 0, wholePicture(job), opaque_);
  for (const Batch& batch : opaque_.batches) {
    draw(job, batch, {Program::Receivers, DepthTest::WritesNearer, cameraCull(meshOf(job, batch))});
  }
  job.commands.bindTexture(gpu::kSlotSource, targets.receiverTexture());
  job.commands.dispatchItems(Kernel::StoreReceivers, targets.blockCount());
}

void HardwareRaster::drawWindow(const Job& job, std::span<const gpu::Page> allPages, std::span<const uint32_t> pages) {
  const uint32_t view = allPages[pages[0]].view;
  simd_uint2 firstPage = {~0U, ~0U};
  simd_uint2 lastPage = {0, 0};
  for (const uint32_t page : pages) {
    firstPage = simd::min(firstPage, simd_uint2{allPages[page].x, allPages[page].y});
    lastPage = simd::max(lastPage, simd_uint2{allPages[page].x, allPages[page].y});
  }
  const ViewRect rect{job.layout.views[view], simd_int(firstPage) * int{gpu::kPageSize},
                      simd_int(lastPage - firstPage + 1) * int{gpu::kPageSize}};
  const DrawList list = listDraws(job.scene.geometry, rect, casts);
  if (list.batches.empty()) return;

  MTL::Texture* window = gpu_.provide(
      window_, {kDepthFormat, kWindowSize, kWindowSize, MTL::TextureUsageRenderTarget | MTL::TextureUsageShaderRead});
  job.commands.bindTexture(gpu::kSlotSource, nullptr);
  job.commands.beginRendering({}, {window})
      ->setViewport({0, 0, static_cast<double>(rect.size.x), static_cast<double>(rect.size.y), 0, 1});
  beginView(job, view, rect, list);
  for (const Batch& batch : list.batches) {
    const MeshInfo& mesh = meshOf(job, batch);
    const bool backOnly = job.layout.tuning.backFaces != 0 && has(mesh, gpu::kClosed);
    draw(job, batch,
         {has(mesh, gpu::kMasked) ? Program::ShadowMask : Program::ShadowDepth, DepthTest::WritesNearer,
          backOnly ? MTL::CullModeFront : MTL::CullModeNone});
  }
  job.commands.bindTexture(gpu::kSlotSource, window);
  job.commands.bindValue(gpu::kSlotPass, firstPage);
  job.commands.bindValues(gpu::kSlotDrawList, pages);
  job.commands.dispatch(Kernel::StoreWindowPages, MTL::Size(pages.size(), 1, 1));
}

void HardwareRaster::drawShadows(const Job& job, const PagePool& pool) {
  job.commands.beginPass("shadow maps");
  const std::span<const gpu::Page> pages = pool.pages();
  // Windows start at a view's first wanted page, so that a small map takes only one.
  std::vector<simd_uint2> firstPages(job.layout.views.size(), simd_uint2{~0U, ~0U});
  for (const gpu::Page& page : pages.subspan(pool.firstFreshPage())) {
    firstPages[page.view] = simd::min(firstPages[page.view], simd_uint2{page.x, page.y});
  }
  std::map<std::array<uint32_t, 3>, std::vector<uint32_t>> windows;
  for (size_t i = pool.firstFreshPage(); i < pages.size(); ++i) {
    const simd_uint2 position = {pages[i].x, pages[i].y};
    const simd_uint2 corner = position - (position - firstPages[pages[i].view]) % kWindowPages;
    windows[{pages[i].view, corner.x, corner.y}].push_back(static_cast<uint32_t>(i));
  }
  for (const auto& [key, list] : windows) drawWindow(job, pages, list);
}

void HardwareRaster::drawColor(const Job& job) {
  job.commands.beginPass("light");
  job.commands.beginRendering({job.targets.color(), MTL::LoadActionDontCare},
                              {job.targets.depth(), MTL::LoadActionLoad});
  MTL::RenderCommandEncoder* encoder = job.commands.prepareDraw(Program::Sky, job.commands.features);
  encoder->setDepthStencilState(depthTests_[static_cast<size_t>(DepthTest::Equal)].get());
  encoder->drawPrimitives(MTL::PrimitiveTypeTriangle, NS::UInteger{0}, NS::UInteger{3});
  beginView(job, 0, wholePicture(job), opaque_);
  for (const Batch& batch : opaque_.batches)
    draw(job, batch, {Program::Forward, DepthTest::Equal, cameraCull(meshOf(job, batch))});
}

void HardwareRaster::requestBlendedPages(const Job& job) {
  const DrawList list = listDraws(job.scene.geometry, wholePicture(job), isBlended);
  if (list.batches.empty()) return;
  job.commands.beginRendering({}, {job.targets.overlayDepth()});
  beginView(job, 0, wholePicture(job), list);
  for (const Batch& batch : list.batches) {
    draw(job, batch, {Program::BlendedRequests, DepthTest::NotFarther, cameraCull(meshOf(job, batch))});
  }
}

void HardwareRaster::drawOverlay(const Job& job) {
  job.commands.beginPass("blended");
  job.commands.beginRendering({job.targets.color(), MTL::LoadActionLoad}, {job.targets.overlayDepth()});
  const DrawList wires = listDraws(job.scene.geometry, wholePicture(job), isWire);
  beginView(job, 0, wholePicture(job), wires);
  for (const Batch& batch : wires.batches)
    draw(job, batch, {Program::Wires, DepthTest::WritesNearer, MTL::CullModeNone});

  const DrawList blended = listDraws(job.scene.geometry, wholePicture(job), isBlended, DrawOrder::FarthestFirst);
  beginView(job, 0, wholePicture(job), blended);
  for (const Batch& batch : blended.batches) {
    if (!has(meshOf(job, batch), gpu::kDoubleSided)) {
      draw(job, batch, {Program::Blended, DepthTest::NotFarther, MTL::CullModeBack});
      continue;
    }
    // The far side of each instance goes under its near side.
    for (Batch one{batch.mesh, batch.lod, batch.mirrored, batch.first, 1}; one.first < batch.first + batch.count;
         ++one.first) {
      for (const MTL::CullMode cull : {MTL::CullModeFront, MTL::CullModeBack})
        draw(job, one, {Program::Blended, DepthTest::NotFarther, cull});
    }
  }
}

}  // namespace gnomon::render
