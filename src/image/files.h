// Whole files in and out. Functions throw gnomon::Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "gnomon/error.h"

namespace gnomon {

using ByteSpan = std::span<const std::byte>;

constexpr uint64_t kMaxFileBytes = uint64_t{4} << 30;

// Bytes that keep their storage alive. Copies and slices share it.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(size_t size);  // Not initialised.
  static Bytes copyOf(ByteSpan bytes);

  std::byte* data() const { return data_.get(); }
  size_t size() const { return size_; }
  operator ByteSpan() const { return {data(), size_}; }
  Bytes slice(size_t offset, size_t size) const;

 private:
  std::shared_ptr<std::byte[]> data_;
  size_t size_ = 0;
};

inline std::string_view asText(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor = -1) : descriptor_(descriptor) {}
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { reset(); }

  int get() const { return descriptor_; }
  bool write(ByteSpan bytes) const;  // All of them.
  // False if closing the earlier descriptor reported an error.
  bool reset(int descriptor = -1);

 private:
  int descriptor_;
};

// Regular files only, since a pipe or a device may never end.
Bytes readFile(const std::filesystem::path& path);
Bytes readFile(const FileDescriptor& file, const std::filesystem::path& path);

// The file gets all of `bytes` or stays as it was.
void writeFileAtomically(const std::filesystem::path& path, ByteSpan bytes);

// Asks the kernel for fresh memory in one go, which is several times cheaper than a fault for each page.
void prefault(void* memory, size_t size);

std::string lowerCase(std::string_view text);

// Text from a file, made fit for a one-line message: cut short, and with no control characters.
std::string printable(std::string_view text, size_t limit = 200);

// Runs `work`, and puts `subject` before the message of any error.
template <class Work>
auto naming(std::string_view subject, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(printable(subject) + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw Error(printable(subject) + ": out of memory");
  }
}

}  // namespace gnomon
