#include <memory>

#include "base/os/files.h"
#include "cli/execution.h"
#include "cli/terminal.h"
#include "planner/review/saved_plan.h"

namespace topickeeper {
namespace {

struct ApplyFlags {
  PlanningFlags planning;
  ExecutionFlags execution;
  std::string plan_file;
  bool yes = false;
};

Result<Session> load_saved_plan(const ApplyFlags& flags) {
  const auto data = read_file(flags.plan_file, largest_stored_file);
  if (!data) return fail(data.error());
  auto saved = decode_saved_plan(*data);
  if (!saved)
    return fail("{} is not a saved plan that can be used: {}", flags.plan_file,
                saved.error().message);
  const ClusterFlags& cluster = flags.planning.cluster;
  const auto format = cluster.output.format();
  if (!format) return fail(format.error());
  auto job = settings_alone(cluster.workspace).and_then([&](Settings settings) {
    return read_cluster_for(cluster.connection, *format, {.settings = std::move(settings)});
  });
  if (!job) return job;
  if (auto current = job->check_still_current(*saved); !current) return fail(current.error());
  job->plan = std::move(saved->plan);
  return job;
}

// The manifests are let go of, and leave their memory to the executor.
Result<Session> plan_anew(const ApplyFlags& flags) {
  ManifestRun run;
  return plan_from_manifests(flags.planning, run);
}

Result<Exit> run_apply(const ApplyFlags& flags) {
  if (!flags.yes && !can_ask()) {
    return fail(Error{"apply needs approval, and there is no terminal to ask at",
                      "pass --yes to approve in advance"});
  }
  auto planned = flags.plan_file.empty() ? plan_anew(flags) : load_saved_plan(flags);
  if (!planned) return fail(planned.error());
  return approve_and_execute(std::move(*planned), flags.execution, !flags.yes);
}

}  // namespace

Command apply_command() {
  const auto given = std::make_shared<ApplyFlags>();
  Flags shaping;
  given->planning.cluster.workspace.declare_paths(shaping);
  given->planning.options.declare(shaping);
  Flag saved{"--plan", "FILE", "Carry out exactly the plan that plan --out saved",
             &given->plan_file};
  for (const Flag& flag : shaping) saved.excludes.push_back(flag.name);

  Flags flags;
  given->planning.declare(flags);
  given->execution.declare(flags);
  flags.insert(flags.end(), {saved, {"--yes", "", "Do not ask for approval", &given->yes}});
  return {"apply", "Show the plan, ask, carry it out and wait for Kafka", flags,
          [given] { return run_apply(*given); }};
}

}  // namespace topickeeper
