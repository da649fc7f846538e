#include "cli/planning.h"

#include <algorithm>

#include "base/text.h"

namespace topickeeper {
namespace {

Result<PlanOptions> plan_options(const PlanningFlags& flags, Settings settings) {
  for (const std::string& names : flags.allow) {
    for (const std::string_view name : split(names, ',')) {
      const auto rule = parse_allowed_rule(trim(name));
      if (!rule) return fail(Error{"--allow: " + rule.error().message, rule.error().hint});
      settings.allow.insert(*rule);
    }
  }
  return PlanOptions{std::move(settings), flags.only};
}

}  // namespace

void PlanningFlags::declare(Flags& flags) {
  workspace.declare_paths(flags);
  workspace.declare_settings(flags);
  connection.declare(flags);
  output.declare(flags);
  flags.push_back(
      {"--allow", "RULE", "Consent to what a safety rule refuses (repeatable)", &allow, true});
  flags.push_back(
      {"--only", "GLOB", "Leave alone the topics that do not match (repeatable)", &only, true});
}

Result<Planned> plan_from_manifests(const PlanningFlags& flags) {
  const auto format = flags.output.format();
  if (!format) return fail(format.error());
  Workspace workspace = open_workspace(flags.workspace);
  auto options = plan_options(flags, workspace.settings);
  if (!options) return fail(options.error());
  const Desired desired = load_desired(workspace);
  if (auto clean = report_diagnostics(workspace.diagnostics, *format); !clean) {
    return fail(clean.error());
  }

  auto connection = open_connection(flags.connection, options->settings);
  if (!connection) return fail(connection.error());
  auto state = read_pinned_cluster(*connection->reader, options->settings);
  if (!state) return fail(state.error());
  if (auto read = read_needs(*connection->reader, needs(desired, *state, *options), *state);
      !read) {
    return fail(read.error());
  }
  Plan plan = make_plan(desired, *state, *options);
  const auto selected = [&](const TopicSpec& spec) { return options->selects(spec.name); };
  if (!flags.only.empty() && std::ranges::none_of(desired.topics, selected)) {
    plan.warnings.push_back({{}, "--only matches no declared topic"});
  }
  return Planned{*format, std::move(*options), std::move(*connection), std::move(*state),
                 std::move(plan)};
}

}  // namespace topickeeper
