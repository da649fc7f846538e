#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "planner/diff.h"
#include "planner/options.h"

namespace topickeeper {

// The owner that the resource's store entry names. Empty if there is no entry, or if the entry is
// for an earlier topic of the same name. An error if the entry cannot be decoded.
Result<std::optional<std::string>> recorded_owner(const ResourceKey& resource, const State& state);

// For a run over ZooKeeper: the owner that a run through the Admin API has stored.
std::optional<std::string> owner_in_store_topic(const ResourceKey& resource, const State& state);

// Null if the resource is not a topic, or does not exist.
const TopicState* live_topic(const ResourceKey& resource, const State& state);

// The resources whose entry names an owner that the run acts for, but that are no longer declared.
struct Orphans {
  struct Count {
    static constexpr int mass_prune_threshold = 10;

    int pruned = 0;
    int owned = 0;  // declared or not

    // Whether pruning needs a waiver of `mass-delete`.
    bool is_mass_prune() const { return pruned > mass_prune_threshold || pruned >= owned; }
  };

  // Each maps a resource to its owner.
  std::map<ResourceKey, std::string> verified{};    // known to be the resource that was claimed
  std::map<ResourceKey, std::string> unverified{};  // possibly re-created; never pruned
  std::map<ResourceKey, std::string> to_disown{};   // only the owner entry is removed
  // By owner.
  ByName<Count> topics{};
  ByName<Count> others{};
};

// Whether the declaration makes no claim on the resource. That is so for an ACL that its `recorded`
// owner declares too, and for a grantee's ACL that exists already, which a claim would let the
// grantor prune.
bool leaves_owner_as_is(const ResourceDiff& diff, const std::string& recorded);

// Adds the Claim or Disown actions that belong before and after an approved resource's `actions`.
void add_ownership(const ResourceDiff& diff, const State& state, std::vector<Action>& actions);

// The action that removes the resource's owner entry, if the entry names this owner.
std::optional<Disown> disown(const ResourceKey& resource, const std::string& owner,
                             const State& state);

// Whether the topic's owner declares `replicaAssignment` or `brokers` for it. A store entry says
// so, because the commands that move replicas by hand read no manifests.
bool owner_declares_placement(const ResourceKey& resource, const State& state);

// Keeps that store entry equal to the manifest. Precondition: the rules have approved `diff`.
std::optional<StoreUpdate> placement_update(const ResourceDiff& diff, const State& state);
std::optional<StoreUpdate> forget_placement(const ResourceKey& resource, const State& state);

}  // namespace topickeeper
