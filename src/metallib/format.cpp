// Reads and writes .metallib files. One list of fields for each struct serves both directions.
#include "metallib/format.h"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "metallib/library.h"

namespace gnomon::metallib {
namespace {

template <class T, class Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

void fields(auto& io, Is<ValueType> auto& v) { io(v.scalar, v.components); }
void fields(auto& io, Is<FunctionConstant> auto& v) { io(v.name, v.index, v.type, v.required); }
void fields(auto& io, Is<Condition> auto& v) { io(v.code); }
void fields(auto& io, Is<ArgumentMember> auto& v) { io(v.kind, v.name, v.id, v.offset); }
void fields(auto& io, Is<Varying> auto& v) { io(v.name, v.location, v.type, v.condition); }
void fields(auto& io, Is<Library> auto& v) { io(v.functions); }
void fields(auto& io, Is<SamplerState> auto& v) {
  io(v.minFilter, v.magFilter, v.mipFilter, v.addressModes[0], v.addressModes[1], v.addressModes[2], v.borderColor,
     v.compareFunction, v.maxAnisotropy, v.normalizedCoordinates, v.lodMin, v.lodMax);
}
void fields(auto& io, Is<Binding> auto& v) {
  io(v.kind, v.name, v.index, v.binding, v.arrayLength, v.used, v.written, v.condition, v.typeName, v.size, v.alignment,
     v.isPointer, v.members, v.textureType, v.texelScalar, v.isDepth, v.sampler);
}
void fields(auto& io, Is<Function> auto& v) {
  io(v.name, v.stage, v.spirv, v.bindings, v.inputs, v.outputs, v.constants, v.threadgroupMemoryIndices,
     v.staticThreadgroupMemory, v.maxThreadsPerThreadgroup, v.usesPushConstants, v.usesDeviceAddresses, v.usesHeap,
     v.writesPointSize, v.writesDepth);
}

// The values that the runtime may use to index its tables.
bool inRange(const auto&) { return true; }
bool inRange(Stage v) { return v <= Stage::Kernel; }
bool inRange(Scalar v) { return v <= Scalar::Float; }
bool inRange(TextureType v) { return v <= TextureType::Buffer; }
bool inRange(ArgumentMember::Kind v) { return v <= ArgumentMember::Kind::Sampler; }
bool inRange(Binding::Kind v) { return v <= Binding::Kind::ConstexprSampler; }
bool inRange(const ValueType& v) { return v.components >= 1 && v.components <= 4; }
bool inRange(const FunctionConstant& v) { return v.index <= kMaxFunctionConstantIndex; }
bool inRange(const SamplerState& v) {
  return v.minFilter <= 1 && v.magFilter <= 1 && v.mipFilter <= 2 && std::ranges::max(v.addressModes) <= 5 &&
         v.borderColor <= 2 && v.compareFunction <= 7;
}
bool inRange(const Binding& v) { return v.arrayLength > 0 && uint64_t{v.index} + v.arrayLength <= indexLimit(v.kind); }
bool inRange(const Condition& v) {
  holds(v, {});  // Throws on malformed code.
  return true;
}
bool inRange(const Function& v) {
  constexpr uint32_t kSpirvMagic = 0x07230203;
  return v.spirv.size() >= 5 && v.spirv[0] == kSpirvMagic &&
         std::ranges::all_of(v.threadgroupMemoryIndices, [](uint32_t index) { return index < kBufferIndices; });
}

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Sequence = requires(T sequence) { sequence.resize(0); };

class Writer {
 public:
  void operator()(const auto&... values) { (write(values), ...); }
  std::vector<std::byte> bytes = std::vector<std::byte>(sizeof(FileHeader));

 private:
  void append(const void* data, size_t size) {
    const auto* first = static_cast<const std::byte*>(data);
    bytes.insert(bytes.end(), first, first + size);
  }

