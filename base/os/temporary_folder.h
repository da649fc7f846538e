#pragma once

#include <string>

#include "base/os/file_descriptor.h"
#include "base/result.h"

namespace topickeeper {

// A private folder in TMPDIR, which the destructor deletes. It is locked while it is in use, so a
// later process can tell that a killed one has left it.
class TemporaryFolder {
 public:
  // First deletes this user's folders that have the same prefix and are no longer in use.
  static Result<TemporaryFolder> create(const std::string& prefix);

  TemporaryFolder(TemporaryFolder&&) = default;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

  // A cleaner of temporary files may have deleted it.
  bool exists() const;

 private:
  TemporaryFolder(std::string path, FileDescriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string path_;
  FileDescriptor lock_;
};

}  // namespace topickeeper
