// Random structs lie in every address space as the host's compiler lays them out.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "msl_device/program.h"
#include "msl_device/tools.h"

namespace gnomon::testing {
namespace {

struct Scalar {
  const char* name;
  uint32_t size;
};
constexpr Scalar kScalars[] = {{"bool", 1}, {"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"int", 4},
                               {"uint", 4}, {"long", 8}, {"ulong", 8}, {"half", 2},  {"float", 4}};

// A scalar inside a value: a component of the scalar or vector at `path`.
struct Leaf {
  Scalar scalar;
  std::string path{};
  int component = -1;

  std::string in(const std::string& value) const {
    return value + path + (component < 0 ? "" : fmt::format("[{}]", component));
  }
};

struct Type {
  std::string name;
  std::vector<Leaf> leaves;
};

// Declares structs, of which the last is `Top`. Some subscripts add `zero`, so that they are unknown to the compiler.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {
    Type top;
    do {
      source.clear();
      top = record(0);
    } while (top.leaves.size() < 20 || top.leaves.size() > 70);
    source += fmt::format("typedef {} Top;\n", top.name);
    leaves = top.leaves;
  }

  std::string source;
  std::vector<Leaf> leaves;

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }

  std::vector<Leaf> repeat(const std::vector<Leaf>& element, uint32_t count) {
    std::vector<Leaf> all;
    for (uint32_t i = 0; i < count; ++i) {
      const std::string subscript = fmt::format("[{}{}]", i, below(2) ? " + zero" : "");
      for (const Leaf& leaf : element) all.push_back({leaf.scalar, subscript + leaf.path, leaf.component});
    }
    return all;
  }

  Type vector(Scalar scalar, bool isPacked) {
    const int width = 2 + static_cast<int>(below(3));
    Type type{fmt::format("{}{}{}", isPacked ? "packed_" : "", scalar.name, width), {}};
    for (int i = 0; i < width; ++i) type.leaves.push_back({scalar, "", i});
    return type;
  }

  Type any(int depth) {
    const uint32_t index = below(std::size(kScalars));
    const uint32_t kind = below(depth < 2 ? 10 : 7);
    if (kind < 3) return {kScalars[index].name, {{kScalars[index]}}};
    if (kind < 6) return vector(kScalars[index], index > 0 && below(2));
    const uint32_t count = 2 + below(3);
    if (kind == 6) {
      const Scalar real = kScalars[9 + below(2)];
      const Type column = vector(real, false);
      return {fmt::format("{}{}x{}", real.name, count, column.leaves.size()), repeat(column.leaves, count)};
    }
    if (kind > 7) return record(depth + 1);
    const Type element = any(depth + 1);
    return {fmt::format("array<{}, {}>", element.name, count - 1), repeat(element.leaves, count - 1)};
  }

  Type record(int depth) {
    std::string members;
    std::vector<Leaf> all;
    for (uint32_t i = 0, count = 1 + below(depth == 0 ? 9 : 3); i < count; ++i) {
      Type member = any(depth);
      std::string extents;
      while (below(4) == 0) {
        const uint32_t length = 1 + below(3);
        member.leaves = repeat(member.leaves, length);
        extents.insert(0, fmt::format("[{}]", length));
      }
      members += fmt::format("  {}{} m{}{};\n", below(16) ? "" : "alignas(64) ", member.name, i, extents);
      for (const Leaf& leaf : member.leaves)
        all.push_back({leaf.scalar, fmt::format(".m{}{}", i, leaf.path), leaf.component});
    }
    const std::string name = fmt::format("S{}", source.size());
    source += fmt::format("struct {} {{\n{}}};\n", name, members);
    return {name, all};
  }

  std::mt19937 random_;
};

using Bytes = std::vector<uint8_t>;
constexpr uint8_t kPadding = 0xa5;

