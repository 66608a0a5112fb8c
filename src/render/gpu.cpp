#include "render/gpu.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <thread>

#include "gnomon/error.h"
#include "render/shaders/types.h"

namespace gnomon::render {
namespace {

// Holds one of any struct that a shader may declare behind a pointer.
constexpr size_t kSmallestBuffer = 1024;
constexpr unsigned kDeepestGrid = 32;

std::string lowerCase(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::string nameOf(const MTL::Device* device) { return device->name()->utf8String(); }

bool runsOnCpu(const MTL::Device* device) { return nameOf(device).starts_with("llvmpipe"); }

}  // namespace

std::string describe(const NS::Error* error) {
  const std::string text = error != nullptr ? error->localizedDescription()->utf8String() : "no cause was given";
  return text.substr(0, text.find('\n'));
}

Ref<MTL::Device> findDevice(const std::string& wanted) {
  const AutoreleaseScope scope;
  if (wanted.empty()) {
    Ref<MTL::Device> device = NS::TransferPtr(MTL::CreateSystemDefaultDevice());
    if (!device) throw Error("no usable device: install a Vulkan 1.3 driver, such as mesa-vulkan-drivers");
    return device;
  }
  const std::string key = lowerCase(wanted);
  const Ref<NS::Array> devices = NS::TransferPtr(MTL::CopyAllDevices());
  std::string names;
  for (NS::UInteger i = 0; i < devices->count(); ++i) {
    auto* device = devices->object<MTL::Device>(i);
    const bool matches =
        key == "cpu" || key == "gpu" ? runsOnCpu(device) == (key == "cpu") : lowerCase(nameOf(device)).contains(key);
    if (matches) return NS::RetainPtr(device);
    names += (i == 0 ? "" : ", ") + nameOf(device);
  }
  throw Error(fmt::format("no usable device matches \"{}\": found {}", wanted, names.empty() ? "none" : names));
}

Gpu::Gpu(Ref<MTL::Device> device)
    : device_(std::move(device)),
      queue_(NS::TransferPtr(device_->newCommandQueue())),
      isCpu_(runsOnCpu(device_.get())) {
  if (!queue_) throw Error(fmt::format("cannot start the device {}", nameOf(device_.get())));
  gridDepth_ = isCpu_ ? std::bit_ceil(std::clamp(std::thread::hardware_concurrency(), 2U, kDeepestGrid)) : 2;
  features_ = std::countr_zero(gridDepth_) << gpu::kFeatureGridShift;
  // A few kernels have a form for each kind of device. This setting lets a CPU test the other.
  const char* kernels = std::getenv("GNOMON_KERNELS");
  if (isCpu_ && (kernels == nullptr || std::string_view(kernels) != "gpu")) features_ |= gpu::kFeatureCpu;
  // Tier 1 is how Metal shows an old lavapipe, such as Debian 12's.
  if (isCpu_ && device_->argumentBuffersSupport() == MTL::ArgumentBuffersTier1)
    features_ |= gpu::kFeatureRunsAllBranches;
  unusedBuffer_ = newBuffer(0, Memory::Device, "a placeholder");
  unusedSampler_ = NS::TransferPtr(device_->newSamplerState(make<MTL::SamplerDescriptor>().get()));
}

Ref<MTL::Buffer> Gpu::newBuffer(size_t bytes, Memory memory, const char* purpose) const {
  if (bytes > largestBuffer()) {
    throw Error(fmt::format("{} would take {} MiB, and this device's buffers hold at most {} MiB", purpose,
                            divideUp(bytes, kMebibyte), largestBuffer() / kMebibyte));
  }
  Ref<MTL::Buffer> buffer = NS::TransferPtr(
      device_->newBuffer(roundUp(std::max(bytes, kSmallestBuffer), 16), static_cast<MTL::ResourceOptions>(memory)));
  if (!buffer) throw Error(fmt::format("the device has no {} MiB left for {}", divideUp(bytes, kMebibyte), purpose));
  buffer->setLabel(NS::String::string(purpose, NS::UTF8StringEncoding));
  return buffer;
}

bool Gpu::reserve(Ref<MTL::Buffer>& buffer, size_t bytes, Memory memory, const char* purpose) const {
  if (buffer && buffer->length() >= bytes) return false;
  buffer.reset();
  buffer = newBuffer(bytes, memory, purpose);
  return true;
}

Ref<MTL::Texture> Gpu::newTexture(const TextureShape& shape) const {
  const auto descriptor = make<MTL::TextureDescriptor>();
  descriptor->setTextureType(shape.layers > 0 ? MTL::TextureType2DArray : MTL::TextureType2D);
  descriptor->setPixelFormat(shape.format);
  descriptor->setWidth(shape.width);
  descriptor->setHeight(shape.height);
  descriptor->setMipmapLevelCount(shape.levels);
  descriptor->setArrayLength(std::max<size_t>(shape.layers, 1));
  descriptor->setUsage(shape.usage);
  descriptor->setStorageMode(MTL::StorageModePrivate);
  Ref<MTL::Texture> texture = NS::TransferPtr(device_->newTexture(descriptor.get()));
  if (!texture) throw Error(fmt::format("the device cannot hold a texture of {}x{}", shape.width, shape.height));
  return texture;
}

MTL::Texture* Gpu::provide(Ref<MTL::Texture>& texture, const TextureShape& shape) const {
  if (!texture || texture->width() != shape.width || texture->height() != shape.height ||
      texture->arrayLength() < shape.layers) {
    texture.reset();
    texture = newTexture(shape);
  }
  return texture.get();
}

}  // namespace gnomon::render
