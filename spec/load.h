#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "spec/desired.h"
#include "spec/settings/settings.h"
#include "spec/source/file_tree.h"

namespace topickeeper {

struct LoadRequest {
  // Files, folders or "-". If empty, `manifests` from the settings.
  std::vector<std::string> paths{};
  SettingsFile settings{};
  std::optional<std::string> cluster{};
  // With no `cluster`, check every cluster instead of demanding one; `desired` then holds the
  // topics without any cluster's differences.
  // Such a check also passes files that only go with topics, such as another tool's cluster file.
  bool check_every_cluster = false;
  // LABEL=VALUE. Only the topics and entities that have all of them are loaded.
  std::vector<std::string> selectors{};
  // A daemon's own settings file, if it is in the same tree. It is in use beside `settings`.
  std::string own_settings_path{};
};

struct LoadResult {
  Desired desired{};          // not to be acted on if `diagnostics` has errors
  Diagnostics diagnostics{};  // by file and position
};

// Finds and reads the manifests. Finding none is an error. What is wrong with them is a diagnostic;
// this fails only if the tree itself does.
Result<LoadResult> load_manifests(const FileTree& tree, const LoadRequest& request);

// The same on disk.
LoadResult load_manifests(const LoadRequest& request);

// The same for files that are already in memory, with their bytes as saved; ignores `paths`.
LoadResult load_manifests(std::vector<SourceFile> files, const LoadRequest& request);

}  // namespace topickeeper
