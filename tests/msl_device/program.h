// Runs shaders through the Metal API. The tests and the shader benchmark share this, so failures are exceptions.
#pragma once

#include <Metal/Metal.hpp>
#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "metallib/library.h"

namespace gnomon::testing {

MTL::Device& device();

// Encodes one command buffer and waits for it. Returns the seconds that it took on the device.
double submit(const std::function<void(MTL::CommandBuffer&)>& encode);

// Copies refer to the same memory.
class Buffer {
 public:
  explicit Buffer(size_t bytes, MTL::ResourceOptions options = MTL::ResourceStorageModeShared);
  template <class T>
  explicit Buffer(const std::vector<T>& values) : Buffer(values.size() * sizeof(T)) {
    std::ranges::copy(values, as<T>().begin());
  }

  template <class T>
  std::span<T> as() const {
    return {static_cast<T*>(buffer_->contents()), buffer_->length() / sizeof(T)};
  }
  template <class T>
  std::vector<T> copy() const {
    return {as<T>().begin(), as<T>().end()};
  }
  MTL::Buffer* get() const { return buffer_.get(); }

 private:
  NS::SharedPtr<MTL::Buffer> buffer_;
};

using Texture = NS::SharedPtr<MTL::Texture>;
Texture makeTexture(MTL::TextureType type, MTL::PixelFormat format, MTL::Size size, MTL::TextureUsage usage,
                    uint32_t levels = 1, uint32_t arrayLength = 1);

// Each list is bound from index 0.
struct Arguments {
  std::vector<Buffer> buffers{};
  std::vector<Texture> textures{};
  std::vector<NS::SharedPtr<MTL::SamplerState>> samplers{};
  std::vector<size_t> threadgroupBytes{};
};

struct Kernel {
  NS::SharedPtr<MTL::ComputePipelineState> pipeline;

  double run(const Arguments& arguments, MTL::Size threads = {1, 1, 1}, MTL::Size group = {1, 1, 1}) const;
};

// Draws triangles into every layer of a colour or depth texture, one instance to a layer.
struct Painter {
  NS::SharedPtr<MTL::RenderPipelineState> pipeline;
  Texture target;

  double draw(const Arguments& arguments, uint32_t vertices = 3) const;
};

enum class Math : uint8_t { Fast, Precise };

class Program {
 public:
  // The source sees the standard library's names.
  explicit Program(const std::string& source, Math math = Math::Fast);
  explicit Program(const metallib::Library& library);

  Kernel kernel(const std::string& name, const MTL::FunctionConstantValues* constants = nullptr) const;
  Painter painter(const std::string& vertex, const std::string& fragment, const Texture& target) const;

 private:
  NS::SharedPtr<MTL::Function> function(const std::string& name, const MTL::FunctionConstantValues* constants) const;

  NS::SharedPtr<MTL::Library> library_;
};

// Describes a module that another compiler made, whose binding n is the nth given. Buffers, textures and samplers
// each take Metal's indices from 0.
metallib::Function wrapSpirv(const std::string& name, metallib::Stage stage, std::string_view spirv,
                             const std::vector<metallib::Binding>& bindings);

}  // namespace gnomon::testing
