#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/config/release_support.h"
#include "planner/diff.h"
#include "planner/options.h"
#include "planner/ownership.h"
#include "planner/reassignment/resume.h"

namespace topickeeper {

// What the rules see besides the one resource's diff.
struct RuleContext {
  const State& state;
  const Resumption& resumption;
  const Orphans& orphans;
  const PlanOptions& options;
  ReleaseRange releases{};

  // For each new topic whose name collides, the first other such name, new or else live.
  ByName<std::string> collisions{};

  // The rest of the plan, as far as it is not refused.
  BrokerDefaults defaults_after{};
  std::vector<const ResourceDiff*> approved_topics{};  // those that change, by name
};

RuleContext rule_context(const State& state, const Resumption& resumption, const Orphans& orphans,
                         const PlanOptions& options, std::span<const ResourceDiff> diffs);

// One reason for a rule to hold a resource back.
struct RuleViolation {
  std::string message{};
  std::string hint{};
  Location where{};

  // Set where an entry's consent must name a config: its key, and the spellings of the live value.
  std::string key{};
  std::vector<std::string> live_values{};
  std::optional<DataLoss> loss{};

  bool needs_named_consent = false;  // typing the command is not enough
  bool was_accepted = false;         // by the run that began the move
};

using RuleViolations = std::vector<RuleViolation>;

struct Verdict {
  std::vector<Refusal> refusals{};

  // What consent lets through.
  std::vector<Warning> warnings{};
  std::vector<DataLoss> accepted_losses{};
  std::vector<const RuleWaiver*> used_consent{};
};

// The pattern, of `protect` or built in, that keeps the topic from ever being deleted.
std::optional<std::string> protecting_pattern(std::string_view topic, const Settings& settings);

// The rules that the run or the entry lifts whatever the values.
std::set<Rule> allowed_rules(const ResourceDiff& diff, const RuleContext& context);

// Runs every rule that has its facts over one resource's diff.
Verdict evaluate(const ResourceDiff& diff, const RuleContext& context);

// Runs the rules that depend on where a topic's replicas go. `diff` holds the changes that are made
// to the topic beside the moves, which may be none.
Verdict evaluate_moves(const ResourceDiff& diff, std::span<const Move> moves,
                       const RuleContext& context);

}  // namespace topickeeper
