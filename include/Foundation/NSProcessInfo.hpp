#pragma once

#include "NSArray.hpp"
#include "NSString.hpp"

namespace NS {

class ProcessInfo : public Referencing<ProcessInfo> {
 public:
  static ProcessInfo* processInfo();

  Array* arguments() const;
  Dictionary* environment() const;
  String* processName() const;
  int processIdentifier() const;
  UInteger processorCount() const;
  UInteger activeProcessorCount() const;
  unsigned long long physicalMemory() const;
  // On the clock of a command buffer's GPU times.
  TimeInterval systemUptime() const;
};

}  // namespace NS
