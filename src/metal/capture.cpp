#include "metal/capture.h"

#include <atomic>
#include <fstream>
#include <mutex>

namespace gnomon::metal {
namespace {

class CaptureManagerImpl final : public MTL::CaptureManager {
 public:
  bool startCapture(const MTL::CaptureDescriptor* descriptor, NS::Error** error) override {
    const std::lock_guard lock(mutex_);
    const auto refuse = [&](MTL::CaptureError code, const std::string& why) {
      if (error) *error = NS::detail::makeError(MTL::CaptureErrorDomain, code, "startCapture: " + why);
      return false;
    };
    if (capturing_) return refuse(MTL::CaptureErrorAlreadyCapturing, "a capture is under way");
    if (!descriptor || !supportsDestination(descriptor->destination())) {
      return refuse(MTL::CaptureErrorNotSupported, "only CaptureDestinationGPUTraceDocument is supported");
    }
    const char* path = descriptor->outputURL() ? descriptor->outputURL()->fileSystemRepresentation() : nullptr;
    if (!path) return refuse(MTL::CaptureErrorInvalidDescriptor, "the outputURL is not a file");
    document_ = std::ofstream(path, std::ios::app);
    if (!document_) return refuse(MTL::CaptureErrorInvalidDescriptor, std::string("cannot write ") + path);
    return capturing_ = true;
  }

  void stopCapture() override {
    const std::lock_guard lock(mutex_);
    capturing_ = false;
    document_.close();
  }

  bool isCapturing() const override { return capturing_; }

  void append(const std::string& text) {
    const std::lock_guard lock(mutex_);
    document_ << text << std::flush;
  }

 private:
  std::mutex mutex_;
  std::atomic<bool> capturing_ = false;
  std::ofstream document_;
};

CaptureManagerImpl& manager() {
  static auto& shared = *new CaptureManagerImpl;
  return shared;
}

}  // namespace

bool isCapturing() { return manager().isCapturing(); }
void capture(const std::string& text) { manager().append(text); }

}  // namespace gnomon::metal

const NS::ErrorDomain MTL::CaptureErrorDomain = MTLSTR("MTLCaptureErrorDomain");

MTL::CaptureManager* MTL::CaptureManager::sharedCaptureManager() { return &gnomon::metal::manager(); }
