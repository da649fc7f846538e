#pragma once

#include <string>
#include <vector>

#include "cli/connection.h"
#include "cli/output.h"
#include "cli/workspace.h"
#include "planner/planner.h"

namespace topickeeper {

// The flags that `plan` and `apply` share.
struct PlanningFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  OutputFlags output;
  std::vector<std::string> allow;
  std::vector<std::string> only;

  void declare(Flags& flags);
};

struct Planned {
  Format format{};
  PlanOptions options{};
  Connection connection{};
  State state{};
  Plan plan{};
};

// Reads the manifests and the cluster, and plans. Writes nothing.
Result<Planned> plan_from_manifests(const PlanningFlags& flags);

}  // namespace topickeeper
