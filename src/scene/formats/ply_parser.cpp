#include "scene/formats/ply_parser.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace gnomon::ply {
namespace {

constexpr std::string_view kText = "ascii";
constexpr std::string_view kBigEndian = "binary_big_endian";
constexpr size_t kMaxDeclarations = 4096;

template <class Number>
double load(const char* bytes, bool swapped) {
  std::array<char, sizeof(Number)> raw;
  std::memcpy(raw.data(), bytes, raw.size());
  if (swapped) std::ranges::reverse(raw);
  return static_cast<double>(std::bit_cast<Number>(raw));
}

constexpr std::array<Type, 10> kTypes{{{"char", "int8", 1, 127, load<int8_t>},
                                       {"uchar", "uint8", 1, 255, load<uint8_t>},
                                       {"short", "int16", 2, 255, load<int16_t>},
                                       {"ushort", "uint16", 2, 65535, load<uint16_t>},
                                       {"int", "int32", 4, 255, load<int32_t>},
                                       {"uint", "uint32", 4, 255, load<uint32_t>},
                                       {"long", "int64", 8, 255, load<int64_t>},
                                       {"ulong", "uint64", 8, 255, load<uint64_t>},
                                       {"float", "float32", 4, 1, load<float>},
                                       {"double", "float64", 8, 1, load<double>}}};

const Type* typeNamed(std::string_view name) {
  const auto* type = std::ranges::find_if(kTypes, [&](const Type& t) { return t.name == name || t.alias == name; });
  if (type == kTypes.end()) throw Error(fmt::format("'{}' is not a PLY type", printable(name, 40)));
  return type;
}

size_t asCount(double value) {
  if (!(value >= 0 && value <= 0x1p48 && value == std::floor(value)))
    throw Error(fmt::format("{} is not a count", value));
  return static_cast<size_t>(value);
}

}  // namespace

int Element::find(std::initializer_list<std::string_view> names, bool list) const {
  for (const std::string_view wanted : names) {
    const auto found = std::ranges::find(properties, wanted, &Property::name);
    if (found != properties.end() && (found->countType != nullptr) == list)
      return static_cast<int>(found - properties.begin());
  }
  return -1;
}

Parser::Parser(const Bytes& file) : file_(file) {
  const size_t headerSize = asText(file).find("end_header");
  if (!asText(file).substr(0, headerSize).contains("format binary")) file_ = plainText(file);
  rest_ = asText(file_);
  if (lowerCase(Words(rest_).next()) != "ply") throw Error("not a PLY file: it does not start with 'ply'");

  while (Words(takeLine(rest_)).next() != "end_header") {
    if (rest_.empty()) throw Error("the PLY is truncated: it has no end_header");
  }
  forEachLine(asText(file_), {asText(file_).begin(), rest_.begin()}, [&](Words words) { readHeaderLine(words); });
  if (format_ != kText && format_ != kBigEndian && format_ != "binary_little_endian") {
    throw Error(fmt::format("'{}' is not a PLY format", printable(format_, 40)));
  }
  std::erase_if(elements, [](const Element& element) { return element.properties.empty(); });
  checkCounts();
}

void Parser::readHeaderLine(Words words) {
  const std::string_view key = words.next();
  if (key == "format") format_ = words.next();
  if (key == "comment" && lowerCase(words.next()) == "texturefile") textureFiles.push_back(words.rest());
  if (key == "element") elements.push_back({.name = words.next(), .count = asCount(words.number())});
  if (key == "property") {
    if (elements.empty()) throw Error("a property comes before any element");
    Property& property = elements.back().properties.emplace_back();
    std::string_view type = words.next();
    if (type == "list") {
      property.countType = typeNamed(words.next());
      type = words.next();
    }
    property.type = typeNamed(type);
    property.name = words.next();
    row_.scalars.resize(std::max(row_.scalars.size(), elements.back().properties.size()));
    row_.lists.resize(row_.scalars.size());
  }
  if (std::max({elements.size(), row_.scalars.size(), textureFiles.size()}) > kMaxDeclarations) {
    throw Error(fmt::format("the header is over the limit of {} elements, properties or textures", kMaxDeclarations));
  }
}

// No memory is taken for rows that the file has no room for.
void Parser::checkCounts() const {
  size_t room = rest_.size() + (format_ == kText ? 1 : 0);
  for (const Element& element : elements) {
    size_t least = 0;
    for (const Property& property : element.properties) {
      const bool list = property.countType != nullptr;
      least += format_ == kText ? (list ? 0 : 2) : (list ? property.countType : property.type)->size;
    }
    least = std::max<size_t>(least, 1);
    if (element.count > room / least) {
      throw Error(fmt::format("the PLY is truncated: it has no room for {} rows of '{}'", element.count,
                              printable(element.name, 40)));
    }
    room -= element.count * least;
  }
}

double Parser::readBinary(const Type& type) {
  if (rest_.size() < type.size) throw Error("the PLY is truncated");
  const char* bytes = rest_.data();
  rest_.remove_prefix(type.size);
  return type.load(bytes, format_.size() == kBigEndian.size());
}

const Row& Parser::readRow(const Element& element) {
  const bool text = format_.size() == kText.size();
  Words words;
  while (text && words.ended()) {
    if (rest_.empty()) throw Error("the PLY is truncated");
    words = Words(takeLine(rest_));
  }
  const auto next = [&](const Type& type) { return text ? words.number() : readBinary(type); };
  for (size_t i = 0; i < element.properties.size(); ++i) {
    const Property& property = element.properties[i];
    if (property.countType == nullptr) {
      row_.scalars[i] = next(*property.type);
      continue;
    }
    // Blender has declared a list at the end of a row, and written none.
    size_t count = text && words.ended() ? 0 : asCount(next(*property.countType));
    for (row_.lists[i].clear(); count > 0; --count) row_.lists[i].push_back(next(*property.type));
  }
  return row_;
}

std::string Parser::place() const {
  const std::string_view whole = asText(file_);
  return format_ == kText ? fmt::format("line {}", lineNumber(whole, rest_.data() - 1))
                          : fmt::format("byte {}", whole.size() - rest_.size());
}

}  // namespace gnomon::ply
