#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cluster/config/release_support.h"
#include "planner/diff.h"
#include "planner/options.h"
#include "planner/ownership.h"
#include "planner/placement/disk_room.h"
#include "planner/rules/acl_coverage.h"
#include "planner/unfinished_moves.h"

namespace topickeeper {

struct RuleContext {
  const Desired& desired;
  const State& state;
  const Resumption& resumption;
  const Orphans& orphans;
  const PlanOptions& options;
  ReleaseRange releases{};

  // Maps each new topic whose name collides to the first other name, preferring a new one.
  ByName<std::string> collisions{};
  // The topics whose new partitions would exceed a budget, with the reason.
  ByName<std::string> over_budget{};
  AclCoverage existing_acls{};  // filled only if the plan creates an ACL

  // The effect of the parts of the plan that are not refused.
  BrokerDefaults defaults_after{};
  std::vector<const ResourceDiff*> approved_topics{};  // those that change, sorted by name
};

RuleContext rule_context(const Desired& desired, const State& state, const Resumption& resumption,
                         const Orphans& orphans, const PlanOptions& options,
                         std::span<const ResourceDiff> diffs);

struct RuleViolation {
  std::string message{};
  std::string hint{};
  Location where{};

  // See Refusal::key. If the rule can be waived, a waiver in the manifest has to name this key and
  // one of `live_values`, which are the ways to write the current value.
  std::string key{};
  std::vector<std::string> live_values{};
  std::optional<DataLoss> loss{};

  bool needs_explicit_waiver = false;  // the consent that a command implies is not enough
  bool was_accepted = false;           // the run that began the move accepted this loss
};

using RuleViolations = std::vector<RuleViolation>;

struct Verdict {
  std::vector<Refusal> refusals{};

  std::vector<Warning> warnings{};
  std::vector<DataLoss> accepted_losses{};
  std::vector<const RuleWaiver*> used_waivers{};

  bool destination_defaults_unknown = false;  // so a move could not be checked for data loss
};

// The rules that the run or the manifest waives for this resource, whatever the values.
std::set<Rule> allowed_rules(const ResourceDiff& diff, const RuleContext& context);

// Runs the rules on one resource's diff, except those that need more than the plan's basis.
Verdict evaluate(const ResourceDiff& diff, const RuleContext& context);

// Runs the rules that depend on where a topic's replicas go. `diff` holds the topic's other
// changes, if there are any.
Verdict evaluate_moves(const ResourceDiff& diff, std::span<const Move> moves,
                       const RuleContext& context, const DiskRoom& room = {});

}  // namespace topickeeper