  template <class T>
  void write(const T& value) {
    if constexpr (Plain<T>) {
      append(&value, sizeof value);
    } else if constexpr (!Sequence<T>) {
      fields(*this, value);
    } else {
      write(static_cast<uint32_t>(value.size()));
      if constexpr (Plain<typename T::value_type>) {
        append(value.data(), value.size() * sizeof value[0]);
      } else {
        for (const auto& element : value) write(element);
      }
    }
  }
};

class Reader {
 public:
  explicit Reader(std::span<const std::byte> bytes) : rest_(bytes) {}
  void operator()(auto&... values) { (read(values), ...); }
  void finish() const { require(rest_.empty()); }

 private:
  static void require(bool condition) {
    if (!condition) throw FormatError("the library is damaged: its contents are inconsistent");
  }

  void take(void* data, size_t size) {
    require(size <= rest_.size());
    std::copy_n(rest_.begin(), size, static_cast<std::byte*>(data));
    rest_ = rest_.subspan(size);
  }

  void read(bool& value) {
    uint8_t byte = 0;
    read(byte);
    value = byte != 0;
  }

  template <class T>
  void read(T& value) {
    if constexpr (Plain<T>) {
      take(&value, sizeof value);
    } else if constexpr (!Sequence<T>) {
      fields(*this, value);
    } else {
      uint32_t count = 0;
      read(count);
      require(count <= rest_.size());
      if constexpr (Plain<typename T::value_type>) {
        value.resize(count);
        take(value.data(), count * sizeof value[0]);
      } else {
        while (count--) read(value.emplace_back());
      }
    }
    require(inRange(value));
  }

  std::span<const std::byte> rest_;
};

void checkMagic(std::string_view start) {
  // A library, a universal library in either byte order, and bitcode with and without its wrapper.
  for (const char* apple : {"MTLB", "\xca\xfe\xba\xbe", "\xcb\xfe\xba\xbe", "\xde\xc0\x17\x0b", "BC\xc0\xde"}) {
    if (start == apple) {
      throw FormatError(
          "the library was built by Apple's tools and holds their bytecode: compile its .metal sources with "
          "`gnomon compile`");
    }
  }
  if (!std::string_view(FileHeader::kMagic.data(), FileHeader::kMagic.size()).starts_with(start)) {
    throw FormatError("this is not a Metal library");
  }
}

}  // namespace

uint64_t checksumOf(std::span<const std::byte> body) { return XXH64(body.data(), body.size(), 0); }

std::vector<std::byte> serialise(const Library& library) {
  Writer writer;
  writer(library);
  const auto body = std::span(writer.bytes).subspan(sizeof(FileHeader));
  const FileHeader header{.bodySize = body.size(), .checksum = checksumOf(body)};
  std::memcpy(writer.bytes.data(), &header, sizeof header);
  return std::move(writer.bytes);
}

Library deserialise(std::span<const std::byte> bytes) {
  FileHeader header;
  checkMagic({reinterpret_cast<const char*>(bytes.data()), std::min(bytes.size(), header.magic.size())});
  if (bytes.size() < sizeof header) {
    throw FormatError(fmt::format("the library is truncated: it has only {} bytes", bytes.size()));
  }
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version != FileHeader::kVersion) {
    throw FormatError(fmt::format("the library is from {} release (format {}; this one reads {}): compile it again",
                                  header.version > FileHeader::kVersion ? "a newer" : "an older", header.version,
                                  FileHeader::kVersion));
  }
  const auto rest = bytes.subspan(sizeof header);
  if (rest.size() < header.bodySize) {
    throw FormatError(fmt::format("the library is truncated: {} bytes are missing", header.bodySize - rest.size()));
  }
  const auto body = rest.first(header.bodySize);
  if (checksumOf(body) != header.checksum) throw FormatError("the library is damaged: its checksum is wrong");

  Library library;
  Reader reader(body);
  reader(library);
  reader.finish();
  return library;
}

}  // namespace gnomon::metallib