// shaders/layouts.inc has the kernels. Every buffer holds two structs, of which they use the second, if they can.
class RandomStruct : public ::testing::TestWithParam<uint32_t> {
 protected:
  RandomStruct() {
    std::string places = "sizeof(Top), alignof(Top)";
    std::string reads;
    std::string writes;
    std::mt19937_64 random(GetParam());
    for (size_t i = 0; const Leaf& leaf : shape_.leaves) {
      places += fmt::format(", ulong((char*)&top{} - (char*)&top) + {}", leaf.path,
                            std::max(leaf.component, 0) * leaf.scalar.size);
      reads += fmt::format("values[{}] = bitsOf<{}>({}); ", i, leaf.scalar.name, leaf.in("(top)"));
      writes += fmt::format("{} = fromBits<{}>(values[{}]); ", leaf.in("(top)"), leaf.scalar.name, i++);
      // One clear bit of the exponent and one set keep a real number normal.
      const uint32_t bits = 8 * leaf.scalar.size;
      const uint64_t value = (random() >> (64 - bits) & ~(1UL << (bits - 3))) | 1UL << (bits - 4);
      values_.push_back(leaf.scalar.name == std::string("bool") ? value & 1 : value);
    }
    const HostProgram host(
        fmt::format("{}Top top; int zero; extern \"C\" {{ ulong places[] = {{{}}}; }}", shape_.source, places));
    const auto* found = host.find<uint64_t>("places");
    size_ = found[0];
    offsets_.assign(found + 2, found + 2 + values_.size());
    program_.emplace(
        fmt::format("{}static_assert(sizeof(Top) == {} && alignof(Top) == {});\n"
                    "#define READ(top) {}\n#define WRITE(top) {}\n{}",
                    shape_.source, size_, found[1], reads, writes, readSource("layouts.inc")));
  }

  // Padding, then a struct with the values in it.
  Bytes image() const {
    Bytes bytes(2 * size_, kPadding);
    for (size_t i = 0; i < values_.size(); ++i)
      std::memcpy(&bytes[size_ + offsets_[i]], &values_[i], shape_.leaves[i].scalar.size);
    return bytes;
  }

  std::vector<uint64_t> valuesIn(const Bytes& bytes) const {
    std::vector<uint64_t> values(values_.size());
    for (size_t i = 0; i < values.size(); ++i)
      std::memcpy(&values[i], &bytes[size_ + offsets_[i]], shape_.leaves[i].scalar.size);
    return values;
  }

  void run(const char* kernel, const Buffer& structs, const Buffer& other) const {
    const Buffer parameters(std::vector<uint64_t>{structs.get()->gpuAddress(), 0});
    program_->kernel(kernel).run({{structs, other, parameters}, {}, {}, {(2 * size_ + 15) / 16 * 16}});
  }

  Generator shape_{GetParam()};
  std::vector<uint64_t> values_;
  std::vector<uint64_t> offsets_;
  size_t size_ = 0;
  std::optional<Program> program_;
};

TEST_P(RandomStruct, IsReadWrittenAndCopied) {
  SCOPED_TRACE(shape_.source);
  const Bytes blank(2 * size_, kPadding);
  for (const char* kernel :
       {"readDevice", "readConstant", "readConstantPointer", "readAddress", "readThreadgroupBytes", "readThreadCopy"}) {
    const Buffer values(values_.size() * sizeof(uint64_t));
    run(kernel, Buffer(image()), values);
    EXPECT_EQ(values.copy<uint64_t>(), values_) << kernel;
  }
  for (const char* kernel : {"writeDevice", "writeAddress", "writeThreadgroupBytes"}) {
    const Buffer structs(blank);
    run(kernel, structs, Buffer(values_));
    EXPECT_EQ(structs.copy<uint8_t>(), image()) << kernel;
  }
  for (const char* kernel : {"writeThreadCopy", "writeThreadgroupCopy"}) {
    const Buffer structs(blank);
    run(kernel, structs, Buffer(values_));
    EXPECT_EQ(valuesIn(structs.copy<uint8_t>()), values_) << kernel;
  }
}

INSTANTIATE_TEST_SUITE_P(Layout, RandomStruct, ::testing::Range(0U, seedCount(6)));

}  // namespace
}  // namespace gnomon::testing
