#pragma once

#include <optional>
#include <string>

#include "base/git.h"
#include "spec/load.h"

// Settings and manifests as a commit has them. Every path starts at the repository's root, and none
// is opened on this machine. What is wrong with the commit's manifests is a diagnostic.
namespace topickeeper {

// None if the tree has nothing at `path`.
Result<std::optional<SourceFile>> read_tree_file(const GitTree& tree, const std::string& path);

// Chooses files as on disk. A submodule, or a link to anything but a file in the tree, is an error.
Result<Loaded> load_manifests(const GitTree& tree, const LoadRequest& request);

}  // namespace topickeeper
