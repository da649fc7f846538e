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

struct RevisionRequest {
  std::string revision{};
  std::vector<std::string> paths{};                // if empty, `manifests` from the settings
  std::string settings_path = "topickeeper.yaml";  // need not exist
  std::optional<std::string> cluster{};
  std::vector<std::string> selectors{};
};

struct LoadedRevision {
  std::string commit{};
  SettingsFile settings{};
  Loaded loaded{};  // holds only the diagnostics if the settings have errors
};

Result<LoadedRevision> load_revision(const Git& repository, const RevisionRequest& request);

}  // namespace topickeeper
