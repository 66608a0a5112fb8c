#pragma once

#include "MTLTypes.hpp"

namespace MTL {

class Heap;

enum PurgeableState : NS::UInteger {
  PurgeableStateKeepCurrent = 1,
  PurgeableStateNonVolatile = 2,
  PurgeableStateVolatile = 3,
  PurgeableStateEmpty = 4,
};

enum CPUCacheMode : NS::UInteger { CPUCacheModeDefaultCache = 0, CPUCacheModeWriteCombined = 1 };

enum StorageMode : NS::UInteger {
  StorageModeShared = 0,
  StorageModeManaged = 1,
  StorageModePrivate = 2,
  StorageModeMemoryless = 3,
};

enum HazardTrackingMode : NS::UInteger {
  HazardTrackingModeDefault = 0,
  HazardTrackingModeUntracked = 1,
  HazardTrackingModeTracked = 2
};

using ResourceOptions = NS::UInteger;
enum : ResourceOptions {
  ResourceCPUCacheModeDefaultCache = 0,
  ResourceCPUCacheModeWriteCombined = 1,
  ResourceStorageModeShared = 0,
  ResourceStorageModeManaged = 16,
  ResourceStorageModePrivate = 32,
  ResourceStorageModeMemoryless = 48,
  ResourceHazardTrackingModeDefault = 0,
  ResourceHazardTrackingModeUntracked = 256,
  ResourceHazardTrackingModeTracked = 512,
  ResourceOptionCPUCacheModeDefault = 0,
  ResourceOptionCPUCacheModeWriteCombined = 1,
};

namespace detail {

// ResourceOptions packs three modes into four bits each. This reads them.
template <class Base>
class WithResourceOptions : public Base {
 public:
  ResourceOptions resourceOptions() const { return options_; }
  CPUCacheMode cpuCacheMode() const { return static_cast<CPUCacheMode>(options_ & 15); }
  StorageMode storageMode() const { return static_cast<StorageMode>(options_ >> 4 & 15); }
  HazardTrackingMode hazardTrackingMode() const { return static_cast<HazardTrackingMode>(options_ >> 8 & 15); }

 protected:
  ResourceOptions options_ = 0;
};

class ResourceDescriptor : public WithResourceOptions<NS::Object> {
 public:
  void setResourceOptions(ResourceOptions options) { options_ = options; }
  void setCpuCacheMode(CPUCacheMode mode) { setMode(mode, 0); }
  void setStorageMode(StorageMode mode) { setMode(mode, 4); }
  void setHazardTrackingMode(HazardTrackingMode mode) { setMode(mode, 8); }

 private:
  void setMode(NS::UInteger mode, int shift) {
    options_ = (options_ & ~(ResourceOptions{15} << shift)) | mode << shift;
  }
};

}  // namespace detail

class Resource : public NS::Referencing<Resource, detail::WithResourceOptions<detail::DeviceObject>> {
 public:
  virtual NS::UInteger allocatedSize() const = 0;
  virtual Heap* heap() const = 0;
  virtual void makeAliasable() = 0;
  virtual bool isAliasable() = 0;
  // Returns the earlier state. Volatile contents are never discarded.
  virtual PurgeableState setPurgeableState(PurgeableState state) = 0;
};

}  // namespace MTL
