// A glTF file's JSON and its binary data, which is loaded when first used and checked against its bounds.
#pragma once

#include <mutex>

#include "scene/geometry.h"
#include "scene/gltf/json.h"
#include "scene/load_context.h"

namespace gnomon::gltf {

enum ComponentType : uint16_t {
  kByte = 5120,
  kUnsignedByte = 5121,
  kShort = 5122,
  kUnsignedShort = 5123,
  kUnsignedInt = 5125,
  kFloat = 5126,
};

// Which elements to read. Empty means all.
using Selection = std::span<const uint32_t>;

struct Accessor {
  Bytes data;
  size_t count = 0;
  size_t stride = 0;  // Zero repeats one element.
  size_t components = 0;
  ComponentType type = kFloat;
  bool normalized = false;

  size_t elementSize() const;

  // Writes the first components of each element, `width` values apart.
  void read(float* out, size_t width, Selection selection) const;
  void read(uint32_t* out, size_t width, Selection selection) const;

  template <class Element>
  std::vector<Element> read(Selection selection = {}) const {
    std::vector<Element> values = makeVector<Element>(selection.empty() ? count : selection.size());
    if constexpr (std::is_arithmetic_v<Element>) {
      read(values.data(), 1, selection);
    } else {
      using Number = typename Element::value_type;
      read(reinterpret_cast<Number*>(values.data()), sizeof(Element) / sizeof(Number), selection);
    }
    return values;
  }
};

// Any thread may call its methods.
class Document {
 public:
  Document(const Bytes& file, LoadContext& context);

  Json operator[](const char* key) const { return json_.root()[key]; }
  LoadContext& context() const { return context_; }

  // Each takes the JSON value that holds an index.
  Bytes view(const Json& index);
  // Checks that elements have from `least` to `most` components.
  Accessor accessor(const Json& index, size_t least, size_t most = 0);
  // The same with no data.
  Accessor describe(const Json& index, size_t least, size_t most = 0) const;

 private:
  struct Container {
    Bytes json;
    std::optional<Bytes> binary;
  };

  struct Lazy {
    std::mutex mutex;
    std::optional<Bytes> bytes;
  };

  static Container unpack(const Bytes& file);
  Bytes buffer(const Json& index);
  Bytes range(const Json& view);
  Bytes decodeMeshopt(const Json& compression);
  void attach(Accessor& accessor, const Json& source);
  void applySparse(Accessor& accessor, const Json& sparse);

  LoadContext& context_;
  Container container_;
  JsonDocument json_;
  std::vector<Lazy> buffers_;
  std::vector<Lazy> views_;
  Budget bufferBytes_{"bytes of buffers, once decompressed", kMaxGeometryBytes};
};

// The contents of a data: URI, or nothing for another kind.
std::optional<Bytes> decodeDataUri(const Json& uri);

}  // namespace gnomon::gltf
