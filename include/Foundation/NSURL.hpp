// Files and folders.
#pragma once

#include "NSString.hpp"

namespace NS {

// Only file URLs have a fileSystemRepresentation.
class URL : public Copying<URL> {
 public:
  static URL* fileURLWithPath(const String* path) { return alloc()->initFileURLWithPath(path)->autorelease(); }
  using Copying::init;
  URL* init(const String* text);
  URL* initFileURLWithPath(const String* path);

  const char* fileSystemRepresentation() const;
  String* description() const override;

 private:
  std::string text_;
  bool isFile_ = false;
};

// A folder of resources. The main bundle is the folder that holds the executable.
class Bundle : public Allocating<Bundle> {
 public:
  static Bundle* mainBundle();
  static Bundle* bundle(const String* path) { return alloc()->init(path)->autorelease(); }
  static Bundle* bundle(const URL* url) { return alloc()->init(url)->autorelease(); }
  Bundle* init(const String* path);
  Bundle* init(const URL* url) { return init(String::string(url->fileSystemRepresentation(), UTF8StringEncoding)); }

  String* bundlePath() const { return String::string(path_.c_str(), UTF8StringEncoding); }
  String* resourcePath() const { return bundlePath(); }
  String* executablePath() const;
  URL* bundleURL() const { return URL::fileURLWithPath(bundlePath()); }
  URL* resourceURL() const { return bundleURL(); }
  URL* executableURL() const { return URL::fileURLWithPath(executablePath()); }

 private:
  std::string path_;
};

}  // namespace NS

// Ends with a slash.
extern "C" NS::String* NSTemporaryDirectory();
