#include "scene/limits.h"

#include <fmt/core.h>

#include "gnomon/error.h"

namespace gnomon {

void Budget::charge(uint64_t count, uint64_t each) {
  uint64_t cost = 0;
  if (__builtin_mul_overflow(count, each, &cost) || cost > limit_ || spent_.fetch_add(cost) > limit_ - cost) {
    throw Error(fmt::format("the scene is over the limit of {} {}", limit_, what_));
  }
}

}  // namespace gnomon
