#include <memory>

#include "base/files.h"
#include "cli/planning.h"
#include "planner/moves/generate.h"

namespace topickeeper {
namespace {

struct PlanFlags {
  PlanningFlags planning;
  bool detailed_exitcode = false;
  std::string reassignment_out;
};

Result<Exit> run_plan(const PlanFlags& flags) {
  const auto planned = plan_from_manifests(flags.planning);
  if (!planned) return fail(planned.error());
  const Plan& plan = planned->plan;
  if (!flags.reassignment_out.empty()) {
    const auto written =
        write_file(flags.reassignment_out, to_reassignment_file(planned_targets(plan)));
    if (!written) return fail(written.error());
  }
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
  flags.push_back({"--reassignment-out", "FILE",
                   "Also write the moves as Kafka's reassignment JSON", &given->reassignment_out});
  return {"plan", "Show what would change; never writes", flags,
          [given] { return run_plan(*given); }};
}

}  // namespace topickeeper
