#include <array>

#include "base/text.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

// Topics in which other software keeps its state.
constexpr auto system_topics = std::to_array<std::string_view>({
    // Schema Registry and Confluent Platform
    "_schemas",
    "_confluent*",
    // Connect
    "*connect*-configs",
    "*connect*-config",
    "*connect*-offsets",
    "*connect*-status",
    "*connect*-statuses",
    "connect-configs*",
    "connect-offsets*",
    "connect-status*",
    // Streams
    "*-changelog",
    "*-repartition",
    "*-subscription-registration-topic",
    "*-subscription-response-topic",
    "*-KTABLE-FK-JOIN-*",
    // MirrorMaker
    "mm2-*.internal",
    "*.checkpoints.internal",
    "heartbeats",
    "*.heartbeats",
});

// The top-level `protect`, and that of each owner that has the topic. To a command, which has no
// owner, those of admins apply too.
std::vector<std::string> protected_globs(const ResourceDiff& diff, const Settings& settings) {
  std::vector<std::string> globs = settings.protect;
  if (settings.owners.empty()) return globs;
  auto names = settings.owners.begin()->second.topics.owners->matching(diff.resource.name);
  if (diff.owner.empty()) {
    for (const auto& [name, owner] : settings.owners) {
      if (owner.is_admin) names.insert(name);
    }
  }
  names.insert(diff.owner);
  for (const std::string_view name : names) {
    if (const Owner* owner = find_in(settings.owners, name))
      std::ranges::copy(owner->protect, std::back_inserter(globs));
  }
  return globs;
}

// The first pattern, built in or from `protect`, that keeps the topic from being deleted.
std::optional<std::string> protecting_pattern(std::string_view topic,
                                              std::span<const std::string> protect) {
  for (const std::string_view glob : system_topics) {
    if (matches_glob(glob, topic)) return std::string(glob);
  }
  for (const std::string& glob : protect) {
    if (matches_glob(glob, topic)) return glob;
  }
  return std::nullopt;
}

const TopicUsage& usage_of(const ResourceDiff& diff, const RuleContext& context) {
  static const TopicUsage not_read{.why_unknown = "the brokers were not asked"};
  const TopicUsage* usage = find_in(context.state.usage, diff.resource.name);
  return usage ? *usage : not_read;
}

}  // namespace

RuleViolations protected_topic(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.deletes()) return {};
  const std::vector<std::string> protect = protected_globs(diff, context.options.settings);
  const auto glob = protecting_pattern(diff.resource.name, protect);
  if (!glob) return {};
  return {{fmt::format("'{}' matches the protected pattern '{}', and is never deleted",
                       diff.resource.name, *glob),
           contains(protect, *glob)
               ? "if it must go, first take it out of protect in topickeeper.yaml"
               : "if it must go, use the tool of the application that made it",
           diff.where}};
}

RuleViolations delete_nonempty(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.deletes()) return {};
  const TopicUsage& usage = usage_of(diff, context);
  if (usage.records == 0) return {};

  return {{fmt::format("'{}' {}, and a delete cannot be undone", diff.resource.name,
                       usage.describe_records()),
           "", diff.where}};
}

RuleViolations delete_in_use(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.deletes()) return {};
  const TopicUsage& usage = usage_of(diff, context);
  const auto& groups = usage.active_groups;
  if (groups && groups->empty()) return {};

  return {{fmt::format("'{}' {}", diff.resource.name, usage.describe_readers()),
           groups ? "stop its consumers first" : "", diff.where}};
}

}  // namespace topickeeper::checks
