#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/records.h"
#include "planner/diff.h"
#include "planner/planner.h"

namespace topickeeper {

// The owner that a topic's record names, unless the record is about an earlier topic of that name.
// An error if the record cannot be read.
Result<std::optional<std::string>> recorded_owner(const std::string& topic, const State& state);

// This owner's records of topics that are no longer declared.
struct Orphans {
  std::vector<std::string> proven{};    // the very topics that it recorded
  std::vector<std::string> unproven{};  // may be namesakes, so they are never pruned
  std::vector<std::string> gone{};      // only the record is left
  int owned = 0;                        // live topics that it has, declared or not
};

// Nothing on a narrowed run, which cannot tell what is undeclared.
Orphans find_orphans(const Desired& desired, const State& state, const PlanOptions& options);

// `desired`, with the orphans declared absent. Empty if there is nothing to prune.
std::optional<Desired> with_pruned(const Desired& desired, const Orphans& orphans,
                                   const PlanOptions& options);

// What to record around one approved topic's other actions.
struct OwnershipActions {
  std::vector<Action> before{};
  std::vector<Action> after{};
};

OwnershipActions ownership_actions(const TopicDiff& diff, const State& state,
                                   const PlanOptions& options);

// Removes the resource's record, if this owner made it or the resource is `deleted`.
std::optional<Release> release(const ResourceKey& resource, const State& state,
                               const PlanOptions& options, bool deleted = false);

inline constexpr int most_pruned = 10;

// Whether pruning so many of an owner's resources needs the consent `mass-delete`.
inline bool is_mass_prune(int pruned, int owned) { return pruned > most_pruned || pruned >= owned; }

}  // namespace topickeeper
