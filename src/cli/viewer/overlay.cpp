#include "cli/viewer/overlay.h"

#include <imgui.h>

#include <algorithm>
#include <span>

#include "gnomon/error.h"

asm(".pushsection .rodata; overlayBegin: .incbin \"" GNOMON_OVERLAY_METALLIB "\"; overlayEnd: .popsection");
extern "C" [[gnu::visibility("hidden")]] const char overlayBegin[], overlayEnd[];

namespace gnomon::viewer {
namespace {

template <class Class>
NS::SharedPtr<Class> own(Class* object, NS::Error* const& error = nullptr) {
  if (!object) throw Error(error ? error->localizedDescription()->utf8String() : "the device is out of memory");
  return NS::TransferPtr(object);
}

NS::SharedPtr<MTL::RenderPipelineState> makePipeline(MTL::Device* device) {
  NS::Error* error = nullptr;
  const std::shared_ptr<dispatch_data_s> data(
      dispatch_data_create(overlayBegin, overlayEnd - overlayBegin, nullptr, nullptr), dispatch_release);
  const auto library = own(device->newLibrary(data.get(), &error), error);
  const auto descriptor = own(MTL::RenderPipelineDescriptor::alloc()->init());
  descriptor->setVertexFunction(own(library->newFunction(MTLSTR("overlay_vertex"))).get());
  descriptor->setFragmentFunction(own(library->newFunction(MTLSTR("overlay_fragment"))).get());

  constexpr std::pair<MTL::VertexFormat, size_t> kAttributes[] = {
      {MTL::VertexFormatFloat2, offsetof(ImDrawVert, pos)},
      {MTL::VertexFormatFloat2, offsetof(ImDrawVert, uv)},
      {MTL::VertexFormatUChar4Normalized, offsetof(ImDrawVert, col)}};
  MTL::VertexDescriptor* layout = MTL::VertexDescriptor::vertexDescriptor();
  for (size_t i = 0; i < std::size(kAttributes); ++i) {
    layout->attributes()->object(i)->setFormat(kAttributes[i].first);
    layout->attributes()->object(i)->setOffset(kAttributes[i].second);
  }
  layout->layouts()->object(0)->setStride(sizeof(ImDrawVert));
  descriptor->setVertexDescriptor(layout);

  auto* color = descriptor->colorAttachments()->object(0);
  color->setPixelFormat(MTL::PixelFormatBGRA8Unorm);
  color->setBlendingEnabled(true);
  color->setSourceRGBBlendFactor(MTL::BlendFactorSourceAlpha);
  color->setDestinationRGBBlendFactor(MTL::BlendFactorOneMinusSourceAlpha);
  color->setDestinationAlphaBlendFactor(MTL::BlendFactorOneMinusSourceAlpha);
  return own(device->newRenderPipelineState(descriptor.get(), &error), error);
}

}  // namespace

Overlay::Overlay(MTL::Device* device) : queue_(own(device->newCommandQueue())), pipeline_(makePipeline(device)) {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.LogFilename = nullptr;
  unsigned char* texels = nullptr;
  int width = 0, height = 0;
  io.Fonts->GetTexDataAsRGBA32(&texels, &width, &height);
  font_ = upload({uint32_t(width), uint32_t(height), 4, {texels, texels + 4 * width * height}});
  io.Fonts->SetTexID(font_.get());
}

Overlay::~Overlay() { ImGui::DestroyContext(); }

NS::SharedPtr<MTL::Texture> Overlay::upload(const Image& image) {
  const bool grey = image.channels == 1;
  auto* descriptor = MTL::TextureDescriptor::texture2DDescriptor(
      grey ? MTL::PixelFormatR8Unorm : MTL::PixelFormatRGBA8Unorm, image.width, image.height, true);
  if (grey)
    descriptor->setSwizzle(
        {MTL::TextureSwizzleRed, MTL::TextureSwizzleRed, MTL::TextureSwizzleRed, MTL::TextureSwizzleOne});
  auto texture = own(queue_->device()->newTexture(descriptor));
  texture->replaceRegion({0, 0, image.width, image.height}, 0, image.pixels.data(), image.width * image.channels);
  if (texture->mipmapLevelCount() == 1) return texture;
  MTL::CommandBuffer* commands = queue_->commandBuffer();
  MTL::BlitCommandEncoder* blit = commands->blitCommandEncoder();
  blit->generateMipmaps(texture.get());
  blit->endEncoding();
  commands->commit();
  return texture;
}

void Overlay::present(MTL::RenderPassDescriptor* pass, MTL::Drawable* drawable) {
  ImGui::Render();
  if (!pass) return;
  Frame& frame = frames_[frameCount_++ % kFramesInFlight];
  if (frame.commands) {
    frame.commands->waitUntilCompleted();
    if (frame.commands->error()) throw Error(frame.commands->error()->localizedDescription()->utf8String());
  }
  const ImDrawData& data = *ImGui::GetDrawData();
  // Each list's indices are padded to four bytes.
  const size_t bytes =
      data.TotalVtxCount * sizeof(ImDrawVert) + (data.TotalIdxCount + data.CmdListsCount + 2) * sizeof(ImDrawIdx);
  if (!frame.triangles || frame.triangles->length() < bytes) {
    frame.triangles = own(queue_->device()->newBuffer(2 * bytes, MTL::ResourceStorageModeShared));
  }
  frame.commands = NS::RetainPtr(queue_->commandBuffer());
  MTL::RenderCommandEncoder* encoder = frame.commands->renderCommandEncoder(pass);
  encode(encoder, frame.triangles.get());
  encoder->endEncoding();
  frame.commands->presentDrawable(drawable);
  frame.commands->commit();
}

void Overlay::encode(MTL::RenderCommandEncoder* encoder, MTL::Buffer* triangles) {
  static_assert(sizeof(ImDrawIdx) == 2);
  const ImDrawData& data = *ImGui::GetDrawData();
  const ImVec2 size = data.DisplaySize;
  encoder->setRenderPipelineState(pipeline_.get());
  encoder->setVertexBytes(&size, sizeof size, 1);
  size_t used = 0;
  const auto copy = [&](const auto& elements) {
    std::memcpy(static_cast<std::byte*>(triangles->contents()) + used, elements.Data, elements.size_in_bytes());
    return std::exchange(used, (used + elements.size_in_bytes() + 3) / 4 * 4);
  };
  for (const ImDrawList* list : std::span(data.CmdLists, data.CmdListsCount)) {
    if (list->IdxBuffer.empty()) continue;
    encoder->setVertexBuffer(triangles, copy(list->VtxBuffer), 0);
    const size_t indices = copy(list->IdxBuffer);
    for (const ImDrawCmd& command : list->CmdBuffer) {
      const ImVec4 clip = command.ClipRect;
      const NS::UInteger left = std::clamp(clip.x, 0.F, size.x), right = std::clamp(clip.z, 0.F, size.x);
      const NS::UInteger top = std::clamp(clip.y, 0.F, size.y), bottom = std::clamp(clip.w, 0.F, size.y);
      if (right <= left || bottom <= top || command.ElemCount == 0) continue;
      encoder->setScissorRect({left, top, right - left, bottom - top});
      encoder->setFragmentTexture(static_cast<MTL::Texture*>(command.TextureId), 0);
      encoder->drawIndexedPrimitives(MTL::PrimitiveTypeTriangle, command.ElemCount, MTL::IndexTypeUInt16, triangles,
                                     indices + command.IdxOffset * sizeof(ImDrawIdx));
    }
  }
}

}  // namespace gnomon::viewer
