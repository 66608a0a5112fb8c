#include "scene/gltf/document.h"

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "scene/formats/text.h"

namespace gnomon::gltf {
namespace {

static_assert(std::endian::native == std::endian::little, "binary data is read in place");

template <class Visit>
auto withType(ComponentType type, const Visit& visit) {
  switch (type) {
    case kByte:
      return visit(int8_t{});
    case kUnsignedByte:
      return visit(uint8_t{});
    case kShort:
      return visit(int16_t{});
    case kUnsignedShort:
      return visit(uint16_t{});
    case kUnsignedInt:
      return visit(uint32_t{});
    default:
      return visit(float{});
  }
}

ComponentType componentType(const Json& json) {
  constexpr std::array kTypes{kByte, kUnsignedByte, kShort, kUnsignedShort, kUnsignedInt, kFloat};
  const auto* found = std::ranges::find(kTypes, json.whole(), [](ComponentType type) { return uint64_t{type}; });
  if (found == kTypes.end()) json.fail(fmt::format("is {}, which is not a component type", json.whole()));
  return *found;
}

template <class In, class Out>
Out convert(In value, bool normalized) {
  if constexpr (std::is_floating_point_v<In> && std::is_integral_v<Out>) {
    return value >= 0 && value < 0x1p32F ? static_cast<Out>(value) : UINT32_MAX;  // Fails the range check later.
  } else if constexpr (std::is_integral_v<In> && std::is_floating_point_v<Out>) {
    const auto number = static_cast<Out>(value);
    return normalized ? std::max<Out>(number / static_cast<Out>(std::numeric_limits<In>::max()), -1) : number;
  } else {
    return static_cast<Out>(value);
  }
}

template <class Out>
void readElements(const Accessor& accessor, Out* out, size_t width, Selection selection) {
  withType(accessor.type, [&]<class In>(In value) {
    const size_t count = selection.empty() ? accessor.count : selection.size();
    const size_t components = std::min(width, accessor.components);
    const std::byte* data = accessor.data.data();
    if (std::is_same_v<In, Out> && selection.empty() && components == width && accessor.stride == width * sizeof(In)) {
      std::copy_n(data, count * accessor.stride, reinterpret_cast<std::byte*>(out));
      return;
    }
    for (size_t i = 0; i < count; ++i) {
      const std::byte* element = data + (selection.empty() ? i : selection[i]) * accessor.stride;
      for (size_t c = 0; c < components; ++c) {
        std::memcpy(&value, element + c * sizeof value, sizeof value);
        out[i * width + c] = convert<In, Out>(value, accessor.normalized);
      }
    }
  });
}

template <class Slot, class Load>
Bytes once(Slot& slot, const Load& load) {
  const std::scoped_lock lock(slot.mutex);
  if (!slot.bytes) slot.bytes = load();
  return *slot.bytes;
}

uint32_t wordAt(const Bytes& bytes, size_t offset) {
  uint32_t word = 0;
  if (offset + sizeof word > bytes.size()) throw Error("the GLB is truncated");
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

}  // namespace

size_t Accessor::elementSize() const {
  return components * withType(type, [](auto value) { return sizeof value; });
}

void Accessor::read(float* out, size_t width, Selection selection) const { readElements(*this, out, width, selection); }

void Accessor::read(uint32_t* out, size_t width, Selection selection) const {
  readElements(*this, out, width, selection);
}

Document::Document(const Bytes& file, LoadContext& context)
    : context_(context), container_(unpack(file)), json_(asText(container_.json)) {
  const Json version = (*this)["asset"]["version"];
  if (version.isNumber() ? version.number() != 2 : !version.text().starts_with("2")) {
    throw Error(fmt::format("this is glTF {}, and only glTF 2 is supported",
                            version.isNumber() ? fmt::format("{}", version.number()) : printable(version.text())));
  }
  buffers_ = std::vector<Lazy>((*this)["buffers"].size());
  views_ = std::vector<Lazy>((*this)["bufferViews"].size());
}

Document::Container Document::unpack(const Bytes& file) {
  if (!asText(file).starts_with("glTF")) return {plainText(file), {}};
  if (wordAt(file, 4) != 2)
    throw Error(fmt::format("this is GLB version {}, and only 2 is supported", wordAt(file, 4)));
  const size_t length = wordAt(file, 8);
  if (length > file.size())
    throw Error(fmt::format("the GLB is truncated: it has {} of {} bytes", file.size(), length));

  Container container;
  constexpr size_t kChunkHeader = 8;
  for (size_t at = 12; at + kChunkHeader <= length && !container.binary;) {
    const size_t size = wordAt(file, at);
    const std::string_view type = asText(file).substr(at + 4, 4);
    at += kChunkHeader;
    if (size > file.size() - at) throw Error("the GLB is truncated: a chunk runs past its end");
    if (type == "JSON" && container.json.size() == 0) container.json = file.slice(at, size);
    if (type.starts_with("BIN")) container.binary = file.slice(at, size);
    at += size;
  }
  if (container.json.size() == 0) throw Error("the GLB has no JSON chunk");
  return container;
}

Bytes Document::buffer(const Json& index) {
  const uint32_t number = index.indexInto((*this)["buffers"]);
  return once(buffers_[number], [&] {
    const Json buffer = (*this)["buffers"].at(number);
    const Json uri = buffer["uri"];
    std::optional<Bytes> bytes = !uri && number == 0 && container_.binary ? container_.binary : decodeDataUri(uri);
    if (!bytes) {
      const auto path = context_.find(std::string(uri.text()));
      if (!path) throw Error(fmt::format("its buffer {} is missing", printable(uri.text())));
      bytes = readFile(*path);
      bufferBytes_.charge(bytes->size());
    }
    const uint64_t length = buffer["byteLength"].whole();
    if (bytes->size() < length) buffer.fail(fmt::format("is truncated: it has {} of {} bytes", bytes->size(), length));
    return *bytes;
  });
}

Bytes Document::range(const Json& view) {
  const Bytes whole = buffer(view["buffer"]);
  const uint64_t offset = view["byteOffset"].whole(0);
  const uint64_t length = view["byteLength"].whole();
  if (offset + length > whole.size()) {
    view.fail(fmt::format("ends at byte {}, past the {} of its buffer", offset + length, whole.size()));
  }
  return whole.slice(offset, length);
}

Bytes Document::decodeMeshopt(const Json& compression) {
  enum Mode : uint8_t { kAttributes, kTriangles, kIndices };
  constexpr std::array kDecoders{meshopt_decodeVertexBuffer,
                                 +[](void* out, size_t n, size_t size, const uint8_t* in, size_t bytes) {
                                   return meshopt_decodeIndexBuffer(out, n, size, in, bytes);
                                 },
                                 +[](void* out, size_t n, size_t size, const uint8_t* in, size_t bytes) {
                                   return meshopt_decodeIndexSequence(out, n, size, in, bytes);
                                 }};
  enum Filter : uint8_t { kNone, kOctahedral, kQuaternion, kExponential };
  constexpr std::array kFilters{meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};

  const size_t mode = compression["mode"].choice({"ATTRIBUTES", "TRIANGLES", "INDICES"});
  const Json filterName = compression["filter"];
  const size_t filter = filterName ? filterName.choice({"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"}) : kNone;
  const uint64_t count = compression["count"].whole();
  const uint64_t stride = compression["byteStride"].whole();
  // The library only asserts these.
  const bool fits = mode == kAttributes
                        ? stride > 0 && stride <= 256 && stride % 4 == 0 && (filter != kOctahedral || stride <= 8) &&
                              (filter != kQuaternion || stride == 8)
                        : (stride == 2 || stride == 4) && filter == kNone && (mode == kIndices || count % 3 == 0);
  if (!fits) compression.fail("has a byteStride, count or filter that its mode does not allow");

  const Bytes packed = range(compression);
  bufferBytes_.charge(count, stride);
  Bytes decoded(count * stride);
  if (kDecoders[mode](decoded.data(), count, stride, reinterpret_cast<const uint8_t*>(packed.data()), packed.size()) !=
      0) {
    compression.fail("has damaged data");
  }
  if (filter != kNone) kFilters[filter - 1](decoded.data(), count, stride);
  return decoded;
}

Bytes Document::view(const Json& index) {
  const uint32_t number = index.indexInto((*this)["bufferViews"]);
  return once(views_[number], [&] {
    const Json view = (*this)["bufferViews"].at(number);
    const Json compression = view.extension("EXT_meshopt_compression");
    return compression ? decodeMeshopt(compression) : range(view);
  });
}

Accessor Document::describe(const Json& index, size_t least, size_t most) const {
  const Json json = index.pick((*this)["accessors"]);
  constexpr std::array<size_t, 5> kComponents{1, 2, 3, 4, 16};
  const Accessor accessor{.count = json["count"].whole(),
                          .components = kComponents[json["type"].choice({"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"})],
                          .type = componentType(json["componentType"]),
                          .normalized = json["normalized"].flag()};
  if (accessor.components < least || accessor.components > std::max(least, most)) {
    index.fail(fmt::format("needs {} components, but its accessor has {}", least, accessor.components));
  }
  return accessor;
}

void Document::attach(Accessor& accessor, const Json& source) {
  const Bytes bytes = view(source["bufferView"]);
  const size_t size = accessor.elementSize();
  const Json stride = source["bufferView"].pick((*this)["bufferViews"])["byteStride"];
  accessor.stride = stride.whole(0) == 0 ? size : stride.whole();
  constexpr size_t kMaxStride = 4096;
  if (accessor.stride < size || accessor.stride > kMaxStride) {
    stride.fail(fmt::format("is {}, for elements of {} bytes", accessor.stride, size));
  }
  const uint64_t offset = source["byteOffset"].whole(0);
  const uint64_t length = accessor.count == 0 ? 0 : (accessor.count - 1) * accessor.stride + size;
  if (offset + length > bytes.size()) {
    source.fail(fmt::format("has {} elements that end at byte {}, past the {} of its buffer view", accessor.count,
                            offset + length, bytes.size()));
  }
  accessor.data = bytes.slice(offset, length);
}

void Document::applySparse(Accessor& accessor, const Json& sparse) {
  Accessor indices{
      .count = sparse["count"].whole(), .components = 1, .type = componentType(sparse["indices"]["componentType"])};
  Accessor values{.count = indices.count, .components = accessor.components, .type = accessor.type};
  attach(indices, sparse["indices"]);
  attach(values, sparse["values"]);

  const size_t size = accessor.elementSize();
  bufferBytes_.charge(accessor.count, size);
  const Bytes dense(accessor.count * size);
  for (size_t i = 0; i < accessor.count; ++i)
    std::memcpy(dense.data() + i * size, accessor.data.data() + i * accessor.stride, size);
  const std::vector<uint32_t> places = indices.read<uint32_t>();
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= accessor.count)
      sparse.fail(fmt::format("has index {}, out of range for {} elements", places[i], accessor.count));
    std::memcpy(dense.data() + places[i] * size, values.data.data() + i * values.stride, size);
  }
  accessor.data = dense;
  accessor.stride = size;
}

