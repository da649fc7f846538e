#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/os/git.h"
#include "cluster/writes.h"
#include "spec/workspace.h"

namespace topickeeper {

// The manifests and settings at the commit where the current branch left another one.
struct BaseRevision {
  Desired desired{};
  Settings settings{};                   // the workspace's, if its settings file is not in git
  std::optional<std::string> warning{};  // set if some or all of the manifests could not be read
  std::vector<ConfigChange> settings_changes{};  // that the branch makes, by path; see `load`
};

// Reads a workspace's files as they were at the merge base of `ref` and the current branch.
class BaseLoader {
 public:
  explicit BaseLoader(std::string ref) : ref_(std::move(ref)) {}

  // Only the workspace's cluster may differ between calls. Only the first result has
  // `settings_changes`, which are the same for every cluster.
  Result<BaseRevision> load(const Workspace& workspace);

 private:
  struct Repository;

  Result<Repository*> repository_of(const std::string& manifest, const Workspace& workspace);

  std::string ref_;
  ByName<std::string> roots_;                         // by a manifest's path
  ByName<std::shared_ptr<Repository>> repositories_;  // by root
};

// The commit where the checked-out branch left `ref`, or `ref` itself if they share no history.
// Fails if a shallow clone has too little history to tell.
Result<std::string> find_merge_base(const Git& git, const std::string& ref);

}  // namespace topickeeper
