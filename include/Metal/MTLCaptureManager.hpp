#pragma once

#include "MTLCommandBuffer.hpp"

namespace MTL {

enum CaptureError : NS::Integer {
  CaptureErrorNotSupported = 1,
  CaptureErrorAlreadyCapturing = 2,
  CaptureErrorInvalidDescriptor = 3
};

enum CaptureDestination : NS::Integer { CaptureDestinationDeveloperTools = 1, CaptureDestinationGPUTraceDocument = 2 };

extern const NS::ErrorDomain CaptureErrorDomain;

class CaptureDescriptor : public NS::Copying<CaptureDescriptor> {
  GNOMON_OBJECT_PROPERTY(NS::Object, captureObject, setCaptureObject);
  GNOMON_PROPERTY(CaptureDestination, destination, setDestination, CaptureDestinationDeveloperTools);
  GNOMON_OBJECT_PROPERTY(NS::URL, outputURL, setOutputURL);
};

// A hint for a debugger, of which there is none.
class CaptureScope : public NS::Referencing<CaptureScope, detail::DeviceObject> {
 public:
  CaptureScope(const Device* device, const CommandQueue* queue) : queue_(NS::detail::hold(queue)) {
    device_ = const_cast<Device*>(device);
  }
  CommandQueue* commandQueue() const { return queue_.get(); }
  void beginScope() {}
  void endScope() {}

 private:
  NS::SharedPtr<CommandQueue> queue_;
};

// A trace document here is a text file that lists the committed command buffers and their passes.
class CaptureManager : public NS::Referencing<CaptureManager> {
 public:
  static CaptureManager* sharedCaptureManager();
  bool supportsDestination(CaptureDestination destination) { return destination == CaptureDestinationGPUTraceDocument; }
  virtual bool startCapture(const CaptureDescriptor* descriptor, NS::Error** error) = 0;
  virtual void stopCapture() = 0;
  virtual bool isCapturing() const = 0;

  CaptureScope* newCaptureScope(const Device* device) { return new CaptureScope(device, nullptr); }
  CaptureScope* newCaptureScope(const CommandQueue* queue) { return new CaptureScope(queue->device(), queue); }
  GNOMON_OBJECT_PROPERTY(CaptureScope, defaultCaptureScope, setDefaultCaptureScope);
};

}  // namespace MTL
