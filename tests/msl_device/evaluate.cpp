#include "msl_device/evaluate.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "msl_device/tools.h"

namespace gnomon::testing {
namespace {

// Calls `use` with a zero of the host's counterpart of the type.
template <class Use>
auto withHostType(const ScalarType& type, Use use) {
  if (type.kind == ScalarType::Real) return type.bits == 16 ? use(_Float16{}) : use(float{});
  const bool isSigned = type.kind == ScalarType::Signed;
  if (type.bits == 8) return isSigned ? use(int8_t{}) : use(uint8_t{});
  if (type.bits == 16) return isSigned ? use(int16_t{}) : use(uint16_t{});
  if (type.bits == 32) return isSigned ? use(int32_t{}) : use(uint32_t{});
  return isSigned ? use(int64_t{}) : use(uint64_t{});
}

template <class T>
T narrow(Number value) {
  if constexpr (std::is_integral_v<T>) return static_cast<T>(static_cast<__int128>(value));
  return static_cast<T>(static_cast<double>(value));
}

std::string asBody(const std::string& code) { return code.ends_with(';') ? code : "return " + code + ";"; }

std::string kernelFor(const ScalarType& type, const std::vector<Row>& rows) {
  std::string functions = fmt::format("typedef {} S;\n", type.name);
  std::string cases;
  for (size_t i = 0; i < rows.size(); ++i) {
    functions += fmt::format("template <class T> T row{}(T a, T b, T c, uint lane, uint lanes) {{ {} }}\n", i,
                             asBody(rows[i].code));
    cases += fmt::format("case {0}: result.{1} = row{0}<{2}>(a.{1}, b.{1}, c.{1}, lane, lanes); break;\n", i,
                         std::string("xyzw", rows[i].width), type.vector(rows[i].width));
  }
  return functions + fmt::format(R"(
kernel void entry(device const vec<S, 4>* in, device vec<S, 4>* out, uint id [[thread_position_in_grid]],
                  uint lane [[thread_index_in_simdgroup]], uint lanes [[threads_per_simdgroup]]) {{
  const vec<S, 4> a = in[3 * id], b = in[3 * id + 1], c = in[3 * id + 2];
  vec<S, 4> result = 0;
  switch (id / {}) {{ {} }}
  out[id] = result;
}})",
                                 kSamples, cases);
}

std::string shaderFor(const std::vector<Claim>& claims, const Setting& setting) {
  std::string source = readSource("claims.inc") + setting.declarations;
  source += fmt::format("\n{}device Answers& answers_ [[buffer(0)]] {}) {{\n",
                        setting.inFragment ? "fragment float4 entry(Corner in [[stage_in]], " : "kernel void entry(",
                        setting.parameters);
  source += "const int zero = answers_.zero, one = answers_.one;\n";
  // Every pixel runs the code, so that derivatives are defined.
  const char* isChosen = setting.inFragment ? "all(uint2(in.position.xy) == uint2(2, 1))" : "true";
  for (size_t i = 0; i < claims.size(); ++i) {
    source += fmt::format("{{ const auto value = [&] {{ {} }}(); if ({}) answer((&answers_.first)[{}], value); }}\n",
                          asBody(claims[i].code), isChosen, i);
  }
  return source + (setting.inFragment ? "return 0; }" : "}");
}

}  // namespace

Number ScalarType::represent(Number value) const {
  return withHostType(*this, [&]<class T>(T) -> Number { return narrow<T>(value); });
}

size_t evaluate(const ScalarType& type, std::vector<Row>& rows, Math math) {
  const Kernel kernel = Program(kernelFor(type, rows), math).kernel("entry");
  withHostType(type, [&]<class T>(T) {
    std::vector<T> operands;
    for (Row& row : rows) {
      for (auto& [a, b, c] : row.operands) {
        for (Lanes* lanes : {&a, &b, &c}) {
          for (Number& value : *lanes) value = operands.emplace_back(narrow<T>(value));
        }
      }
    }
    const Buffer results(operands.size() / 3 * sizeof(T));
    kernel.run({{Buffer(operands), results}}, {rows.size() * kSamples, 1, 1}, {64, 1, 1});
    const T* next = results.as<T>().data();
    for (Row& row : rows) {
      for (Lanes& lanes : row.results) std::ranges::generate(lanes, [&] { return *next++; });
    }
  });
  return kernel.pipeline->threadExecutionWidth();
}

bool lacks(const std::string& feature, const std::function<void()>& attempt) try {
  attempt();
  return false;
} catch (const std::runtime_error& error) {
  const std::string_view message = error.what();
  if (!message.contains(feature) || !message.contains("on this device")) throw;
  return true;
}

void expectClaims(const std::vector<Claim>& claims, const Setting& setting) {
  struct Answer {
    std::array<float, 4> values;
    uint32_t count;
  };
  std::vector<uint32_t> words = {0, 1};
  words.resize(2 + claims.size() * sizeof(Answer) / sizeof(uint32_t));
  Arguments arguments = setting.arguments;
  arguments.buffers.insert(arguments.buffers.begin(), Buffer(words));

  const Program program(shaderFor(claims, setting), setting.math);
  if (setting.inFragment) {
    const Texture target =
        makeTexture(MTL::TextureType2D, MTL::PixelFormatRGBA8Unorm, {4, 4, 1}, MTL::TextureUsageRenderTarget);
    program.painter("cover", "entry", target).draw(arguments);
  } else {
    program.kernel("entry").run(arguments);
  }

  const auto* answer = reinterpret_cast<const Answer*>(&arguments.buffers[0].as<uint32_t>()[2]);
  for (const Claim& claim : claims) {
    const std::span found(answer->values.data(), answer->count);
    const auto isClose = [&](float value, float expected) {
      return value == expected || std::abs(value - expected) <= claim.tolerance ||
             (std::isnan(value) && std::isnan(expected));
    };
    EXPECT_TRUE(std::ranges::equal(found, claim.expected, isClose))
        << fmt::format("{}\n  gives {}, not {}", claim.code, found, claim.expected);
    ++answer;
  }
}

}  // namespace gnomon::testing
