// Times the encoding of 10,000 draws, each with a matrix of its own, through Metal and directly in Vulkan.
// Both use one device and one shader. Every way's picture is checked, so none can be fast by skipping work.
#include <algorithm>
#include <ctime>

#include "metal/device.h"
#include "metal/render_pipeline.h"

namespace {

using namespace gnomon::metal;

constexpr uint32_t kSide = 100;  // Each draw fills one pixel of a square target.
constexpr uint32_t kDraws = kSide * kSide;
constexpr int kRounds = 15;
constexpr VkShaderStageFlags kVertexStage = VK_SHADER_STAGE_VERTEX_BIT;

constexpr const char* kSource = R"(
  #include <metal_stdlib>
  using namespace metal;
  vertex float4 place(constant float4x4& transform [[buffer(0)]], uint i [[vertex_id]]) {
    return transform * float4(i == 1 ? 1.25 : 0, i == 2 ? 1.25 : 0, 0, 1);
  }
  fragment float4 white() { return 1; })";

using Matrix = std::array<float, 16>;

std::vector<Matrix> makeTransforms() {
  constexpr float kPixel = 2.0F / kSide;
  std::vector<Matrix> transforms;
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) {
      transforms.push_back({kPixel, 0, 0, 0, 0, kPixel, 0, 0, 0, 0, 1, 0, x * kPixel - 1, y * kPixel - 1, 0, 1});
    }
  }
  return transforms;
}

double threadMicroseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) * 1e-3;
}

// The two ways in which a Vulkan program gives each draw a block of uniforms.
enum class Route : uint8_t { DynamicOffset, PushDescriptor };

class VulkanWay {
 public:
  VulkanWay(Context& context, const RenderPipelineImpl& metal, Route route)
      : context_(context),
        route_(route),
        stride_(alignUp(sizeof(Matrix), context.adapter.limits.minUniformBufferOffsetAlignment)),
        ring_(context.allocator, kDraws * stride_, MemoryKind::Upload) {
    const bool pushes = route == Route::PushDescriptor;
    const VkDescriptorSetLayoutBinding binding{
        0, pushes ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, kVertexStage};
    const VkDescriptorSetLayoutCreateInfo setInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                                  pushes ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0U,
                                                  1, &binding};
    VkDescriptorSetLayout setLayout = nullptr;
    GNOMON_VK(vkCreateDescriptorSetLayout, context.device, &setInfo, nullptr, &setLayout);
    const VkPushConstantRange constants{kVertexStage, 0, sizeof(gnomon::metallib::RenderPushConstants)};
    const VkPipelineLayoutCreateInfo layoutInfo{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout, 1, &constants};
    GNOMON_VK(vkCreatePipelineLayout, context.device, &layoutInfo, nullptr, &layout_);
    if (!pushes) createSet(setLayout);
    createPipeline(metal);
  }

  // Returns the time spent encoding.
  double run(const TextureImpl& target, const std::vector<Matrix>& transforms) const {
    const double start = threadMicroseconds();
    const Context::RecorderLease recorder = context_.leaseRecorder();
    VkCommandBuffer commands = recorder->commands();
    const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                          .imageView = target.attachmentView(0, 0, 1),
                                          .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    const VkRenderingInfo pass{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{}, {kSide, kSide}}, 1, 0, 1, &color};
    barrier(commands);
    vkCmdBeginRendering(commands, &pass);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
    const auto bindSets = context_.load<PFN_vkCmdBindDescriptorSets>("vkCmdBindDescriptorSets");
    uint32_t offset = 0;
    for (const Matrix& transform : transforms) {
      std::memcpy(ring_.mapped() + offset, &transform, sizeof transform);
      if (route_ == Route::DynamicOffset) {
        bindSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &set_, 1, &offset);
      } else {
        const VkDescriptorBufferInfo block{ring_.handle(), offset, sizeof transform};
        const VkWriteDescriptorSet write = writeOf(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, block);
        context_.pushDescriptors(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &write);
      }
      context_.draw(commands, 3, 1, 0, 0);
      offset += stride_;
    }
    vkCmdEndRendering(commands);
    const double time = threadMicroseconds() - start;
    context_.timeline.wait(context_.submit(recorder->takeCommands(), [](VkResult) {}));
    return time;
  }

 private:
  VkWriteDescriptorSet writeOf(VkDescriptorType type, const VkDescriptorBufferInfo& block) const {
    return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set_, 0, 0, 1, type, nullptr, &block};
  }

  void createSet(VkDescriptorSetLayout setLayout) {
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1};
    const VkDescriptorPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
    VkDescriptorPool pool = nullptr;
    GNOMON_VK(vkCreateDescriptorPool, context_.device, &poolInfo, nullptr, &pool);
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                           &setLayout};
    GNOMON_VK(vkAllocateDescriptorSets, context_.device, &info, &set_);
    const VkDescriptorBufferInfo block{ring_.handle(), 0, sizeof(Matrix)};
    const VkWriteDescriptorSet write = writeOf(size.type, block);
    vkUpdateDescriptorSets(context_.device, 1, &write, 0, nullptr);
  }

  void createPipeline(const RenderPipelineImpl& metal) {
    const Module vertex(context_.device, metal.layout.renumbered(*metal.vertex.get()));
    const Module fragment(context_.device, metal.fragment->code().spirv);
    constexpr VkStructureType kStage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    const VkPipelineShaderStageCreateInfo stages[] = {
        {kStage, nullptr, 0, VK_SHADER_STAGE_VERTEX_BIT, vertex.handle, "main"},
        {kStage, nullptr, 0, VK_SHADER_STAGE_FRAGMENT_BIT, fragment.handle, "main"}};
    const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                          nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{0, 0, kSide, kSide, 0, 1};
    const VkRect2D scissor{{}, {kSide, kSide}};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState opaque{.colorWriteMask = 15};
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = 1,
                                                    .pAttachments = &opaque};
    const VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    const VkPipelineRenderingCreateInfo targets{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1,
                                                &format};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            &targets,
                                            0,
                                            2,
                                            stages,
                                            &input,
                                            &assembly,
                                            nullptr,
                                            &viewports,
                                            &raster,
                                            &samples,
                                            nullptr,
                                            &blend,
                                            nullptr,
                                            layout_};
    GNOMON_VK(vkCreateGraphicsPipelines, context_.device, nullptr, 1, &info, nullptr, &pipeline_);
  }

  Context& context_;
  Route route_;
  uint32_t stride_;
  GpuBuffer ring_;
  VkDescriptorSet set_ = nullptr;
  VkPipelineLayout layout_ = nullptr;
  VkPipeline pipeline_ = nullptr;
};

