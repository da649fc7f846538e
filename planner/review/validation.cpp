#include "planner/review/validation.h"

#include "planner/planner.h"
#include "planner/review/base_revision.h"

namespace topickeeper {

void Validator::check(const Desired& desired, PlanOptions options,
                      const std::optional<BaseRevision>& base, const std::string& cluster) {
  options.scope.basis = base ? PlanBasis::declared : PlanBasis::none;
  if (!base) options.consent.during_pause = true;
  const State state = base ? assumed_state(base->desired, base->settings, desired, options.settings)
                           : assumed_state({}, {}, desired, options.settings);
  const Plan plan = make_plan(desired, state, options);
  findings_.has_owners = findings_.has_owners || plan.has_owners;
  if (base && findings_.settings_changes.empty())
    findings_.settings_changes = base->settings_changes;

  const auto add = [&](auto finding, auto& list) {
    if (!seen_.insert(finding.message).second) return;
    if (!cluster.empty()) finding.message += fmt::format(" (cluster {})", cluster);
    list.push_back(std::move(finding));
  };
  for (const Refusal& refusal : plan.refusals) add(refusal, findings_.refusals);
  for (const Warning& warning : plan.warnings) add(warning, findings_.warnings);
  if (base && base->warning) add(Warning{.message = *base->warning}, findings_.warnings);
}

}  // namespace topickeeper
