#pragma once

#include <string>

#include "cli/workspace.h"

namespace topickeeper {

struct BaseRevision {
  Desired desired{};
  Settings settings{};
  std::string problem{};  // why it is taken to declare nothing, if its manifests do not load
};

// The workspace's files as they were where the current branch left `ref`.
Result<BaseRevision> load_base_revision(const std::string& ref, const Workspace& workspace);

}  // namespace topickeeper
