#pragma once

#include <optional>
#include <string>

#include "base/os/git.h"
#include "cluster/writes.h"
#include "spec/workspace.h"

namespace topickeeper {

// The manifests and settings at the commit where the current branch left another one.
struct BaseRevision {
  Desired desired{};
  Settings settings{};                   // the workspace's, if its settings file is not in git
  std::optional<std::string> warning{};  // set if some or all of the manifests could not be read
  std::vector<ConfigChange> settings_changes{};  // that the branch makes, by path
};

// Reads the workspace's files as they were at the merge base of `ref` and the current branch.
Result<BaseRevision> load_base_revision(const std::string& ref, const Workspace& workspace);

// The commit where the checked-out branch left `ref`, or `ref` itself if they share no history.
// Fails if a shallow clone has too little history to tell.
Result<std::string> find_merge_base(const Git& git, const std::string& ref);

}  // namespace topickeeper
