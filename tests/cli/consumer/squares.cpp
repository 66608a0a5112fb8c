// Runs a kernel from default.metallib, then the same one from source, and prints a value from each.
#include <Metal/Metal.hpp>
#include <cstdio>

namespace {

unsigned squareOfSeven(MTL::Device* device, MTL::Library* library) {
  NS::Error* error = nullptr;
  const auto function = NS::TransferPtr(library->newFunction(MTLSTR("square")));
  const auto pipeline = NS::TransferPtr(device->newComputePipelineState(function.get(), &error));
  const auto values = NS::TransferPtr(device->newBuffer(8 * sizeof(unsigned), MTL::ResourceStorageModeShared));
  const auto queue = NS::TransferPtr(device->newCommandQueue());
  MTL::CommandBuffer* commands = queue->commandBuffer();
  MTL::ComputeCommandEncoder* encoder = commands->computeCommandEncoder();
  encoder->setComputePipelineState(pipeline.get());
  encoder->setBuffer(values.get(), 0, 0);
  encoder->dispatchThreads(MTL::Size(8, 1, 1), MTL::Size(8, 1, 1));
  encoder->endEncoding();
  commands->commit();
  commands->waitUntilCompleted();
  return static_cast<unsigned*>(values->contents())[7];
}

}  // namespace

int main(int argc, char** argv) {
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  const auto device = NS::TransferPtr(MTL::CreateSystemDefaultDevice());
  NS::Error* error = nullptr;
  const NS::String* source = NS::String::string(argc > 1 ? argv[1] : "", NS::UTF8StringEncoding);
  const auto built = NS::TransferPtr(device->newDefaultLibrary());
  const auto compiled = NS::TransferPtr(device->newLibrary(source, nullptr, &error));
  if (!built || !compiled) return 1;
  std::printf("%u %u\n", squareOfSeven(device.get(), built.get()), squareOfSeven(device.get(), compiled.get()));
}
