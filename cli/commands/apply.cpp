#include <memory>

#include "cli/execution.h"
#include "cli/terminal.h"

namespace topickeeper {
namespace {

struct ApplyFlags {
  PlanningFlags planning;
  ExecutionFlags execution;
  bool yes = false;
};

Result<Exit> run_apply(const ApplyFlags& flags) {
  if (!flags.yes && !can_ask()) {
    return fail(Error{"apply needs approval, and there is no terminal to ask at",
                      "pass --yes to approve in advance"});
  }
  auto planned = plan_from_manifests(flags.planning);
  if (!planned) return fail(planned.error());
  return approve_and_execute(std::move(*planned), flags.execution, !flags.yes);
}

}  // namespace

Command apply_command() {
  const auto given = std::make_shared<ApplyFlags>();
  Flags flags;
  given->planning.declare(flags);
  given->execution.declare(flags);
  flags.push_back({"--yes", "", "Do not ask for approval", &given->yes});
  return {"apply", "Show the plan, ask, carry it out and wait for Kafka", flags,
          [given] { return run_apply(*given); }};
}

}  // namespace topickeeper
