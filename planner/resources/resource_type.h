#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/diff.h"
#include "planner/options.h"
#include "planner/placement/replica_placer.h"
#include "planner/plan.h"

// All that the planner knows of each kind of resource. Ownership, pruning, pauses, consent and the
// safety rules are the same for every one.
namespace topickeeper {

// What one approved diff's actions are made from.
struct ActionContext {
  const State& state;
  const PlanOptions& options;
  ReplicaPlacer& placer;
  const std::set<std::string>& changed_defaults;  // topic configs, by this plan
  std::set<Rule> allowed{};                       // for this resource
  std::span<const DataLoss> accepted_losses{};
  Reassign* reassign = nullptr;  // the topic's moves, which may be moved from
  bool pruned = false;
  bool plan_adds_replicas = false;
};

struct ResourceType {
  ResourceKind kind;
  std::string_view noun;
  bool is_read_by_name = false;  // otherwise all of the kind are read at once
  bool is_pruned = true;         // otherwise one that is no longer declared is only released
  bool sets_defaults = false;    // for other resources
  std::string_view effect_if_undeclared{};  // what remains of one that is no longer declared
  std::string_view effect_of_removal = "destroyed";

  // Fills in how the declaration differs from `state`.
  void (*compare)(ResourceDiff& diff, const State& state, const Settings& settings);

  // What makes the change, in order.
  PlacementResult<std::vector<Action>> (*actions)(const ResourceDiff& diff,
                                                  const ActionContext& context);

  // Why the brokers cannot take the change, besides their release. May be null.
  std::vector<ConfigProblem> (*check)(const ResourceDiff& diff, const State& state,
                                      const BrokerDefaults& defaults_after) = nullptr;

  // Warnings about a declaration that is not refused. May be null.
  std::vector<std::string> (*advise)(const ResourceDiff& diff, const State& state) = nullptr;
};

std::span<const ResourceType* const> resource_types();

// Precondition: it is a kind that manifests declare.
const ResourceType& type_of(ResourceKind kind);

// One file each.
extern const ResourceType topic_type;
extern const ResourceType broker_type;
extern const ResourceType quota_type;
extern const ResourceType acl_type;

// For a resource that is only a config map. `kept` are globs of keys that an omission leaves alone.
void compare_config(ResourceDiff& diff, const State& state, std::vector<std::string> kept,
                    const Settings& settings);
PlacementResult<std::vector<Action>> alter_config(const ResourceDiff& diff,
                                                  const ActionContext& context);

// The stages at which a layer of config is written.
struct LayerStages {
  WriteStage set;
  WriteStage remove;
};

// Adds `alter` to `actions`. If it concerns any of `ordered`, it gets its stage, and the removals
// of those keys get a write of their own.
void add_in_stages(AlterConfig alter, const std::function<bool(const std::string&)>& ordered,
                   LayerStages stages, std::vector<Action>& actions);

}  // namespace topickeeper
