// Puts a barrier between two commands of an encoder only when one writes what the other touches.
#pragma once

#include <algorithm>

#include "metal/vulkan/base.h"

namespace gnomon::metal {

class Hazards {
 public:
  Hazards(VkPipelineStageFlags stages) : stages_(stages) {}

  // Notes an access of the next command. A null resource stands for all of them.
  void touch(const void* resource, bool writes) { next_.push_back({resource, writes}); }

  // Call between the touches of a command and the command.
  void resolve(VkCommandBuffer commands) {
    constexpr size_t kMostTracked = 256;  // Keeps the search short.
    const auto conflicts = [&](const Access& access) {
      return std::ranges::any_of(earlier_, [&](const Access& other) {
        return (access.writes || other.writes) &&
               (access.resource == other.resource || !access.resource || !other.resource);
      });
    };
    if (earlier_.size() > kMostTracked || std::ranges::any_of(next_, conflicts)) separate(commands);
    earlier_.insert(earlier_.end(), next_.begin(), next_.end());
    next_.clear();
  }

  void separate(VkCommandBuffer commands) {
    barrier(commands, stages_, stages_);
    earlier_.clear();
  }

 private:
  struct Access {
    const void* resource;
    bool writes;
  };

  VkPipelineStageFlags stages_;
  std::vector<Access> earlier_;
  std::vector<Access> next_;
};

}  // namespace gnomon::metal
