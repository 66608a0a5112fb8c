#include "image/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

namespace gnomon {
namespace {

std::atomic<int>& idleCores() {
  static std::atomic<int> idle = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) - 1 : 0;
  }();
  return idle;
}

bool claimCore() {
  int idle = idleCores();
  while (idle > 0 && !idleCores().compare_exchange_weak(idle, idle - 1)) continue;
  return idle > 0;
}

class Loop {
 public:
  Loop(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work)
      : count_(count), grain_(grain), work_(work) {}

  void run() {
    takePart();
    --idleCores();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  // Gives up this thread's core when the ranges run out, then waits for the threads that it has started.
  void takePart() {
    std::vector<std::jthread> helpers;
    for (size_t begin = next_.fetch_add(grain_); begin < count_; begin = next_.fetch_add(grain_)) {
      // Each helper starts more, so that no thread spends long on it.
      for (int i = 0; i < 2 && next_ + i * grain_ < count_ && claimCore(); ++i) startHelper(helpers);
      try {
        work_(begin, std::min(begin + grain_, count_));
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        next_ = count_;
        if (begin < failedAt_) error_ = std::current_exception();
        failedAt_ = std::min(failedAt_, begin);
      }
    }
    ++idleCores();
  }

  void startHelper(std::vector<std::jthread>& helpers) {
    try {
      helpers.emplace_back([this] { takePart(); });
    } catch (const std::exception&) {
      ++idleCores();
    }
  }

  size_t count_;
  size_t grain_;
  const std::function<void(size_t, size_t)>& work_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  size_t failedAt_ = SIZE_MAX;
  std::exception_ptr error_;
};

}  // namespace

void forEachRange(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work) {
  if (count > grain) return Loop(count, grain, work).run();
  if (count > 0) work(0, count);
}

}  // namespace gnomon
