#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/result.h"

namespace topickeeper {

// The files of one revision: on disk, or in a git commit. Every method follows links. A tree may
// remember what it has seen, so make a new one to look again. Not thread-safe.
class FileTree {
 public:
  enum class Kind {
    missing,
    file,
    folder,
    special,      // a pipe or a device
    broken_link,  // it leads to nothing that this tree holds
    link_loop,
    forbidden,  // a link whose target may not be looked at
  };

  struct Entry {
    Kind kind = Kind::missing;
    std::string identity{};  // equal for all the paths that lead to one file or folder
    std::optional<std::string> problem{};  // why it cannot be read; always set unless it exists
    bool leaves_repository = false;        // a link that works here, but would not in a commit
  };

  virtual ~FileTree() = default;

  virtual Entry look_up(const std::string& path) const = 0;

  // The paths directly within a folder, sorted.
  virtual Result<std::vector<std::string>> list(const std::string& folder) const = 0;

  // Each file with its bytes as saved, in order.
  virtual Result<std::vector<SourceFile>> read(std::span<const std::string> paths) const = 0;

  // Why manifests that the repository has at `path`, or within that folder, may be missing from
  // this tree. Empty if none are. Completes "nothing is pruned, since ...".
  virtual std::optional<std::string> why_incomplete(const std::string& path) const = 0;

  // The folders that hold `path`, up to the repository's root. Outside a repository, the nearest.
  virtual std::vector<std::string> folders_above(const std::string& path) const = 0;
};

}  // namespace topickeeper
