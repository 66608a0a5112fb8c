// Loops over all cores. They nest, and any thread may start one. Where a thread cannot be made, as under a cap on
// memory, the work goes on with fewer.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>

namespace gnomon {

// Hands out ranges of `grain` indices in rising order. Of several exceptions, that of the lowest range is rethrown.
void forEachRange(size_t count, size_t grain, const std::function<void(size_t begin, size_t end)>& work);

// For work that takes nanoseconds for each index.
constexpr size_t kFineGrain = 8192;

template <class Work>
void forEachIndex(size_t count, size_t grain, const Work& work) {
  forEachRange(count, grain, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) work(index);
  });
}

inline void together(std::initializer_list<std::function<void()>> jobs) {
  forEachIndex(jobs.size(), 1, [&](size_t index) { jobs.begin()[index](); });
}

}  // namespace gnomon
