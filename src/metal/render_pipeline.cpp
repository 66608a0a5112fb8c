#include "metal/render_pipeline.h"

#include <algorithm>
#include <bit>

namespace gnomon::metal {
namespace {

// In the order of MTL::BlendFactor.
constexpr VkBlendFactor kBlendFactors[] = {VK_BLEND_FACTOR_ZERO,
                                           VK_BLEND_FACTOR_ONE,
                                           VK_BLEND_FACTOR_SRC_COLOR,
                                           VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
                                           VK_BLEND_FACTOR_SRC_ALPHA,
                                           VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                           VK_BLEND_FACTOR_DST_COLOR,
                                           VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
                                           VK_BLEND_FACTOR_DST_ALPHA,
                                           VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
                                           VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
                                           VK_BLEND_FACTOR_CONSTANT_COLOR,
                                           VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
                                           VK_BLEND_FACTOR_CONSTANT_ALPHA,
                                           VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_ALPHA,
                                           VK_BLEND_FACTOR_SRC1_COLOR,
                                           VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
                                           VK_BLEND_FACTOR_SRC1_ALPHA,
                                           VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA};
constexpr VkBlendOp kBlendOperations[] = {VK_BLEND_OP_ADD, VK_BLEND_OP_SUBTRACT, VK_BLEND_OP_REVERSE_SUBTRACT,
                                          VK_BLEND_OP_MIN, VK_BLEND_OP_MAX};
constexpr VkPrimitiveTopology kTopologies[] = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                               VK_PRIMITIVE_TOPOLOGY_LINE_STRIP, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                               VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
// The likely primitive for each MTL::PrimitiveTopologyClass.
constexpr MTL::PrimitiveType kLikelyPrimitives[] = {MTL::PrimitiveTypeTriangle, MTL::PrimitiveTypePoint,
                                                    MTL::PrimitiveTypeLine, MTL::PrimitiveTypeTriangle};
constexpr VkDynamicState kDynamicStates[] = {
    VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT,   VK_DYNAMIC_STATE_CULL_MODE,
    VK_DYNAMIC_STATE_FRONT_FACE,          VK_DYNAMIC_STATE_DEPTH_BIAS,           VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
    VK_DYNAMIC_STATE_BLEND_CONSTANTS,     VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,    VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
    VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,    VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE,  VK_DYNAMIC_STATE_STENCIL_OP,
    VK_DYNAMIC_STATE_STENCIL_WRITE_MASK,  VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, VK_DYNAMIC_STATE_STENCIL_REFERENCE};

VkPipelineColorBlendAttachmentState translate(const MTL::RenderPipelineColorAttachmentDescriptor& color) {
  const auto factor = [](MTL::BlendFactor value) { return lookUp(kBlendFactors, value, "BlendFactor"); };
  const auto operation = [](MTL::BlendOperation value) { return lookUp(kBlendOperations, value, "BlendOperation"); };
  // Metal's mask has red in its highest bit, and Vulkan's in its lowest.
  return {color.blendingEnabled(),
          factor(color.sourceRGBBlendFactor()),
          factor(color.destinationRGBBlendFactor()),
          operation(color.rgbBlendOperation()),
          factor(color.sourceAlphaBlendFactor()),
          factor(color.destinationAlphaBlendFactor()),
          operation(color.alphaBlendOperation()),
          static_cast<VkColorComponentFlags>(__builtin_bitreverse8(color.writeMask()) >> 4)};
}

const metallib::Varying* findOutput(const FunctionImpl* function, const auto& matches) {
  if (!function) return nullptr;
  for (const metallib::Varying& output : function->code().outputs) {
    if (matches(output) && function->includes(output.condition)) return &output;
  }
  return nullptr;
}

// Metal joins stages by name, and Vulkan by location.
Renumbering joinVaryings(const FunctionImpl& vertex, const FunctionImpl& fragment) {
  Renumbering locations;
  uint32_t unused = 0;
  for (const metallib::Varying& output : vertex.code().outputs) unused = std::max(unused, output.location + 1);
  for (const metallib::Varying& input : fragment.code().inputs) {
    const auto& outputs = vertex.code().outputs;
    const auto named = std::ranges::find(outputs, input.name, &metallib::Varying::name);
    if (!fragment.includes(input.condition)) {
      locations.emplace(input.location,
                        named != outputs.end() && named->type == input.type ? named->location : unused++);
      continue;
    }
    const metallib::Varying* output = findOutput(&vertex, [&](const auto& one) { return one.name == input.name; });
    if (!output || output->type.components != input.type.components ||
        numericOf(output->type.scalar) != numericOf(input.type.scalar)) {
      fail(Rule::VaryingMismatch, fragment.code().name, input.name, nameOf(input.type), vertex.code().name,
           output ? "writes a " + nameOf(output->type) : "does not write it");
    }
    locations[input.location] = output->location;
  }
  return locations;
}

void requireAspect(const Adapter& adapter, const std::string& attachment, MTL::PixelFormat format,
                   VkImageAspectFlags aspect, VkFormatFeatureFlags feature) {
  if (format == MTL::PixelFormatInvalid) return;
  const PixelFormatInfo& info = infoOf(format);
  if (!(info.aspects & aspect)) fail(Rule::AttachmentKind, attachment, info.name, "it is of another kind");
  if ((adapter.formatFeatures(info.vulkan) & feature) != feature) {
    fail(Rule::AttachmentKind, attachment, info.name, "the device cannot render or blend to it");
  }
}

VkFormat vulkanFormat(MTL::PixelFormat format) {
  return format == MTL::PixelFormatInvalid ? VK_FORMAT_UNDEFINED : infoOf(format).vulkan;
}

}  // namespace

RenderPipelineImpl::RenderPipelineImpl(Context& context, const MTL::RenderPipelineDescriptor& descriptor,
                                       const Site& site)
    : OnDevice(context),
      vertex(functionFor(metallib::Stage::Vertex, descriptor.vertexFunction())),
      fragment(descriptor.fragmentFunction() && descriptor.rasterizationEnabled()
                   ? functionFor(metallib::Stage::Fragment, descriptor.fragmentFunction())
                   : nullptr),
      layout(context, *vertex.get(), fragment.get()),
      input(context.adapter, *vertex.get(), descriptor.vertexDescriptorIfSet(), site),
      rasterises_(descriptor.rasterizationEnabled()),
      alphaToCoverage_(descriptor.alphaToCoverageEnabled()),
      alphaToOne_(descriptor.alphaToOneEnabled()) {
  setLabel(descriptor.label());
  if (alphaToOne_ && !context.adapter.features.features.alphaToOne) fail(Rule::Unsupported, "alphaToOneEnabled");
  readAttachments(descriptor);
  vertexModule_ = Module(context.device, layout.renumbered(*vertex.get()));
  if (fragment) {
    Spirv code = layout.renumbered(*fragment.get());
    renumberInputLocations(code, joinVaryings(*vertex.get(), *fragment.get()));
    fragmentModule_ = Module(context.device, code);
  }
  variant({.primitive = lookUp(kLikelyPrimitives, descriptor.inputPrimitiveTopology(), "PrimitiveTopologyClass"),
           .formats = formats});
}

void RenderPipelineImpl::readAttachments(const MTL::RenderPipelineDescriptor& descriptor) {
  const Adapter& adapter = context_.adapter;
  formats.depth = descriptor.depthAttachmentPixelFormat();
  formats.stencil = descriptor.stencilAttachmentPixelFormat();
  formats.samples = descriptor.rasterSampleCount();
  if (!context_.owner->supportsTextureSampleCount(formats.samples)) {
    fail(Rule::Unsupported, fmt::format("rasterSampleCount {}", formats.samples));
  }
  constexpr VkFormatFeatureFlags kDepthFeature = VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
  requireAspect(adapter, "the depth attachment", formats.depth, VK_IMAGE_ASPECT_DEPTH_BIT, kDepthFeature);
  requireAspect(adapter, "the stencil attachment", formats.stencil, VK_IMAGE_ASPECT_STENCIL_BIT, kDepthFeature);
  if (formats.depth && formats.stencil && formats.depth != formats.stencil) {
    fail(Rule::AttachmentKind, "the stencil attachment", nameOf(formats.stencil), "it must be the depth attachment's");
  }

  for (uint32_t i = 0; i < kColorAttachments && descriptor.colorAttachmentsIfSet(); ++i) {
    const auto* color = descriptor.colorAttachmentsIfSet()->peek(i);
    if (!color || color->pixelFormat() == MTL::PixelFormatInvalid) continue;
    const std::string name = fmt::format("colour attachment {}", i);
    formats.colors[i] = color->pixelFormat();
    requireAspect(adapter, name, formats.colors[i], VK_IMAGE_ASPECT_COLOR_BIT,
                  color->blendingEnabled() ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT
                                           : VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT);
    blends_[i] = translate(*color);
  }
}

VkPipelineColorBlendAttachmentState RenderPipelineImpl::blendFor(uint32_t attachment, MTL::PixelFormat format) const {
  const auto* output = findOutput(fragment.get(), [&](const auto& one) { return one.location == attachment; });
  if (!output || !format || !formats.colors[attachment]) return {};
  const PixelFormatInfo& info = infoOf(format);
  if (numericOf(output->type.scalar) != info.numeric) {
    fail(Rule::AttachmentKind, fmt::format("colour attachment {}", attachment), info.name,
         fmt::format("'{}' writes a {} to it", fragment->code().name, nameOf(output->type)));
  }
  return blends_[attachment];
}

VkPipeline RenderPipelineImpl::variant(const RenderVariant& wanted) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = variants_.find(wanted); found != variants_.end()) return found->second;
  return variants_.emplace(wanted, build(wanted)).first->second;
}

