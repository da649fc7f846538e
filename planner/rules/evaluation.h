#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "planner/rules/rules.h"

// Runs the rules on a whole plan. Its resources depend on each other through the brokers' defaults.
namespace topickeeper {

struct EvaluatedDiff {
  ResourceDiff& diff;
  Verdict verdict{};

  bool is_approved() const { return verdict.refusals.empty(); }
};

struct Evaluation {
  std::vector<EvaluatedDiff> resources{};
  std::vector<Refusal> postponed{};          // moves and new partitions removed from approved diffs
  std::set<std::string> changed_defaults{};  // safety-related topic configs whose default changes
};

// The overrides that topics declare but will not get in this plan. A waiver for a lower default
// covers only the topics that are meant to inherit it, so that default has to wait for these.
class WithheldOverrides {
 public:
  // Call this for each topic that is refused or paused.
  void add(const ResourceDiff& diff);

  // The reason why a default with these accepted losses has to wait, if it does.
  std::optional<std::string> why_wait(std::span<const DataLoss> losses) const;
  bool hold_back(const Action& action) const;

 private:
  ByName<std::set<std::string>> topics_;  // by config key
};

// Also sets `context.defaults_after` and `context.approved_topics` to what is approved.
Evaluation evaluate_all(std::vector<ResourceDiff>& diffs, const WithheldOverrides& withheld,
                        RuleContext& context);

// For a plan without a cluster. Nothing can be placed then, but a `replicaAssignment` names its
// destinations, so those moves can still be checked.
void evaluate_declared_moves(EvaluatedDiff& item, const RuleContext& context);

}  // namespace topickeeper
