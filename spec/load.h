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
  // With no `cluster`, validate for every cluster instead of requiring one. The result then has no
  // per-cluster values. Supporting documents, such as topicctl's cluster file, are accepted even if
  // there are no topics.
  bool check_every_cluster = false;
  // LABEL=VALUE. Only the topics and entities that have all of them are loaded.
  std::vector<std::string> selectors{};
  // A daemon's own settings file, if it is in the same tree. It is not reported as unused.
  std::string own_settings_path{};
};

struct LoadResult {
  Desired desired{};          // must not be applied if `diagnostics` has errors
  Diagnostics diagnostics{};  // sorted by file and position
};

// Finds and reads the manifests. Mistakes in them, and finding none, are reported as diagnostics.
// The call fails only if the tree cannot be read.
Result<LoadResult> load_manifests(const FileTree& tree, const LoadRequest& request);

// The same for the files on disk.
LoadResult load_manifests(const LoadRequest& request);

// The same for files that are already in memory, as raw bytes. It ignores `request.paths`.
LoadResult load_manifests(std::vector<SourceFile> files, const LoadRequest& request);

}  // namespace topickeeper
