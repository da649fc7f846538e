#include <memory>

#include "cli/execution.h"
#include "cli/terminal.h"
#include "report/text.h"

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
  // Even with nothing to write: what was read may not be the live cluster.
  if (planned->state.write_block) return fail(*planned->state.write_block);

  const Plan& plan = planned->plan;
  const bool asks = !flags.yes && !plan.actions.empty();
  if (planned->format != Format::json) {
    print_plan(plan, planned->format);
  } else if (asks) {
    print_message(plan_text(plan, message_style()));
  }
  if (asks && !ask("Apply these changes?")) return fail("not approved; nothing was changed");
  return execute(std::move(*planned), flags.execution);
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
