#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/result.h"

namespace topickeeper {

// The files of one revision: on disk, or in a git commit. Every method follows links. A tree may
// cache what it has seen, so make a new one to see changes. Not thread-safe.
class FileTree {
 public:
  enum class Kind {
    missing,
    file,
    folder,
    special,      // a pipe or a device
    broken_link,  // its target is not in this tree
    link_loop,
    forbidden,  // a link whose target we have no permission to see
  };

  struct Entry {
    Kind kind = Kind::missing;
    std::string identity{};  // equal for all the paths that lead to one file or folder
    // Why it cannot be read. It is always set for a missing path or a bad link.
    std::optional<std::string> problem{};
    bool leaves_repository = false;  // a link that works here, but would not in a commit
    size_t size = 0;                 // of a file
  };

  virtual ~FileTree() = default;

  virtual Entry look_up(const std::string& path) const = 0;

  // The paths directly within a folder, sorted.
  virtual Result<std::vector<std::string>> list(const std::string& folder) const = 0;

  virtual Result<std::vector<SourceFile>> read(std::span<const std::string> paths) const = 0;

  // Why this tree may lack manifests that the repository has at or below `path`, if it may. The
  // text completes the sentence "nothing is pruned, since ...".
  virtual std::optional<std::string> why_incomplete(const std::string& path) const = 0;

  // The ancestors of `path`, up to the repository's root. Outside a repository, only its parent.
  virtual std::vector<std::string> folders_above(const std::string& path) const = 0;
};

}  // namespace topickeeper
