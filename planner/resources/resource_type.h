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

// What differs between the kinds of resource. Ownership, pruning, pauses, waivers and the safety
// rules work the same way for all of them.
namespace topickeeper {

struct ActionContext {
  const State& state;
  const PlanOptions& options;
  std::function<ReplicaPlacer&()> placer;
  const std::set<std::string>& changed_defaults;  // topic configs whose default the plan changes
  std::set<Rule> allowed{};                       // the rules that are waived for a delete
  std::span<const DataLoss> accepted_losses{};
  Reassign* reassign = nullptr;  // the topic's moves; `actions` may take them with std::move
  bool pruned = false;
  bool plan_adds_replicas = false;
};

struct ResourceType {
  ResourceKind kind;
  std::string_view noun;
  bool is_read_by_name = false;             // otherwise all of the kind are read at once
  bool is_pruned = true;                    // otherwise an undeclared one is only disowned
  bool sets_defaults = false;               // other resources inherit its configs
  std::string_view effect_if_undeclared{};  // for messages, such as "the quota stays"
  std::string_view effect_of_removal = "destroyed";

  void (*compare)(ResourceDiff& diff, const State& state, const Settings& settings);

  // The actions that make the change, in order.
  PlacementResult<std::vector<Action>> (*actions)(const ResourceDiff& diff,
                                                  const ActionContext& context);

  // Reasons, other than their Kafka release, why the brokers would reject the change. May be null.
  std::vector<ConfigProblem> (*check)(const ResourceDiff& diff, const State& state,
                                      const BrokerDefaults& defaults_after) = nullptr;

  // Warnings about a declaration that is not refused. May be null.
  std::vector<std::string> (*warnings)(const ResourceDiff& diff, const State& state) = nullptr;

  // A store entry of its own to keep up to date, for a declaration that is not refused. May be
  // null.
  std::optional<StoreUpdate> (*store_update)(const ResourceDiff& diff,
                                             const State& state) = nullptr;
};

std::span<const ResourceType* const> resource_types();

// Precondition: it is a kind that manifests declare.
const ResourceType& type_of(ResourceKind kind);

// Compares a declaration with `state`. The diff refers to both, so they must outlive it.
ResourceDiff diff_of(const TopicSpec& spec, const State& state, const Settings& settings);
ResourceDiff diff_of(const EntitySpec& spec, const State& state, const Settings& settings);

extern const ResourceType topic_type;
extern const ResourceType broker_type;
extern const ResourceType quota_type;
extern const ResourceType acl_type;
extern const ResourceType scram_user_type;

// `compare` and `actions` for a resource that is only a config map. Keys that match a glob in
// `kept` are not removed when the manifest omits them.
void compare_config(ResourceDiff& diff, const State& state, std::vector<std::string> kept,
                    const Settings& settings);
PlacementResult<std::vector<Action>> alter_config(const ResourceDiff& diff,
                                                  const ActionContext& context);

// The stages at which one layer of config, such as topic overrides, is set and removed.
struct LayerStages {
  WriteStage set;
  WriteStage remove;
};

// Adds `alter` to `actions`. If it changes any key for which `ordered` is true, it is given a
// stage, and the removals of such keys become a separate write.
void add_in_stages(AlterConfig alter, const std::function<bool(const std::string&)>& ordered,
                   LayerStages stages, std::vector<Action>& actions);

}  // namespace topickeeper
