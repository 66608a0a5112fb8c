// The file name of each picture. Functions throw UsageError, or Error if the folder is missing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gnomon::cli {

// In `output`, {name} stands for the input's name, and in a sequence #### or %04d stands for the frame's number.
// Where several pictures would share a name, what is missing goes in before the extension.
class OutputNames {
 public:
  OutputNames(const std::string& output, const std::vector<std::filesystem::path>& inputs, bool sequence);

  std::filesystem::path path(size_t input, int frame) const;
  bool exr() const { return exr_; }

 private:
  std::vector<std::string> names_;
  std::string before_;  // The frame's number.
  std::string after_;
  std::optional<int> digits_;
  bool exr_ = false;
};

}  // namespace gnomon::cli
