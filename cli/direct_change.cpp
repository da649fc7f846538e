#include "cli/direct_change.h"

#include "planner/commands/topics.h"
#include "report/text/diagnostics.h"

namespace topickeeper {

void DirectChangeFlags::declare(Flags& flags) {
  cluster.declare(flags);
  flags.push_back(allow_flag(allow));
  execution.declare_no_wait(flags);
}

Result<Session> DirectChangeFlags::open(Context& context,
                                        const std::optional<ListingRequest>& listing) const {
  auto session = open_command_session(context, cluster, listing);
  if (!session) return session;
  if (auto allowed = apply_allow_flag(allow, session->options.settings); !allowed)
    return fail(allowed.error());
  return session;
}

Result<Plan> plan_direct_change(Session& session, const Desired& desired) {
  if (auto known = check_config_keys(desired, session.state); !known) return fail(known.error());
  session.options.scope = scope_of(desired);
  return session.plan(desired);
}

Result<Exit> execute_direct_change(const Session& session, Plan plan,
                                   const DirectChangeFlags& flags, const std::string& success) {
  const Printer& printer = session.context.printer;
  for (const Warning& warning : plan.warnings) printer.warning(warning.message);
  for (const Refusal& refusal : plan.refusals)
    printer.message(refusal_text(refusal, printer.message_style()));
  return session.execute(std::move(plan), flags.execution, success);
}

}  // namespace topickeeper
