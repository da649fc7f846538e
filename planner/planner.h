#pragma once

#include <string>
#include <vector>

#include "cluster/state.h"
#include "planner/plan.h"
#include "spec/desired.h"
#include "spec/settings/settings.h"

namespace topickeeper {

struct PlanOptions {
  Settings settings{};              // with flags and variables already laid over the file
  std::vector<std::string> only{};  // globs; if any, other topics are left alone

  std::map<BrokerId, BrokerId> replacements{};  // old to new
  int64_t now = 0;  // milliseconds since 1970, to tell which pauses have expired
  bool rebalance = false;
  bool partial = false;                // only some of the manifests were read
  bool command_line_consents = false;  // in Kafka's commands, rules that can be allowed only warn

  bool selects(std::string_view topic) const;
  bool is_narrowed() const { return partial || !only.empty(); }
  bool allows(Rule rule) const;
  // Managed services forbid explicit assignments, so one is given only where it is needed.
  bool lets_broker_place(const TopicSpec& spec, const State& state) const;
  bool is_internal(std::string_view topic) const;
  std::set<BrokerId> drained() const;  // with those being replaced
};

// Both are pure: the same input gives the same result, with no I/O, clock or randomness.

// What `make_plan` will want to know beyond the base state.
Needs needs(const Desired& desired, const State& state, const PlanOptions& options);

// The safe actions that bring `state` to `desired`, and why any others are held back.
Plan make_plan(const Desired& desired, const State& state, const PlanOptions& options);

}  // namespace topickeeper
