#pragma once

#include <optional>
#include <string>

#include "planner/options.h"
#include "planner/ownership.h"

namespace topickeeper {

// Pruning needs every manifest, or an unread one would look like a removed one. Returns the reason
// if this run may not have them all.
std::optional<std::string> why_not_pruned(const Desired& desired, const PlanOptions& options);

// Whether it is one of `owners`, the run acts for it, and has all of its manifests.
bool is_read_whole(const std::string& owner, const Desired& desired);

// Finds nothing if `why_not_pruned` gives a reason. A resource that has not been read yet is
// assumed to exist.
Orphans find_orphans(const Desired& desired, const State& state, const PlanOptions& options);

// A copy of `desired` that declares the orphans absent. Empty if there is nothing to prune.
std::optional<Desired> with_pruned(const Desired& desired, const Orphans& orphans,
                                   const PlanOptions& options);

}  // namespace topickeeper
