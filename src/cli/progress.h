#pragma once

#include <chrono>
#include <string>

namespace gnomon::cli {

// A bar on standard error, redrawn in place on a terminal and printed at each tenth in a log.
class Progress {
 public:
  Progress(std::string label, int total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance();

 private:
  std::string label_;
  int total_;
  int done_ = 0;
  bool terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gnomon::cli
