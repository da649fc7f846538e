#include "base/os/files.h"

#include <array>
#include <bit>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/file_descriptor.h"
#include "base/text.h"
#include "base/text_decoding.h"
#include "base/units.h"

namespace topickeeper {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

Result<std::string> read_all(int descriptor, std::string_view name, size_t limit) {
  const auto too_large = [&] {
    return fail("{} is larger than the limit of {}", name, exact_size(static_cast<int64_t>(limit)));
  };
  std::string content;
  struct stat info {};
  if (::fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode)) {
    if (static_cast<size_t>(info.st_size) > limit) return too_large();
    content.reserve(static_cast<size_t>(info.st_size));
  }
  std::array<char, 65536> buffer;
  while (true) {
    const ssize_t got = ::read(descriptor, buffer.data(), buffer.size());
    if (got == 0) return content;
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return fail("cannot read {}: {}", name, last_system_error());
    const std::string_view bytes(buffer.data(), static_cast<size_t>(got));
    if (content.size() + bytes.size() > limit) return too_large();
    // Powers of two, so that a pipe's odd sizes cannot make the capacity pass the limit.
    if (const size_t needed = content.size() + bytes.size(); needed > content.capacity())
      content.reserve(std::bit_ceil(needed));
    content += bytes;
  }
}

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    content.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

}  // namespace

Result<std::string> read_file(const std::string& path, size_t limit) {
  if (path == "-") return read_all(STDIN_FILENO, "standard input", limit);
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return fail("cannot read {}: {}", path, last_system_error());
  return read_all(file.get(), path, limit);
}

Result<std::string> read_secret_file(const std::string& path) {
  const auto content = read_file(path, 65536);
  if (!content) return fail(content.error());
  // A secret that is not Unicode may be random bytes, which must stay as they are.
  const auto decoded = decode_text(*content);
  const std::string_view secret =
      trim(decoded && !decoded->was_windows_1252 ? decoded->text : *content);
  if (secret.empty()) return fail("{} is empty", path);
  return std::string(secret);
}

Result<void> write_file(const std::string& path, std::string_view content) {
  // Renaming over a link, a pipe or a device such as /dev/stdout would replace it.
  struct stat info {};
  const bool in_place = ::lstat(path.c_str(), &info) == 0 && !S_ISREG(info.st_mode);
  const std::string target = in_place ? path : fmt::format("{}.{}.tmp", path, ::getpid());
  const int descriptor = ::open(target.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) return fail("cannot write {}: {}", path, last_system_error());
  const bool written =
      write_all(descriptor, content) &&
      (in_place || (::fsync(descriptor) == 0 && ::rename(target.c_str(), path.c_str()) == 0));
  const std::string cause = last_system_error();
  ::close(descriptor);
  if (written) return {};
  if (!in_place) ::unlink(target.c_str());
  return fail("cannot write {}: {}", path, cause);
}

std::string as_whole_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(std::filesystem::path(".") / path / "", ignored)
      .lexically_normal();
}

bool is_within(const std::string& path, const std::string& folder) {
  return as_whole_folder(path).starts_with(as_whole_folder(folder));
}

}  // namespace topickeeper
