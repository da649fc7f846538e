#pragma once

#include <string>

#include "cli/workspace.h"

namespace topickeeper {

struct BaseRevision {
  Desired desired{};
  Settings settings{};    // the base's own; the workspace's if git does not hold those
  std::string problem{};  // a warning, if some or all of its manifests could not be read
};

// The workspace's files as they were where the current branch left `ref`.
Result<BaseRevision> load_base_revision(const std::string& ref, const Workspace& workspace);

}  // namespace topickeeper
