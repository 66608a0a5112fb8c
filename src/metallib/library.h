// A compiled library: SPIR-V plus reflection. This is all that the compiler and the runtime share.
//
// Conventions of the SPIR-V (version 1.5, Vulkan 1.3, scalar block layout):
// - Each function is a module of its own, with one entry point named "main".
// - Resources are in descriptor set 0, at Binding::binding. Several variables may alias one binding.
//   The runtime renumbers them when it joins stages.
// - Clip space is Metal's. The runtime flips y with a negative viewport height.
// - [[attribute(n)]] and [[color(n)]] are at location n. Varyings are at Varying::location, and the runtime
//   renumbers the fragment function's to match the vertex function's by name. All are 32 bits wide.
// - An unbound texture is a null descriptor.
// - Uniform buffers are read in whole 32-bit words, so the runtime rounds their ranges up.
// - Storage images have the format Unknown. Only access::write and access::read_write textures are storage images.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace gnomon::metallib {

enum class Stage : uint8_t { Vertex, Fragment, Kernel };

enum class Scalar : uint8_t { Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float };

constexpr uint32_t sizeOf(Scalar scalar) {
  constexpr std::array<uint8_t, 11> kSizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4};
  return kSizes.at(static_cast<size_t>(scalar));
}

struct ValueType {
  Scalar scalar = Scalar::Float;
  uint8_t components = 1;
  bool operator==(const ValueType&) const = default;
};

// Specialisation constant ids. All are 32-bit unsigned integers.
namespace spec {
constexpr uint32_t kThreadgroupWidth = 0;  // Height and depth follow.
constexpr uint32_t kUsesBufferRemainders = 3;
constexpr uint32_t kClampsThreadgroupIndices = 4;
constexpr uint32_t kFirstThreadgroupMemoryLength = 16;  // Plus the [[threadgroup(n)]] index. In bytes.
constexpr uint32_t kFirstFunctionConstant = 64;         // See specialisationWords().

// A function constant has a word that says whether it is defined, then a word for each component (two if 64-bit).
constexpr uint32_t functionConstant(uint32_t index) { return kFirstFunctionConstant + index * 9; }
}  // namespace spec

// Metal allows finer buffer offsets than Vulkan. The runtime then binds a storage buffer at the aligned offset
// below, sets spec::kUsesBufferRemainders, and gives the rest here, by [[buffer(n)]] index, in bytes.
using BufferRemainders = std::array<uint8_t, 32>;

struct RenderPushConstants {
  BufferRemainders vertex;
  BufferRemainders fragment;
};

// A grid with partial threadgroups runs as up to eight Vulkan dispatches, each with its own threadgroup size.
// All zeros describes a grid of whole threadgroups, which is what an indirect dispatch has.
struct KernelPushConstants {
  BufferRemainders remainders;
  std::array<uint32_t, 4> firstThread;        // Added to GlobalInvocationId.
  std::array<uint32_t, 4> firstThreadgroup;   // Added to WorkgroupId.
  std::array<uint32_t, 4> otherThreads;       // threads_per_grid - NumWorkgroups * WorkgroupSize
  std::array<uint32_t, 4> otherThreadgroups;  // threadgroups_per_grid - NumWorkgroups
  std::array<uint32_t, 4> missingThreads;     // dispatch_threads_per_threadgroup - WorkgroupSize
};

struct FunctionConstant {
  std::string name;
  uint32_t index = 0;
  ValueType type;
  bool required = true;  // False when the function asks is_function_constant_defined().
};

// Values by function constant index, as the bytes of the constant's own type.
using ConstantValues = std::map<uint32_t, std::array<std::byte, 32>>;

// An expression over function constants that makes an argument optional. Empty means always present.
struct Condition {
  // Postfix code over 64-bit integers.
  enum Op : uint32_t {
    Literal,   // The low and high words follow.
    Constant,  // The index, the component and the Scalar follow.
    Defined,   // The index follows.
    Not,
    Select,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight
  };
  std::vector<uint32_t> code;
};

enum class TextureType : uint8_t {
  D1,
  D1Array,
  D2,
  D2Array,
  D2Multisample,
  D2MultisampleArray,
  Cube,
  CubeArray,
  D3,
  Buffer
};

