#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/store/entries.h"
#include "planner/diff.h"
#include "planner/options.h"

namespace topickeeper {

// The owner that a resource's record names, unless the record is about an earlier topic of that
// name. An error if the record cannot be read.
Result<std::optional<std::string>> recorded_owner(const ResourceKey& resource, const State& state);

// Over ZooKeeper, the owner that a run through the Admin API recorded.
std::optional<std::string> owner_in_store_topic(const ResourceKey& resource, const State& state);

inline constexpr int most_pruned = 10;

// This owner's records of resources that are no longer declared.
struct Orphans {
  struct Count {
    int pruned = 0;
    int owned = 0;  // declared or not

    // Whether it needs the consent `mass-delete`.
    bool is_mass_prune() const { return pruned > most_pruned || pruned >= owned; }
  };

  std::set<ResourceKey> proven{};       // the very ones that it recorded
  std::vector<ResourceKey> unproven{};  // may be namesakes, so they are never pruned
  std::vector<ResourceKey> released{};  // only the record is to go
  Count topics{};
  Count others{};
};

// Why what is not declared cannot be told from what was not read. Empty if it can.
std::string why_not_pruned(const Desired& desired, const PlanOptions& options);

// Nothing where `why_not_pruned` has a reason. A resource that has not been read counts as there.
Orphans find_orphans(const Desired& desired, const State& state, const PlanOptions& options);

// `desired`, with the orphans declared absent. Empty if there is nothing to prune.
std::optional<Desired> with_pruned(const Desired& desired, const Orphans& orphans,
                                   const PlanOptions& options);

// Puts what is to be recorded around one approved resource's other actions.
void add_ownership(const ResourceDiff& diff, const State& state, const PlanOptions& options,
                   std::vector<Action>& actions);

// Removes the resource's record, if this owner made it.
std::optional<Disown> disown(const ResourceKey& resource, const State& state,
                             const PlanOptions& options);

}  // namespace topickeeper
