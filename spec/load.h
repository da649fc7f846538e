#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "spec/desired.h"
#include "spec/settings.h"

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
};

struct Loaded {
  Desired desired{};          // not to be acted on if `diagnostics` has errors
  Diagnostics diagnostics{};  // by file and position
};

// Finds and reads the manifests. Finding none is an error.
Loaded load_manifests(const LoadRequest& request);

// The same for files that are already in memory, with their bytes as saved; ignores `paths`.
Loaded load_manifests(std::vector<SourceFile> files, const LoadRequest& request);

}  // namespace topickeeper
