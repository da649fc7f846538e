
#include "base/lookup.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "planner/review/validation.h"
#include "spec/base_revision.h"
#include "spec/selection.h"
#include "spec/source/disk_tree.h"

namespace topickeeper {
namespace {

struct ValidateFlags {
  WorkspaceFlags workspace;
  OutputFlags output;
  PlanOptionFlags options;
  std::string base;
  PlanOptionFlags selection;  // --owner only selects here, and records no owner
};

// An error in an owner's manifests is added to the workspace's diagnostics like any other.
Result<Desired> load_selected(const ValidateFlags& flags, Workspace& workspace) {
  return flags.selection.select_owners(workspace).map([&] {
    Desired desired = load_desired(workspace);
    std::ranges::move(owners_errors(desired), std::back_inserter(workspace.diagnostics));
    return desired;
  });
}

Result<void> validate_cluster(const ValidateFlags& flags, const Workspace& workspace,
                              const Desired& desired, const std::string& label, BaseLoader& bases,
                              Validator& validator) {
  auto options = flags.options.with_settings(workspace.settings);
  if (!options) return fail(options.error());
  std::optional<BaseRevision> base;
  if (!flags.base.empty()) {
    auto loaded = bases.load(workspace);
    if (!loaded) return fail(loaded.error());
    base = std::move(*loaded);
  }
  validator.check(desired, std::move(*options), base, label);
  return {};
}

// The first load has reported the errors that do not depend on the cluster. With `owners` it has
// covered only one cluster's.
Result<Desired> load_cluster(const ValidateFlags& flags, Workspace& workspace, bool has_owners,
                             const FileTree& tree, ClusterLoader& loader) {
  if (auto selected = flags.selection.select_owners(workspace); !selected)
    return fail(selected.error());
  auto loaded = loader.load(tree, workspace.request);
  if (!loaded) return fail(loaded.error());
  Diagnostics problems = std::move(loaded->diagnostics);
  if (has_owners) {
    std::ranges::move(owners_errors(loaded->desired), std::back_inserter(problems));
  } else {
    spec::DiagnosticCollector collector;
    spec::check_total_replicas(loaded->desired, workspace.request, collector);
    problems = std::move(collector).sorted();
  }
  if (has_errors(problems))
    return fail("on cluster {}: {}", *workspace.request.cluster, first_error(problems).message);
  return std::move(loaded->desired);
}

// Each cluster has its own policy and overrides.
Result<void> validate_every_cluster(const ValidateFlags& flags, Workspace& workspace,
                                    const Desired& desired, Validator& validator) {
  std::set<std::string> clusters = desired.clusters;
  for (const auto& [name, settings] : workspace.request.settings.clusters) clusters.insert(name);
  BaseLoader bases(flags.base);
  const bool reads_standard_input = contains(flags.workspace.paths, "-");
  if (!flags.workspace.cluster.empty() || clusters.empty() || reads_standard_input)
    return validate_cluster(flags, workspace, desired, "", bases, validator);
  const DiskTree tree;
  ClusterLoader loader;
  for (const std::string& cluster : clusters) {
    workspace.choose_cluster(cluster);
    const auto declared = load_cluster(flags, workspace, !desired.owners.empty(), tree, loader);
    if (!declared) return fail(declared.error());
    if (auto done = validate_cluster(flags, workspace, *declared, cluster, bases, validator); !done)
      return done;
  }
  return {};
}

Result<Exit> run_validate(Context& context, const ValidateFlags& flags) {
  const auto view = flags.output.open(context);
  if (!view) return fail(view.error());
  Workspace workspace = open_workspace(flags.workspace);
  workspace.request.check_every_cluster = true;
  const auto loaded = load_selected(flags, workspace);
  if (!loaded) return fail(loaded.error());
  const Desired& desired = *loaded;
  Review review{.cluster = flags.workspace.cluster,
                .diagnostics = workspace.diagnostics,
                .validation_only = true};
  if (has_errors(workspace.diagnostics)) {
    // Showing only the topics that did load would be misleading.
    (*view)->show_validation(review, {});
    return Exit::error;
  }
  Validator validator;
  if (auto done = validate_every_cluster(flags, workspace, desired, validator); !done)
    return fail(done.error());
  review.plan = &validator.findings();
  (*view)->show_validation(review, desired);
  return review.plan->refusals.empty() ? Exit::ok : Exit::refused;
}

}  // namespace

Command validate_command() {
  const auto given = std::make_shared<ValidateFlags>();
  Flags flags = {
      {"--base", "REF", "Also catch a shrink or data loss since this git revision", &given->base},
      allow_flag(given->options.allow),
      owner_flag(given->selection.owners)};
  given->workspace.declare_paths(flags);
  given->workspace.declare_settings(flags);
  given->output.declare(flags);
  return {"validate", "Check manifests and the policy, with no cluster", flags,
          [given](Context& context) { return run_validate(context, *given); }};
}

}  // namespace topickeeper
