// The other compilers that the tests take as the truth.
#pragma once

#include <memory>
#include <string>

#include "msl_device/program.h"

namespace gnomon::testing {

// Runs a shell command in a fresh folder that holds `input` as the file "in", and returns the file "out".
std::string convert(const std::string& input, const std::string& command);

// The SPIR-V of a GLSL compute shader.
std::string compileGlsl(const std::string& source);
Kernel kernelOf(const std::string& spirv, const std::vector<metallib::Binding>& bindings);

// Whether the driver gets a short GLSL loop wrong when threads leave it at different times, as Mesa 22 does. It then
// cannot judge generated programs.
bool driverMiscompiles();

// MSL compiled as C++ by the host's compiler, and loaded. Undefined behaviour traps, but signed integers wrap.
// Address spaces mean nothing there, and vectors and matrices have only their layout.
class HostProgram {
 public:
  explicit HostProgram(const std::string& source);

  // Something that the source declares extern "C".
  template <class T>
  T* find(const std::string& name) const {
    return reinterpret_cast<T*>(address(name));
  }

 private:
  void* address(const std::string& name) const;

  std::shared_ptr<void> library_;
};

// A file in the folder "shaders".
std::string readSource(const std::string& name);

// Seeded tests run seeds 0 to usual - 1, or GNOMON_TEST_SEEDS of them for a longer search.
uint32_t seedCount(uint32_t usual);

}  // namespace gnomon::testing
