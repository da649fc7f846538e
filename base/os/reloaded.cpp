#include "base/os/reloaded.h"

#include <algorithm>

#include <sys/stat.h>

namespace topickeeper {
namespace {

std::optional<std::string> file_version(const std::string& path) {
  struct stat info {};
  if (path == "-" || ::stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode))
    return std::nullopt;
  return fmt::format("{} {} {}.{}", info.st_ino, info.st_size, info.st_ctim.tv_sec,
                     info.st_ctim.tv_nsec);
}

}  // namespace

void SourceFiles::add(const std::string& path) {
  if (!path.empty()) versions_.emplace(path, file_version(path));
}

bool SourceFiles::have_changed() const {
  const auto is_pipe = [](const auto& file) { return !file.second; };
  const auto has_changed = [](const auto& file) { return file_version(file.first) != file.second; };
  return std::ranges::none_of(versions_, is_pipe) && std::ranges::any_of(versions_, has_changed);
}

}  // namespace topickeeper
