#include <memory>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/base_revision.h"
#include "cli/planning.h"
#include "cli/terminal.h"
#include "planner/review/base_revision.h"
#include "report/json/plan.h"
#include "report/text/diagnostics.h"

namespace topickeeper {
namespace {

struct ValidateFlags {
  WorkspaceFlags workspace;
  OutputFlags output;
  PlanOptionFlags options;
  std::string base;
};

// Adds what is not in `all` already, saying which cluster it is about.
template <typename Item>
void add_new_items(std::vector<Item> found, const std::string& cluster, std::set<std::string>& seen,
                   std::vector<Item>& all) {
  for (Item& item : found) {
    if (!seen.insert(item.message).second) continue;
    if (!cluster.empty()) item.message += fmt::format(" (cluster {})", cluster);
    all.push_back(std::move(item));
  }
}

struct Checked {
  Plan plan;
  std::string base_problem{};
};

Result<Checked> check_cluster(const ValidateFlags& flags, const Workspace& workspace,
                              const Desired& desired) {
  auto options = flags.options.over(workspace.settings);
  if (!options) return fail(options.error());
  if (flags.base.empty()) {
    options->scope.basis = PlanBasis::none;
    options->consent.during_pause = true;
    return Checked{make_plan(desired, assumed_state({}, {}, desired, options->settings), *options)};
  }
  options->scope.basis = PlanBasis::declared;
  return load_base_revision(flags.base, workspace).map([&](const BaseRevision& base) {
    const State state = assumed_state(base.desired, base.settings, desired, options->settings);
    return Checked{make_plan(desired, state, *options), base.problem};
  });
}

// Each cluster has its own policy and its own differences.
Result<Plan> check_every_cluster(const ValidateFlags& flags, const Workspace& workspace,
                                 const Desired& desired) {
  std::set<std::string> clusters = desired.clusters;
  for (const auto& [name, settings] : workspace.request.settings.clusters) clusters.insert(name);
  const bool can_read_again = !contains(flags.workspace.paths, "-");
  Plan all;
  std::set<std::string> seen;
  const auto add = [&](Checked checked, const std::string& cluster) {
    add_new_items(std::move(checked.plan.refusals), cluster, seen, all.refusals);
    add_new_items(std::move(checked.plan.warnings), cluster, seen, all.warnings);
    if (!checked.base_problem.empty())
      add_new_items({Warning{{}, checked.base_problem}}, cluster, seen, all.warnings);
  };
  if (!flags.workspace.cluster.empty() || clusters.empty() || !can_read_again) {
    return check_cluster(flags, workspace, desired).map([&](Checked checked) {
      add(std::move(checked), "");
      return all;
    });
  }
  for (const std::string& cluster : clusters) {
    WorkspaceFlags narrowed = flags.workspace;
    narrowed.cluster = cluster;
    Workspace own = open_workspace(narrowed);
    const Desired declared = load_desired(own);
    auto checked = check_cluster(flags, own, declared);
    if (!checked) return fail(checked.error());
    add(std::move(*checked), cluster);
  }
  return all;
}

Result<Exit> run_validate(const ValidateFlags& flags) {
  const auto format = flags.output.format();
  if (!format) return fail(format.error());
  Workspace workspace = open_workspace(flags.workspace);
  workspace.request.check_every_cluster = true;
  const Desired desired = load_desired(workspace);
  const bool loads = !has_errors(workspace.diagnostics);
  const auto checked = loads ? check_every_cluster(flags, workspace, desired) : Plan();
  if (!checked) return fail(checked.error());

  if (*format == Format::json) {
    // With errors, the topics that did load would be a misleading part.
    print_result(validation_json(loads ? desired : Desired(), workspace.diagnostics, *checked));
  } else if (*format != Format::text) {
    print_review(
        {flags.workspace.cluster, loads ? &*checked : nullptr, {}, workspace.diagnostics, true},
        *format);
  } else {
    print_diagnostics(workspace.diagnostics);
    for (const Warning& warning : checked->warnings)
      print_diagnostics({{Severity::warning, {}, warning.message}});
    for (const Refusal& refusal : checked->refusals)
      print_result(refusal_text(refusal, result_style()));
    if (loads && checked->refusals.empty())
      print_result(fmt::format("Valid: {}.\n", describe_contents(desired)));
  }
  if (!loads) return Exit::error;
  return checked->refusals.empty() ? Exit::ok : Exit::refused;
}

}  // namespace

Command validate_command() {
  const auto given = std::make_shared<ValidateFlags>();
  Flags flags = {
      {"--base", "REF", "Also catch a shrink or data loss since this git revision", &given->base},
      allow_flag(given->options.allow)};
  given->workspace.declare_paths(flags);
  given->workspace.declare_settings(flags);
  given->output.declare(flags);
  return {"validate", "Check manifests and the policy, with no cluster", flags,
          [given] { return run_validate(*given); }};
}

}  // namespace topickeeper
