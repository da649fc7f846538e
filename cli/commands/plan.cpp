#include <memory>
#include <utility>

#include "base/os/files.h"
#include "base/text.h"
#include "cli/session.h"
#include "integrations/pull_request/post.h"
#include "planner/commands/generate.h"
#include "planner/review/base_revision.h"
#include "planner/review/saved_plan.h"
#include "reconciler/executor/single_run.h"
#include "spec/base_revision.h"
#include "spec/owners/load.h"
#include "spec/source/disk_tree.h"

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

// Plans the base revision against the same cluster, to tell which changes come from the branch.
Result<Plan> compare_with_base(const PlanFlags& flags, const Workspace& workspace,
                               const ManifestPlan& branch) {
  const auto base = BaseLoader(flags.base).load(workspace);
  if (!base) return fail(base.error());
  const auto options = flags.planning.options.with_settings(base->settings);
  if (!options) return fail(options.error());
  State state = branch.session.state;
  const auto base_plan =
      read_facts_and_plan(branch.session.connection.backend, base->desired, state, *options);
  if (!base_plan) return fail(base_plan.error());
  Plan plan = with_origins({branch.desired, branch.session.options, branch.plan},
                           {base->desired, *options, *base_plan}, base->warning);
  plan.settings_changes = base->settings_changes;
  return plan;
}

Result<Plan> plan_and_save(Context& context, const std::shared_ptr<View>& view,
                           const PlanFlags& flags, Workspace& workspace) {
  auto planned = plan_manifests(context, view, flags.planning, workspace, PlanPurpose::review);
  if (!planned) return fail(planned.error());
  Result<Plan> plan = flags.base.empty() ? Result<Plan>(std::move(planned->plan))
                                         : compare_with_base(flags, workspace, *planned);
  if (!plan) return plan;
  Result<void> saved;
  if (!flags.out.empty())
    saved = write_file(flags.out, encode(save_plan(*plan, planned->session.state)));
  if (saved && !flags.reassignment_out.empty())
    saved = write_file(flags.reassignment_out, to_reassignment_file(planned_targets(*plan)));
  if (!saved) return fail(saved.error());
  return plan;
}

// Runs that act for different owners have comments of their own.
void name_owners(const PlanOptionFlags& flags, const Workspace& workspace, Review& review) {
  const Settings& settings = workspace.settings;
  std::set<std::string> names = flags.owner_names();
  if (names.empty() && !settings.owner.empty()) names = {settings.owner};
  if (!workspace.request.paths.empty() && !settings.owners.empty()) {
    // The flags are applied here too, because settings with errors have not had them applied.
    const std::set<std::string> flagged = std::exchange(names, {});
    for (const auto& [name, files] : select_owner_paths(DiskTree(), workspace.request, settings)
                                         .value_or(ByName<OwnerFiles>())) {
      if (files.is_selected && (flags.owners.empty() || flagged.contains(name))) names.insert(name);
    }
    if (names.empty()) names = flagged;
  }
  review.owners = join(std::vector(names.begin(), names.end()), ",");
  review.has_all_owners = !settings.owners.empty() && flags.owners.empty() &&
                          (names.empty() || names.size() == settings.owners.size());
}

// Returns whether it worked.
bool post_comment(const Context& context, const Review& review) {
  const auto posted = post_review(review, context.environment);
  if (posted) {
    context.printer.message(printable(*posted) + "\n");
  } else {
    context.printer.error(posted.error());
  }
  return posted.has_value();
}

Result<Exit> run_plan(Context& context, const PlanFlags& flags) {
  const ClusterFlags& cluster = flags.planning.cluster;
  const auto view = cluster.output.open(context);
  if (!view) return fail(view.error());
  Workspace workspace = open_workspace(cluster.workspace);
  const auto plan = plan_and_save(context, *view, flags, workspace);
  Review review{.cluster = cluster.workspace.cluster, .diagnostics = workspace.diagnostics};
  name_owners(flags.planning.options, workspace, review);
  if (plan) {
    review.plan = &*plan;
    (*view)->show_review(review);
  } else if (!has_errors(review.diagnostics)) {
    review.diagnostics.push_back({Severity::error, {}, plan.error().message, plan.error().hint});
  }
  // Errors are posted too. Otherwise the comment would still show the last plan that worked.
  const bool comment_failed = flags.comment && !post_comment(context, review);

  if (!plan) return fail(plan.error());
  if (comment_failed || has_own_errors(*plan)) return Exit::error;
  if (has_own_refusals(*plan)) return Exit::refused;
  return flags.detailed_exitcode && has_own_actions(*plan) ? Exit::changes : Exit::ok;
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
          [given](Context& context) { return run_plan(context, *given); }};
}

}  // namespace topickeeper