const Module& RenderPipelineImpl::vertexModuleFor(MTL::PrimitiveType primitive) const {
  if (primitive != MTL::PrimitiveTypePoint || vertex->code().writesPointSize) return vertexModule_;
  if (!pointModule_.handle) {
    Spirv code = layout.renumbered(*vertex.get());
    addPointSize(code);
    pointModule_ = Module(context_.device, code);
  }
  return pointModule_;
}

OwnedPipeline RenderPipelineImpl::build(const RenderVariant& wanted) const {
  Hasher key;
  std::optional<Specialisation> constants[2];
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  const auto addStage = [&](const FunctionImpl& function, const Module& module, VkShaderStageFlagBits stage) {
    std::map<uint32_t, uint32_t> words = function.constantWords();
    words[metallib::spec::kUsesBufferRemainders] = wanted.usesRemainders;
    const Specialisation& values = constants[stages.size()].emplace(words);
    values.addTo(key.add(module.hash));
    stages.push_back(
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module.handle, "main", values.info()});
  };
  addStage(*vertex.get(), vertexModuleFor(wanted.primitive), VK_SHADER_STAGE_VERTEX_BIT);
  if (fragment) addStage(*fragment.get(), fragmentModule_, VK_SHADER_STAGE_FRAGMENT_BIT);

  std::vector<VkFormat> colorFormats;
  std::vector<VkPipelineColorBlendAttachmentState> blends;
  for (uint32_t i = 0; i < wanted.formats.colorCount(); ++i) {
    colorFormats.push_back(vulkanFormat(wanted.formats.colors[i]));
    blends.push_back(blendFor(i, wanted.formats.colors[i]));
  }

  const VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr,
      static_cast<uint32_t>(input.divisors.size()), input.divisors.data()};
  const VkPipelineVertexInputStateCreateInfo vertices{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .pNext = input.divisors.empty() ? nullptr : &divisors,
      .vertexBindingDescriptionCount = static_cast<uint32_t>(input.bindings.size()),
      .pVertexBindingDescriptions = input.bindings.data(),
      .vertexAttributeDescriptionCount = static_cast<uint32_t>(input.attributes.size()),
      .pVertexAttributeDescriptions = input.attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = lookUp(kTopologies, wanted.primitive, "PrimitiveType"),
      .primitiveRestartEnable =
          wanted.primitive == MTL::PrimitiveTypeLineStrip || wanted.primitive == MTL::PrimitiveTypeTriangleStrip};
  const VkPipelineViewportStateCreateInfo viewports{VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .depthClampEnable = wanted.clampsDepth,
      .rasterizerDiscardEnable = !rasterises_,
      .polygonMode = wanted.drawsLines ? VK_POLYGON_MODE_LINE : VK_POLYGON_MODE_FILL,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(wanted.formats.samples),
      .alphaToCoverageEnable = alphaToCoverage_,
      .alphaToOneEnable = alphaToOne_};
  const VkPipelineDepthStencilStateCreateInfo depthStencil{VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
  const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                  .attachmentCount = static_cast<uint32_t>(blends.size()),
                                                  .pAttachments = blends.data()};
  const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                 std::size(kDynamicStates), kDynamicStates};
  const VkPipelineRenderingCreateInfo targets{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                              .colorAttachmentCount = static_cast<uint32_t>(colorFormats.size()),
                                              .pColorAttachmentFormats = colorFormats.data(),
                                              .depthAttachmentFormat = vulkanFormat(wanted.formats.depth),
                                              .stencilAttachmentFormat = vulkanFormat(wanted.formats.stencil)};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &targets,
                                          .stageCount = static_cast<uint32_t>(stages.size()),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &vertices,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewports,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &multisample,
                                          .pDepthStencilState = &depthStencil,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = layout.pipelineLayout};

  key.addRange(input.bindings).addRange(input.attributes).addRange(blends).add(wanted.formats).add(wanted.primitive);
  key.add(wanted.drawsLines).add(wanted.clampsDepth);
  return context_.buildPipeline(key.value(), [&](VkPipelineCache cache, VkPipeline* built) {
    return vkCreateGraphicsPipelines(context_.device, cache, 1, &info, nullptr, built);
  });
}

}  // namespace gnomon::metal
