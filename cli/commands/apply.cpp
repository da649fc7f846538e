#include <memory>

#include "base/text_decoding.h"
#include "cli/session.h"
#include "planner/review/saved_plan.h"
#include "reconciler/executor/single_run.h"

namespace topickeeper {
namespace {

struct ApplyFlags {
  PlanningFlags planning;
  ExecutionFlags execution;
  std::string plan_file;
  bool yes = false;
};

Result<Exit> apply_saved_plan(Context& context, const ApplyFlags& flags, Approval approval) {
  const auto data = read_text_file(flags.plan_file, max_stored_file_size);
  if (!data) return fail(data.error());
  auto saved = decode_saved_plan(*data);
  if (!saved) {
    return fail("{} is not a saved plan that can be used: {}", flags.plan_file,
                saved.error().message);
  }
  const ClusterFlags& cluster = flags.planning.cluster;
  const auto view = cluster.output.open(context);
  if (!view) return fail(view.error());
  const auto settings = cluster.workspace.read_settings(context.printer);
  if (!settings) return fail(settings.error());
  auto session = open_session(context, *view, cluster.connection, {.settings = *settings});
  if (!session) return fail(session.error());
  session->state.figures.capacities = saved->capacities;
  const auto current =
      check_plan_is_current(session->connection.backend, *saved, session->state, session->options);
  if (!current) return fail(current.error());
  return session->approve_and_execute(std::move(saved->plan), flags.execution, approval);
}

Result<Exit> apply_manifests(Context& context, const ApplyFlags& flags, Approval approval) {
  const auto view = flags.planning.cluster.output.open(context);
  if (!view) return fail(view.error());
  Workspace workspace = open_workspace(flags.planning.cluster.workspace);
  auto planned = plan_manifests(context, *view, flags.planning, workspace, PlanPurpose::apply);
  if (!planned) return fail(planned.error());
  return planned->session.approve_and_execute(std::move(planned->plan), flags.execution, approval);
}

Result<Exit> run_apply(Context& context, const ApplyFlags& flags) {
  if (!flags.yes && !context.can_prompt) {
    return fail(Error{"apply needs approval, and there is no terminal to ask at",
                      "pass --yes to approve in advance"});
  }
  const Approval approval = flags.yes ? Approval::given : Approval::ask;
  return flags.plan_file.empty() ? apply_manifests(context, flags, approval)
                                 : apply_saved_plan(context, flags, approval);
}

}  // namespace

Command apply_command() {
  const auto given = std::make_shared<ApplyFlags>();
  Flags planning_only;
  given->planning.cluster.workspace.declare_paths(planning_only);
  given->planning.options.declare(planning_only);
  Flag saved{"--plan", "FILE", "Carry out exactly the plan that plan --out saved",
             &given->plan_file};
  for (const Flag& flag : planning_only) saved.excludes.push_back(flag.name);

  Flags flags;
  given->planning.declare(flags);
  given->execution.declare(flags);
  given->execution.declare_secrets_dir(flags);
  flags.push_back({"--rollback-out", "FILE",
                   "First save the assignment before the moves, as Kafka's reassignment JSON",
                   &given->execution.rollback_file});
  flags.insert(flags.end(), {saved, {"--yes", "", "Do not ask for approval", &given->yes}});
  return {"apply", "Show the plan, ask, carry it out and wait for Kafka", flags,
          [given](Context& context) { return run_apply(context, *given); }};
}

}  // namespace topickeeper
