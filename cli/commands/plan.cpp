#include <memory>

#include "cli/planning.h"

namespace topickeeper {
namespace {

struct PlanFlags {
  PlanningFlags planning;
  bool detailed_exitcode = false;
};

Result<Exit> run_plan(const PlanFlags& flags) {
  const auto planned = plan_from_manifests(flags.planning);
  if (!planned) return fail(planned.error());
  const Plan& plan = planned->plan;
  print_plan(plan, planned->format);
  if (!plan.refusals.empty()) return Exit::refused;
  return flags.detailed_exitcode && !plan.actions.empty() ? Exit::changes : Exit::ok;
}

}  // namespace

Command plan_command() {
  const auto given = std::make_shared<PlanFlags>();
  Flags flags;
  given->planning.declare(flags);
  flags.push_back(
      {"--detailed-exitcode", "", "Exit 2 if there are changes", &given->detailed_exitcode});
  return {"plan", "Show what would change; never writes", flags,
          [given] { return run_plan(*given); }};
}

}  // namespace topickeeper
