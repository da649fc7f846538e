#include "base/os/temporary_folder.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/text.h"

namespace topickeeper {
namespace {

// Not open if the path is a link, or is not a folder of this user's.
FileDescriptor open_own_folder(const std::string& path) {
  FileDescriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat info {};
  if (::fstat(folder.get(), &info) != 0 || info.st_uid != ::geteuid()) folder.close();
  return folder;
}

void remove_unused_folders(const std::filesystem::path& parent, const std::string& prefix) {
  std::error_code failure;
  for (std::filesystem::directory_iterator next(parent, failure), end; next != end;
       next.increment(failure)) {
    if (!matches_glob(prefix + "??????", next->path().filename().string())) continue;
    const FileDescriptor folder = open_own_folder(next->path());
    if (folder.is_open() && ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      std::filesystem::remove_all(next->path(), failure);
  }
}

}  // namespace

Result<TemporaryFolder> TemporaryFolder::create(const std::string& prefix) {
  std::error_code failure;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(failure);
  if (!failure) remove_unused_folders(parent, prefix);
  while (!failure) {
    std::string path = parent / (prefix + "XXXXXX");
    const bool is_made = ::mkdtemp(path.data()) != nullptr;
    FileDescriptor lock(is_made ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1);
    // Until it is locked, another process may take it for unused and delete it.
    if (lock.is_open()) {
      ::flock(lock.get(), LOCK_EX);
      TemporaryFolder folder(std::move(path), std::move(lock));
      if (folder.exists()) return folder;
    } else if (!is_made || errno != ENOENT) {
      failure.assign(errno, std::generic_category());
    }
  }
  return fail("cannot create a temporary folder: {}", failure.message());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (lock_.is_open()) std::filesystem::remove_all(path_, ignored);
}

bool TemporaryFolder::exists() const { return ::access(path_.c_str(), F_OK) == 0; }

}  // namespace topickeeper