double runMetal(MTL::CommandQueue* queue, const MTL::RenderPipelineState* pipeline, const MTL::Texture* target,
                const std::vector<Matrix>& transforms) {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  const double start = threadMicroseconds();
  MTL::RenderPassDescriptor* pass = MTL::RenderPassDescriptor::renderPassDescriptor();
  pass->colorAttachments()->object(0)->setTexture(target);
  pass->colorAttachments()->object(0)->setLoadAction(MTL::LoadActionClear);
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::RenderCommandEncoder* encoder = commands->renderCommandEncoder(pass);
  encoder->setRenderPipelineState(pipeline);
  for (const Matrix& transform : transforms) {
    encoder->setVertexBytes(&transform, sizeof transform, 0);
    encoder->drawPrimitives(MTL::PrimitiveTypeTriangle, NS::UInteger{0}, 3);
  }
  encoder->endEncoding();
  const double time = threadMicroseconds() - start;
  commands->commit();
  commands->waitUntilCompleted();
  return time;
}

void requireWhite(MTL::Texture* target) {
  std::vector<uint32_t> pixels(kDraws);
  target->getBytes(pixels.data(), kSide * 4, {0, 0, kSide, kSide}, 0);
  if (std::ranges::count(pixels, UINT32_MAX) != kDraws) throw std::runtime_error("some draws are missing");
}

void benchmark() {
  MTL::Device* device = required(MTL::CreateSystemDefaultDevice(), "the device");
  NS::Error** const printErrors = nullptr;
  MTL::Library* library = required(device->newLibrary(toString(kSource), nullptr, printErrors), "the library");
  MTL::RenderPipelineDescriptor descriptor;
  descriptor.setVertexFunction(library->newFunction(MTLSTR("place")));
  descriptor.setFragmentFunction(library->newFunction(MTLSTR("white")));
  descriptor.colorAttachments()->object(0)->setPixelFormat(MTL::PixelFormatRGBA8Unorm);
  const auto* pipeline = static_cast<RenderPipelineImpl*>(device->newRenderPipelineState(&descriptor, printErrors));
  auto* shape = MTL::TextureDescriptor::texture2DDescriptor(MTL::PixelFormatRGBA8Unorm, kSide, kSide, false);
  shape->setUsage(MTL::TextureUsageRenderTarget);
  MTL::Texture* target = device->newTexture(shape);
  MTL::CommandQueue* queue = device->newCommandQueue();
  const std::vector<Matrix> transforms = makeTransforms();
  const VulkanWay offsets(contextOf(device), *required(pipeline, "the pipeline"), Route::DynamicOffset);
  const VulkanWay pushes(contextOf(device), *pipeline, Route::PushDescriptor);

  const std::function<double()> ways[] = {[&] { return runMetal(queue, pipeline, target, transforms); },
                                          [&] { return offsets.run(implOf(target), transforms); },
                                          [&] { return pushes.run(implOf(target), transforms); }};
  std::vector<double> times[std::size(ways)];
  for (int round = 0; round < kRounds; ++round) {
    for (size_t way = 0; way < std::size(ways); ++way) {
      times[way].push_back(ways[way]());
      requireWhite(target);
    }
  }
  const auto median = [&](size_t way) {
    std::ranges::sort(times[way]);
    return times[way][kRounds / 2];
  };
  fmt::print("{}: {} draws, median CPU time of {} rounds\n", device->name()->utf8String(), kDraws, kRounds);
  fmt::print("Metal, setVertexBytes     {:7.0f} us\n", median(0));
  fmt::print("Vulkan, dynamic offsets   {:7.0f} us   Metal takes {:.2f}x\n", median(1), median(0) / median(1));
  fmt::print("Vulkan, push descriptors  {:7.0f} us   Metal takes {:.2f}x\n", median(2), median(0) / median(2));
}

}  // namespace

int main() {
  try {
    benchmark();
  } catch (const std::exception& error) {
    fmt::print(stderr, "gnomon-bench-encoding: {}\n", error.what());
    return 1;
  }
}
