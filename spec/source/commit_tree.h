#pragma once

#include "base/os/git.h"
#include "spec/source/file_tree.h"

namespace topickeeper {

// A commit's files. Paths are relative to the repository's root, and never refer to local files.
class CommitTree final : public FileTree {
 public:
  // `commit` must outlive it.
  explicit CommitTree(const GitTree& commit) : commit_(commit) {}

  Entry look_up(const std::string& path) const override;
  Result<std::vector<std::string>> list(const std::string& folder) const override;
  Result<std::vector<SourceFile>> read(std::span<const std::string> paths) const override;
  std::optional<std::string> why_incomplete(const std::string& path) const override;
  std::vector<std::string> folders_above(const std::string& path) const override;

 private:
  bool is_link(const std::string& path) const;

  const GitTree& commit_;
};

}  // namespace topickeeper
