#include "msl_device/program.h"

#include <cstring>
#include <stdexcept>

namespace gnomon::testing {
namespace {

NS::SharedPtr<NS::AutoreleasePool> makePool() { return NS::TransferPtr(NS::AutoreleasePool::alloc()->init()); }

NS::String* toString(const std::string& text) { return NS::String::string(text.c_str(), NS::UTF8StringEncoding); }

// Owns what `make(NS::Error**)` returns, or throws its error.
template <class Make>
auto created(Make make) {
  const auto pool = makePool();
  NS::Error* error = nullptr;
  auto* object = make(&error);
  if (!object) throw std::runtime_error(error ? error->localizedDescription()->utf8String() : "a Metal call failed");
  return NS::TransferPtr(object);
}

bool holdsDepth(const Texture& texture) { return texture->pixelFormat() == MTL::PixelFormatDepth32Float; }

}  // namespace

MTL::Device& device() {
  static const auto chosen = created([](NS::Error**) { return MTL::CreateSystemDefaultDevice(); });
  return *chosen.get();
}

double submit(const std::function<void(MTL::CommandBuffer&)>& encode) {
  static const auto queue = NS::TransferPtr(device().newCommandQueue());
  const auto pool = makePool();
  MTL::CommandBuffer* commands = queue->commandBuffer();
  encode(*commands);
  commands->commit();
  commands->waitUntilCompleted();
  if (const NS::Error* error = commands->error()) throw std::runtime_error(error->localizedDescription()->utf8String());
  return commands->GPUEndTime() - commands->GPUStartTime();
}

Buffer::Buffer(size_t bytes, MTL::ResourceOptions options)
    : buffer_(created([&](NS::Error**) { return device().newBuffer(bytes, options); })) {}

Texture makeTexture(MTL::TextureType type, MTL::PixelFormat format, MTL::Size size, MTL::TextureUsage usage,
                    uint32_t levels, uint32_t arrayLength) {
  const auto shape = NS::TransferPtr(MTL::TextureDescriptor::alloc()->init());
  shape->setTextureType(type);
  shape->setPixelFormat(format);
  shape->setWidth(size.width);
  shape->setHeight(size.height);
  shape->setDepth(size.depth);
  shape->setUsage(usage);
  shape->setMipmapLevelCount(levels);
  shape->setArrayLength(arrayLength);
  if (type == MTL::TextureType2DMultisample || type == MTL::TextureType2DMultisampleArray) {
    shape->setSampleCount(4);
    shape->setStorageMode(MTL::StorageModePrivate);
  }
  return created([&](NS::Error**) { return device().newTexture(shape.get()); });
}

double Kernel::run(const Arguments& arguments, MTL::Size threads, MTL::Size group) const {
  return submit([&](MTL::CommandBuffer& commands) {
    MTL::ComputeCommandEncoder* encoder = commands.computeCommandEncoder();
    encoder->setComputePipelineState(pipeline.get());
    for (size_t i = 0; const auto& buffer : arguments.buffers) encoder->setBuffer(buffer.get(), 0, i++);
    for (size_t i = 0; const auto& texture : arguments.textures) encoder->setTexture(texture.get(), i++);
    for (size_t i = 0; const auto& sampler : arguments.samplers) encoder->setSamplerState(sampler.get(), i++);
    for (size_t i = 0; const size_t bytes : arguments.threadgroupBytes) encoder->setThreadgroupMemoryLength(bytes, i++);
    encoder->dispatchThreads(threads, group);
    encoder->endEncoding();
  });
}

double Painter::draw(const Arguments& arguments, uint32_t vertices) const {
  return submit([&](MTL::CommandBuffer& commands) {
    MTL::RenderPassDescriptor* pass = MTL::RenderPassDescriptor::renderPassDescriptor();
    MTL::RenderPassAttachmentDescriptor* attachment = pass->colorAttachments()->object(0);
    if (holdsDepth(target)) attachment = pass->depthAttachment();
    attachment->setTexture(target.get());
    attachment->setLoadAction(MTL::LoadActionClear);
    attachment->setStoreAction(MTL::StoreActionStore);
    if (target->arrayLength() > 1) pass->setRenderTargetArrayLength(target->arrayLength());

    MTL::RenderCommandEncoder* encoder = commands.renderCommandEncoder(pass);
    encoder->setRenderPipelineState(pipeline.get());
    if (holdsDepth(target)) {
      MTL::DepthStencilDescriptor* depth = MTL::DepthStencilDescriptor::alloc()->init()->autorelease();
      depth->setDepthWriteEnabled(true);
      encoder->setDepthStencilState(device().newDepthStencilState(depth)->autorelease());
    }
    for (size_t i = 0; const auto& buffer : arguments.buffers) {
      encoder->setVertexBuffer(buffer.get(), 0, i);
      encoder->setFragmentBuffer(buffer.get(), 0, i++);
    }
    for (size_t i = 0; const auto& texture : arguments.textures) encoder->setFragmentTexture(texture.get(), i++);
    for (size_t i = 0; const auto& sampler : arguments.samplers) encoder->setFragmentSamplerState(sampler.get(), i++);
    encoder->drawPrimitives(MTL::PrimitiveTypeTriangle, NS::UInteger{0}, vertices, target->arrayLength());
    encoder->endEncoding();
  });
}

Program::Program(const std::string& source, Math math)
    : library_(created([&](NS::Error** error) {
        MTL::CompileOptions* options = MTL::CompileOptions::alloc()->init()->autorelease();
        options->setFastMathEnabled(math == Math::Fast);
        return device().newLibrary(toString("#include <metal_stdlib>\nusing namespace metal;\n#line 1\n" + source),
                                   options, error);
      })) {}

Program::Program(const metallib::Library& library)
    : library_(created([&](NS::Error** error) {
        const std::vector<std::byte> bytes = metallib::serialise(library);
        dispatch_data_t data =
            dispatch_data_create(bytes.data(), bytes.size(), nullptr, DISPATCH_DATA_DESTRUCTOR_DEFAULT);
        MTL::Library* result = device().newLibrary(data, error);
        dispatch_release(data);
        return result;
      })) {}

NS::SharedPtr<MTL::Function> Program::function(const std::string& name,
                                               const MTL::FunctionConstantValues* constants) const {
  return created([&](NS::Error** error) {
    return constants ? library_->newFunction(toString(name), constants, error) : library_->newFunction(toString(name));
  });
}

Kernel Program::kernel(const std::string& name, const MTL::FunctionConstantValues* constants) const {
  return {created(
      [&](NS::Error** error) { return device().newComputePipelineState(function(name, constants).get(), error); })};
}

Painter Program::painter(const std::string& vertex, const std::string& fragment, const Texture& target) const {
  const auto stages = NS::TransferPtr(MTL::RenderPipelineDescriptor::alloc()->init());
  stages->setVertexFunction(function(vertex, nullptr).get());
  stages->setFragmentFunction(function(fragment, nullptr).get());
  stages->setRasterSampleCount(target->sampleCount());
  stages->setInputPrimitiveTopology(MTL::PrimitiveTopologyClassTriangle);
  if (holdsDepth(target)) {
    stages->setDepthAttachmentPixelFormat(target->pixelFormat());
  } else {
    stages->colorAttachments()->object(0)->setPixelFormat(target->pixelFormat());
  }
  return {created([&](NS::Error** error) { return device().newRenderPipelineState(stages.get(), error); }), target};
}

metallib::Function wrapSpirv(const std::string& name, metallib::Stage stage, std::string_view spirv,
                             const std::vector<metallib::Binding>& bindings) {
  metallib::Function function{.name = name, .stage = stage, .bindings = bindings};
  function.spirv.resize(spirv.size() / sizeof(uint32_t));
  std::memcpy(function.spirv.data(), spirv.data(), spirv.size());
  std::map<uint32_t, uint32_t> taken;  // The limit tells the three kinds of index apart.
  for (uint32_t i = 0; metallib::Binding& binding : function.bindings) {
    binding.binding = i++;
    binding.index = taken[metallib::indexLimit(binding.kind)]++;
  }
  return function;
}

}  // namespace gnomon::testing