// The state of a constexpr sampler. The enumerations have the values of their MTL:: counterparts.
struct SamplerState {
  uint8_t minFilter = 0;
  uint8_t magFilter = 0;
  uint8_t mipFilter = 0;
  std::array<uint8_t, 3> addressModes{};
  uint8_t borderColor = 0;
  uint8_t compareFunction = 0;
  uint8_t maxAnisotropy = 1;
  bool normalizedCoordinates = true;
  float lodMin = 0;
  float lodMax = 1000;
  bool operator==(const SamplerState&) const = default;
};

// A member of an argument buffer. A pointer is stored as a 64-bit device address. A texture or sampler is stored as
// a 64-bit index into the heap: descriptor set 1, with sampled images, storage images and samplers at bindings 0 to 2.
struct ArgumentMember {
  enum class Kind : uint8_t { Data, Pointer, Texture, Sampler };
  Kind kind = Kind::Data;
  std::string name;
  uint32_t id = 0;
  uint32_t offset = 0;
};

struct Binding {
  enum class Kind : uint8_t { UniformBuffer, StorageBuffer, SampledTexture, StorageTexture, Sampler, ConstexprSampler };
  Kind kind = Kind::StorageBuffer;
  std::string name;
  uint32_t index = 0;        // The n of [[buffer(n)]], [[texture(n)]] or [[sampler(n)]].
  uint32_t binding = 0;      // In descriptor set 0.
  uint32_t arrayLength = 1;  // An array of textures or samplers takes this many indices.
  bool used = true;          // False when the function never touches it. It then needs no descriptor.
  bool written = false;
  Condition condition;

  // Buffers.
  std::string typeName;
  uint32_t size = 0;  // Of the referenced type, or of one element behind a pointer.
  uint32_t alignment = 1;
  bool isPointer = false;
  std::vector<ArgumentMember> members;  // Empty unless it is an argument buffer.

  // Textures.
  TextureType textureType = TextureType::D2;
  Scalar texelScalar = Scalar::Float;
  bool isDepth = false;

  // Constexpr samplers.
  SamplerState sampler;
};

constexpr uint32_t kBufferIndices = 31;
constexpr uint32_t kTextureIndices = 128;
constexpr uint32_t kSamplerIndices = 16;
constexpr uint32_t kMaxFunctionConstantIndex = 65535;

// How many indices Metal has for a kind of binding.
constexpr uint32_t indexLimit(Binding::Kind kind) {
  if (kind <= Binding::Kind::StorageBuffer) return kBufferIndices;
  return kind <= Binding::Kind::StorageTexture ? kTextureIndices : kSamplerIndices;
}

// A vertex attribute, a value passed from the vertex to the fragment function, or a colour output.
struct Varying {
  std::string name;  // The [[user(name)]] when there is one.
  uint32_t location = 0;
  ValueType type;
  Condition condition;
};

struct Function {
  std::string name;
  Stage stage = Stage::Kernel;
  std::vector<uint32_t> spirv;
  std::vector<Binding> bindings;
  std::vector<Varying> inputs;
  std::vector<Varying> outputs;
  std::vector<FunctionConstant> constants;  // Those that this function depends on.
  std::vector<uint32_t> threadgroupMemoryIndices;
  uint32_t staticThreadgroupMemory = 0;   // In bytes.
  uint32_t maxThreadsPerThreadgroup = 0;  // From [[max_total_threads_per_threadgroup]], or 0.
  bool usesPushConstants = false;
  bool usesDeviceAddresses = false;
  bool usesHeap = false;
  bool writesPointSize = false;
  bool writesDepth = false;
};

struct Library {
  std::vector<Function> functions;
};

class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::vector<std::byte> serialise(const Library& library);

// Throws FormatError, saying whether the bytes are truncated, damaged, Apple's or from a newer release.
Library deserialise(std::span<const std::byte> bytes);

bool holds(const Condition& condition, const ConstantValues& values);

// The specialisation constants, by id, that give a function these constant values.
std::map<uint32_t, uint32_t> specialisationWords(const Function& function, const ConstantValues& values);

}  // namespace gnomon::metallib
