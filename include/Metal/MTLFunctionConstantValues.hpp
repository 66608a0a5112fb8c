#pragma once

#include "MTLArgument.hpp"

namespace MTL {

class FunctionConstantValues : public NS::Copying<FunctionConstantValues> {
 public:
  void setConstantValue(const void* value, DataType type, NS::UInteger index);
  void setConstantValue(const void* value, DataType type, const NS::String* name);
  void setConstantValues(const void* values, DataType type, NS::Range range);
  void reset() { entries_.clear(); }

  // For the runtime: the values in the order they were set.
  struct Entry {
    std::string name;  // Empty when set by index.
    NS::UInteger index;
    DataType type;
    std::byte value[32];
  };
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace MTL
