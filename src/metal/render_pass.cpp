#include "metal/render_pass.h"

#include <algorithm>

namespace gnomon::metal {
namespace {

// An undefined attachment is loaded: that costs a desktop GPU nothing, and is what programs see on a Mac with one.
constexpr VkAttachmentLoadOp kLoadOperations[] = {VK_ATTACHMENT_LOAD_OP_LOAD, VK_ATTACHMENT_LOAD_OP_LOAD,
                                                  VK_ATTACHMENT_LOAD_OP_CLEAR};
constexpr VkResolveModeFlagBits kDepthResolveModes[] = {VK_RESOLVE_MODE_SAMPLE_ZERO_BIT, VK_RESOLVE_MODE_MIN_BIT,
                                                        VK_RESOLVE_MODE_MAX_BIT};

std::string nameOfPlace(uint32_t place) {
  if (place < kColorAttachments) return fmt::format("colour attachment {}", place);
  return place == RenderPass::kDepth ? "the depth attachment" : "the stencil attachment";
}

VkImageAspectFlags aspectOfPlace(uint32_t place) {
  if (place < kColorAttachments) return VK_IMAGE_ASPECT_COLOR_BIT;
  return place == RenderPass::kDepth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_STENCIL_BIT;
}

VkClearColorValue clearValue(const MTL::ClearColor& color, Numeric numeric) {
  const double channels[] = {color.red, color.green, color.blue, color.alpha};
  VkClearColorValue value{};
  for (size_t i = 0; i < 4; ++i) {
    if (numeric == Numeric::Float) value.float32[i] = static_cast<float>(channels[i]);
    if (numeric == Numeric::UInt)
      value.uint32[i] = static_cast<uint32_t>(std::fmin(std::fmax(channels[i], 0), UINT32_MAX));
    if (numeric == Numeric::SInt)
      value.int32[i] = static_cast<int32_t>(std::fmin(std::fmax(channels[i], INT32_MIN), INT32_MAX));
  }
  return value;
}

}  // namespace

RenderPass::RenderPass(const Adapter& adapter, const MTL::RenderPassDescriptor& descriptor, Recorder& recorder,
                       const Site& site) {
  requireAtMost("renderTargetArrayLength", descriptor.renderTargetArrayLength(), adapter.limits.maxFramebufferLayers);
  layers_ = std::max<uint32_t>(descriptor.renderTargetArrayLength(), 1);
  // Attachments are always stored, because a pass may be restarted or have its store actions changed.
  infos_.fill({.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
               .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
               .resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL,
               .storeOp = VK_ATTACHMENT_STORE_OP_STORE});

  for (uint32_t i = 0; i < kColorAttachments && descriptor.colorAttachmentsIfSet(); ++i) {
    const MTL::RenderPassColorAttachmentDescriptor* color = descriptor.colorAttachmentsIfSet()->peek(i);
    formats_.colors[i] = add(i, color, recorder, site);
    if (!attachments_[i].texture) continue;
    const Numeric numeric = attachments_[i].texture->format().numeric;
    infos_[i].clearValue.color = clearValue(color->clearColor(), numeric);
    if (numeric == Numeric::Float) attachments_[i].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
  }
  addDepthAndStencil(adapter, descriptor, recorder, site);

  const auto limit = [](const char* what, uint64_t wanted, uint32_t& size, uint32_t most) {
    if (wanted == 0 && size == UINT32_MAX) fail(Rule::BadRenderPass, fmt::format("it has no texture and no {}", what));
    requireAtMost(what, wanted != 0 ? wanted : size, std::min(size, most));
    if (wanted != 0) size = wanted;
  };
  limit("renderTargetWidth", descriptor.renderTargetWidth(), extent_.width, adapter.limits.maxFramebufferWidth);
  limit("renderTargetHeight", descriptor.renderTargetHeight(), extent_.height, adapter.limits.maxFramebufferHeight);
  if (formats_.samples == 0) formats_.samples = std::max<uint64_t>(descriptor.defaultRasterSampleCount(), 1);
  if (!std::has_single_bit(formats_.samples) || formats_.samples > VK_SAMPLE_COUNT_64_BIT) {
    fail(Rule::BadRenderPass, fmt::format("it has {} samples", formats_.samples));
  }
}

void RenderPass::addDepthAndStencil(const Adapter& adapter, const MTL::RenderPassDescriptor& descriptor,
                                    Recorder& recorder, const Site& site) {
  const MTL::RenderPassDepthAttachmentDescriptor* depth = descriptor.depthAttachmentIfSet();
  const MTL::RenderPassStencilAttachmentDescriptor* stencil = descriptor.stencilAttachmentIfSet();
  formats_.depth = add(kDepth, depth, recorder, site);
  formats_.stencil = add(kStencil, stencil, recorder, site);
  if (formats_.depth) {
    infos_[kDepth].clearValue.depthStencil.depth = static_cast<float>(std::clamp(depth->clearDepth(), 0.0, 1.0));
    attachments_[kDepth].resolveMode =
        lookUp(kDepthResolveModes, depth->depthResolveFilter(), "MultisampleDepthResolveFilter");
    if (!(adapter.depthResolveModes & attachments_[kDepth].resolveMode))
      fail(Rule::Unsupported, "the depthResolveFilter");
  }
  if (formats_.stencil) infos_[kStencil].clearValue.depthStencil.stencil = stencil->clearStencil();
  if (formats_.depth && formats_.stencil && infos_[kDepth].imageView != infos_[kStencil].imageView) {
    fail(Rule::Unsupported, "a pass with separate depth and stencil textures");
  }
}

MTL::PixelFormat RenderPass::add(uint32_t place, const MTL::RenderPassAttachmentDescriptor* descriptor,
                                 Recorder& recorder, const Site& site) {
  if (!descriptor || !descriptor->texture()) return MTL::PixelFormatInvalid;
  const TextureImpl& texture = implOf(descriptor->texture());
  if (!(texture.format().aspects & aspectOfPlace(place))) {
    fail(Rule::AttachmentKind, nameOfPlace(place), texture.format().name, "it is of another kind");
  }
  if (formats_.samples != 0 && formats_.samples != texture.sampleCount()) {
    fail(Rule::BadRenderPass,
         fmt::format("its attachments have {} and {} samples", formats_.samples, texture.sampleCount()));
  }
  if (texture.usage() != MTL::TextureUsageUnknown && !(texture.usage() & MTL::TextureUsageRenderTarget)) {
    warn(site, Rule::TextureUsage, describe("texture", &texture), "TextureUsageRenderTarget", texture.format().name);
  }
  if (descriptor->loadAction() == MTL::LoadActionLoad && place != kStencil) texture.warnIfDiscarded(site);
  texture.markWritten();
  formats_.samples = texture.sampleCount();
  recorder.keep(&texture);
  attachments_[place].texture = &texture;
  infos_[place].imageView =
      texture.attachmentView(descriptor->level(), descriptor->slice() + descriptor->depthPlane(), layers_);
  infos_[place].loadOp = lookUp(kLoadOperations, descriptor->loadAction(), "LoadAction");

  const MTL::Size size = texture.sizeOfLevel(descriptor->level());
  extent_ = {std::min<uint32_t>(extent_.width, size.width), std::min<uint32_t>(extent_.height, size.height)};
  // A program that can turn multisampling off may leave its resolveTexture in place.
  const bool mayResolve = texture.sampleCount() > 1 || descriptor->storeAction() > MTL::StoreActionStore;
  if (descriptor->resolveTexture() && mayResolve) addResolve(place, *descriptor, recorder);
  setStoreAction(place, descriptor->storeAction());
  return texture.pixelFormat();
}

void RenderPass::addResolve(uint32_t place, const MTL::RenderPassAttachmentDescriptor& descriptor, Recorder& recorder) {
  Attachment& attachment = attachments_[place];
  const TextureImpl& target = implOf(descriptor.resolveTexture());
  attachment.resolveView = target.attachmentView(descriptor.resolveLevel(),
                                                 descriptor.resolveSlice() + descriptor.resolveDepthPlane(), layers_);
  const MTL::Size size = target.sizeOfLevel(descriptor.resolveLevel());
  if (attachment.texture->sampleCount() == 1 || target.sampleCount() != 1 ||
      target.pixelFormat() != attachment.texture->pixelFormat() || size.width < extent_.width ||
      size.height < extent_.height) {
    fail(Rule::BadRenderPass,
         fmt::format("{} must be multisampled, and its resolveTexture single-sampled and alike in format and size",
                     nameOfPlace(place)));
  }
  recorder.keep(&target);
  attachment.resolveTexture = &target;
}

void RenderPass::setStoreAction(uint32_t place, MTL::StoreAction action) {
  if (action > MTL::StoreActionCustomSampleDepthStore) fail(Rule::BadEnumeration, uint64_t{action}, "StoreAction");
  Attachment changed = attachments_[place];
  changed.storeAction = action;
  if (changed.resolves() && !changed.resolveTexture)
    fail(Rule::NullArgument, "the resolveTexture of " + nameOfPlace(place));
  attachments_[place] = changed;
}

void RenderPass::warnIfDifferent(const AttachmentFormats& pipelineFormats, const MTL::RenderPipelineState& pipeline,
                                 const Site& site) const {
  if (pipelineFormats == formats_) return;
  const auto formatAt = [](const AttachmentFormats& formats, uint32_t place) {
    return place < kColorAttachments ? formats.colors[place] : place == kDepth ? formats.depth : formats.stencil;
  };
  const std::string name = describe("pipeline", &pipeline);
  for (uint32_t place = 0; place <= kStencil; ++place) {
    if (formatAt(pipelineFormats, place) == formatAt(formats_, place)) continue;
    warn(site, Rule::AttachmentMismatch, nameOfPlace(place), nameOf(formatAt(pipelineFormats, place)), name,
         nameOf(formatAt(formats_, place)));
  }
  if (pipelineFormats.samples == formats_.samples) return;
  warn(site, Rule::AttachmentMismatch, "the sample count", pipelineFormats.samples, name, formats_.samples);
}

void RenderPass::begin(VkCommandBuffer commands) {
  for (uint32_t place = 0; place <= kStencil; ++place) {
    const Attachment& attachment = attachments_[place];
    infos_[place].resolveImageView = attachment.resolves() ? attachment.resolveView : nullptr;
    infos_[place].resolveMode = attachment.resolves() ? attachment.resolveMode : VK_RESOLVE_MODE_NONE;
  }
  // Some devices resolve depth and stencil only together.
  if (formats_.stencil && attachments_[kDepth].resolves() && !attachments_[kStencil].resolves()) {
    infos_[kStencil].resolveImageView = infos_[kDepth].resolveImageView;
    infos_[kStencil].resolveMode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
  }
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = {{}, extent_},
                             .layerCount = layers_,
                             .colorAttachmentCount = formats_.colorCount(),
                             .pColorAttachments = infos_.data(),
                             .pDepthAttachment = formats_.depth ? &infos_[kDepth] : nullptr,
                             .pStencilAttachment = formats_.stencil ? &infos_[kStencil] : nullptr};
  barrier(commands);
  vkCmdBeginRendering(commands, &info);
}

void RenderPass::suspend(VkCommandBuffer commands) {
  vkCmdEndRendering(commands);
  for (VkRenderingAttachmentInfo& info : infos_) info.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
}

void RenderPass::restart(VkCommandBuffer commands) {
  suspend(commands);
  begin(commands);
}

void RenderPass::end(VkCommandBuffer commands, const Site& site) {
  bool hasLateResolve = false;
  for (uint32_t place = 0; place <= kStencil; ++place) {
    const Attachment& attachment = attachments_[place];
    if (!attachment.texture) continue;
    if (attachment.storeAction == MTL::StoreActionUnknown) warn(site, Rule::StoreActionUnknown, nameOfPlace(place));
    hasLateResolve |= attachment.resolves() && !infos_[place].resolveImageView;
    if (attachment.resolves()) attachment.resolveTexture->markWritten();
    if (place == kStencil && formats_.depth) continue;
    attachment.texture->image().discarded = attachment.storeAction == MTL::StoreActionDontCare ||
                                            attachment.storeAction == MTL::StoreActionMultisampleResolve;
  }
  if (hasLateResolve) restart(commands);
  vkCmdEndRendering(commands);
}

}  // namespace gnomon::metal
