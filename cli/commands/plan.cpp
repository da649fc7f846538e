#include <memory>

#include "base/os/files.h"
#include "base/text.h"
#include "cli/base_revision.h"
#include "cli/planning.h"
#include "cli/terminal.h"
#include "planner/commands/generate.h"
#include "planner/review/base_revision.h"
#include "planner/review/saved_plan.h"

namespace topickeeper {
namespace {

struct PlanFlags {
  PlanningFlags planning;
  bool detailed_exitcode = false;
  bool comment = false;
  std::string base;
  std::string out;
  std::string reassignment_out;
};

Result<void> compare_with_base(const PlanFlags& flags, const ManifestRun& run, Session& planned) {
  const auto base = load_base_revision(flags.base, run.workspace);
  if (!base) return fail(base.error());
  auto options = flags.planning.options.over(base->settings);
  if (!options) return fail(options.error());
  Session before{
      .options = std::move(*options), .connection = planned.connection, .state = planned.state};
  if (auto made = before.make(base->desired); !made) return made;
  planned.plan = with_origins({run.desired, planned.options, planned.plan},
                              {base->desired, before.options, before.plan}, base->problem);
  return {};
}

Result<Session> plan_and_save(const PlanFlags& flags, ManifestRun& run) {
  Result<Session> planned = plan_from_manifests(flags.planning, run);
  if (!planned) return planned;
  Result<void> done;
  if (!flags.base.empty()) done = compare_with_base(flags, run, *planned);
  if (done && !flags.out.empty())
    done = write_file(flags.out, encode(save_plan(planned->plan, planned->state)));
  if (done && !flags.reassignment_out.empty()) {
    done = write_file(flags.reassignment_out, to_reassignment_file(planned_targets(planned->plan)));
  }
  if (!done) return fail(done.error());
  return planned;
}

Result<Exit> run_plan(const PlanFlags& flags) {
  const auto format = flags.planning.cluster.output.format();
  if (!format) return fail(format.error());
  ManifestRun run;
  const auto planned = plan_and_save(flags, run);
  Review review{.cluster = flags.planning.cluster.workspace.cluster,
                .diagnostics = run.workspace.diagnostics};
  if (planned) {
    review.plan = &planned->plan;
    print_review(review, *format);
  } else if (!has_errors(review.diagnostics)) {
    review.diagnostics.push_back(
        {Severity::error, {}, planned.error().message, planned.error().hint});
  }
  // Errors are posted too, or the last plan that worked would go on being shown.
  const auto posted = flags.comment ? post_review(review, environment) : "";
  if (!posted) print_error(posted.error());
  if (posted && flags.comment) print_message(printable(*posted) + "\n");

  if (!planned) return fail(planned.error());
  if (!posted) return Exit::error;
  if (has_own_refusals(planned->plan)) return Exit::refused;
  return flags.detailed_exitcode && has_own_actions(planned->plan) ? Exit::changes : Exit::ok;
}

}  // namespace

Command plan_command() {
  const auto given = std::make_shared<PlanFlags>();
  Flags flags;
  given->planning.declare(flags);
  given->planning.cluster.connection.declare_snapshot(flags);
  flags.insert(
      flags.end(),
      {
          {"--detailed-exitcode", "", "Exit 2 if there are changes", &given->detailed_exitcode},
          {"--base", "REF", "Tell what this git branch changes from what was already there",
           &given->base},
          {"--comment", "", "Keep a comment on the pull or merge request up to date",
           &given->comment},
          {"--out", "FILE", "Also save the plan, for apply --plan", &given->out},
          {"--reassignment-out", "FILE", "Also write the moves as Kafka's reassignment JSON",
           &given->reassignment_out},
      });
  return {"plan", "Show what would change; never writes", flags,
          [given] { return run_plan(*given); }};
}

}  // namespace topickeeper
