#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

namespace gnomon::cli {

Progress::Progress(std::string label, int total)
    : label_(std::move(label)), total_(total), terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (terminal_ && done_ > 0) std::fputc('\n', stderr);
}

void Progress::advance() {
  constexpr int kWidth = 24;
  ++done_;
  if (!terminal_ && 10 * done_ / total_ == 10 * (done_ - 1) / total_) return;
  const double rate = done_ / std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  fmt::print(stderr, "{}{}[{:<{}}] {}/{} frames, {:.1f} a second, {:.0f} s left{}", terminal_ ? "\r" : "", label_,
             std::string(kWidth * done_ / total_, '='), kWidth, done_, total_, rate, (total_ - done_) / rate,
             terminal_ ? "\033[K" : "\n");
}

}  // namespace gnomon::cli
