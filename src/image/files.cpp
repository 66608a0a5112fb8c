#include "image/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace gnomon {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failTo(const char* action, const fs::path& path, std::string_view cause) {
  throw Error(fmt::format("cannot {} {}: {}", action, printable(path.native()), cause));
}

std::string systemCause() { return std::generic_category().message(errno); }

// Renaming over a symbolic link would replace the link, and not the file that the user meant.
fs::path followLinks(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int link = 0; link < kMaxLinks; ++link) {
    const fs::path target = fs::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / target;
  }
  return path;
}

// The file has no name until it is whole, so not even SIGKILL leaves half of it behind.
bool writeUnnamedThenLink(const fs::path& name, ByteSpan bytes) {
  FileDescriptor file(open(name.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  const std::string handle = fmt::format("/proc/self/fd/{}", file.get());
  return file.get() >= 0 && file.write(bytes) &&
         linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0 && file.reset();
}

bool writeNamed(const fs::path& name, int flags, ByteSpan bytes) {
  FileDescriptor file(open(name.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666));
  return file.get() >= 0 && file.write(bytes) && file.reset();
}

}  // namespace

Bytes::Bytes(size_t size) : data_(new std::byte[size]), size_(size) {}

Bytes Bytes::copyOf(ByteSpan bytes) {
  Bytes copy(bytes.size());
  std::ranges::copy(bytes, copy.data());
  return copy;
}

Bytes Bytes::slice(size_t offset, size_t size) const {
  Bytes part;
  part.data_ = {data_, data() + offset};
  part.size_ = size;
  return part;
}

bool FileDescriptor::write(ByteSpan bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (written < 0) return false;
    bytes = bytes.subspan(written);
  }
  return true;
}

bool FileDescriptor::reset(int descriptor) {
  const int earlier = std::exchange(descriptor_, descriptor);
  return earlier < 0 || close(earlier) == 0;
}

Bytes readFile(const fs::path& path) {
  return readFile(FileDescriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)), path);
}

Bytes readFile(const FileDescriptor& file, const fs::path& path) {
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) failTo("read", path, systemCause());
  if (!S_ISREG(status.st_mode)) failTo("read", path, S_ISDIR(status.st_mode) ? "it is a folder" : "not a regular file");
  if (std::cmp_greater(status.st_size, kMaxFileBytes)) {
    failTo("read", path, fmt::format("it is over the limit of {} GiB", kMaxFileBytes >> 30));
  }

  const Bytes bytes(status.st_size);
  prefault(bytes.data(), bytes.size());
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t got = TEMP_FAILURE_RETRY(pread(file.get(), bytes.data() + done, bytes.size() - done, done));
    if (got < 0) failTo("read", path, systemCause());
    if (got == 0) break;
    done += got;
  }
  return bytes.slice(0, done);
}

void writeFileAtomically(const fs::path& path, ByteSpan bytes) {
  struct stat earlier{};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {  // A pipe or a device has no contents to keep, and must not be replaced.
    if (!writeNamed(path, 0, bytes)) failTo("write", path, systemCause());
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) failTo("write", path, systemCause());

  const fs::path target = followLinks(fs::path(".") / path);
  uint64_t unique = 0;
  if (getrandom(&unique, sizeof unique, 0) < 0) failTo("write", path, systemCause());
  const fs::path temporary = target.parent_path() / fmt::format(".gnomon-{:016x}.tmp", unique);

  // NFS and some others have no unnamed files.
  const bool written = writeUnnamedThenLink(temporary, bytes) || writeNamed(temporary, O_CREAT | O_EXCL, bytes);
  if (written && exists) chmod(temporary.c_str(), earlier.st_mode & ACCESSPERMS);
  if (!written || rename(temporary.c_str(), target.c_str()) != 0) {
    const std::string cause = systemCause();
    unlink(temporary.c_str());
    failTo("write", path, cause);
  }
}

void prefault(void* memory, size_t size) {
  constexpr size_t kWorthwhile = size_t{1} << 20;
  const auto page = static_cast<size_t>(getpagesize());
  if (size < kWorthwhile || std::align(page, page, memory, size) == nullptr) return;
  size -= size % page;
  // Both are only advice, so a kernel that knows neither loses nothing but time.
  madvise(memory, size, MADV_HUGEPAGE);
  madvise(memory, size, MADV_POPULATE_WRITE);
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string printable(std::string_view text, size_t limit) {
  std::string result(text);
  if (text.size() > limit)
    result = fmt::format("{}...{}", text.substr(0, limit / 2), text.substr(text.size() - limit / 2));
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return result;
}

}  // namespace gnomon
