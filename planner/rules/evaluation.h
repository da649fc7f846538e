#pragma once

#include <set>
#include <string>
#include <vector>

#include "planner/rules/rules.h"

// Runs the rules over a whole plan, whose parts depend on each other through the brokers' defaults.
namespace topickeeper {

// One declared resource on its way through the pipeline.
struct Evaluated {
  ResourceDiff& diff;
  Verdict verdict{};

  bool is_approved() const { return verdict.refusals.empty(); }
};

struct Evaluation {
  std::vector<Evaluated> resources{};
  std::vector<Refusal> postponed{};          // moves and growth taken out of approved diffs
  std::set<std::string> changed_defaults{};  // the topic configs that safety depends on
};

// The overrides that topics declare, and will not get in this plan. Consent to a lower default is
// for the topics that are meant to inherit it, so such a default has to wait for them.
class WithheldOverrides {
 public:
  // Of a topic that is refused or paused.
  void add(const ResourceDiff& diff);

  // Why a default with these accepted losses has to wait. Empty if it need not.
  std::string why_wait(std::span<const DataLoss> losses) const;
  bool hold_back(const Action& action) const;

 private:
  ByName<std::set<std::string>> topics_;  // by key
};

// Leaves in `context` the defaults and topics that are approved.
Evaluation evaluate_all(std::vector<ResourceDiff>& diffs, const WithheldOverrides& withheld,
                        RuleContext& context);

// Without a cluster nothing can be placed, but a `replicaAssignment` names its destinations.
void evaluate_declared_moves(Evaluated& one, const RuleContext& context);

}  // namespace topickeeper
