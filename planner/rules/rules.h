#pragma once

#include <set>
#include <string>
#include <vector>

#include "planner/diff.h"
#include "planner/moves/resume.h"
#include "planner/ownership.h"
#include "planner/planner.h"

namespace topickeeper {

// What the rules see besides the one topic's diff.
struct RuleContext {
  const State& state;
  const Resumption& resumption;
  const Orphans& orphans;
  const PlanOptions& options;
  // For each new topic whose name collides, the first other such name, new or else live.
  ByName<std::string> collisions{};
};

RuleContext rule_context(const State& state, const Resumption& resumption, const Orphans& orphans,
                         const PlanOptions& options, const std::vector<TopicDiff>& diffs);

// One reason for a rule to hold a topic back.
struct Objection {
  std::string message{};
  std::string hint{};
  Location where{};
  // Set where consent on the topic must name a config: its key, and the spellings of the live
  // value.
  std::string key{};
  std::vector<std::string> live_values{};
  bool needs_named_consent = false;  // typing the command is not enough
};

using Objections = std::vector<Objection>;

struct Verdict {
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};  // for what consent lets through

  // Files each objection as one or the other.
  void add(const ResourceKey& resource, Rule rule, Objections objections,
           const std::vector<Allowance>& allowed, const PlanOptions& options);
};

// The pattern, of `protect` or built in, that keeps the topic from ever being deleted.
std::optional<std::string> protecting_pattern(std::string_view topic, const Settings& settings);

// Runs every rule over one topic's diff.
Verdict judge(const TopicDiff& diff, const RuleContext& context);

}  // namespace topickeeper