Accessor Document::accessor(const Json& index, size_t least, size_t most) {
  Accessor accessor = describe(index, least, most);
  const Json json = index.pick((*this)["accessors"]);
  if (json["bufferView"]) {
    attach(accessor, json);
  } else {
    if (accessor.count > kMaxUnbackedElements) {
      json.fail(fmt::format("has {} elements and no data, over the limit of {}", accessor.count, kMaxUnbackedElements));
    }
    accessor.data = Bytes(accessor.elementSize());
    std::memset(accessor.data.data(), 0, accessor.data.size());
  }
  if (json["sparse"]) applySparse(accessor, json["sparse"]);
  return accessor;
}

std::optional<Bytes> decodeDataUri(const Json& uri) {
  std::string_view text = uri.text();
  if (!text.starts_with("data:")) return std::nullopt;
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos || !text.substr(0, comma).ends_with(";base64"))
    uri.fail("is a data URI but not base64");
  text.remove_prefix(comma + 1);

  enum : int8_t { kBad = -1, kIgnored = -2 };
  static constexpr auto kDigits = [] {
    std::array<int8_t, 256> digits{};
    digits.fill(kBad);
    int8_t value = 0;
    for (const uint8_t c : std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"))
      digits[c] = value++;
    for (const uint8_t c : std::string_view("= \r\n")) digits[c] = kIgnored;
    return digits;
  }();

  const Bytes bytes(text.size() / 4 * 3 + 3);
  std::byte* out = bytes.data();
  uint32_t bits = 0;
  int held = 0;
  for (const uint8_t c : text) {
    if (kDigits[c] == kBad) uri.fail("has a character that is not base64");
    if (kDigits[c] == kIgnored) continue;
    bits = bits << 6 | kDigits[c];
    held += 6;
    if (held < 8) continue;
    held -= 8;
    *out++ = static_cast<std::byte>(bits >> held);
  }
  return bytes.slice(0, out - bytes.data());
}

}  // namespace gnomon::gltf
