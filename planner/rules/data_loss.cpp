

#include "base/text.h"
#include "cluster/config/entity_catalogue.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

// Returns " on brokers 2, 3", or no text if the loss is on every broker.
std::string on_brokers(const DetectedLoss& found) {
  if (found.brokers.empty()) return "";
  return fmt::format(" on broker{} {}", found.brokers.size() == 1 ? "" : "s",
                     join(found.brokers, ", "));
}

// The diff's change of `key`. If there is none, the result has no values.
ConfigChange change_of(const ResourceDiff& diff, std::string_view key) {
  const auto found = std::ranges::find(diff.config_changes, key, &ConfigChange::key);
  return found == diff.config_changes.end() ? ConfigChange{std::string(key)} : *found;
}

// A hint for a loss that is only assumed because a broker is down, or that a Kafka bug causes.
std::string hint_for(const DetectedLoss& found, std::span<const BrokerId> all,
                     const RuleContext& context) {
  const std::span<const BrokerId> brokers = found.brokers.empty() ? all : found.brokers;
  if (!found.loss.from || !found.loss.to) {
    const auto down = context.state.down_brokers({Replicas(brokers.begin(), brokers.end())});
    if (down.empty()) return "";
    return describe_down_brokers(down) +
           ", and an unseen default counts as the worst: run again when all are up";
  }
  const auto is_at_risk = [&](BrokerId id) {
    return context.defaults_after.static_retention_is_at_risk(id);
  };
  if (found.loss.key != "retention.ms" || found.loss.to != builtin_default("retention.ms") ||
      std::ranges::none_of(brokers, is_at_risk))
    return "";
  return "before Kafka 3.9, any dynamic log config can make a broker forget its "
         "log.retention.hours "
         "or .minutes (KAFKA-17584): declare log.retention.ms in brokerConfigs";
}

// A waiver has to name the effective value, or `default` if the resource has no override.
RuleViolation loss_violation(std::string message, const DataLoss& loss, const ConfigChange& change,
                             Location where) {
  RuleViolation violation{
      .message = std::move(message), .where = std::move(where), .key = change.key, .loss = loss};
  if (loss.from) violation.live_values.push_back(*loss.from);
  if (!change.from) violation.live_values.emplace_back("default");
  return violation;
}

RuleViolations losses_of_own_changes(const ResourceDiff& diff, std::span<const BrokerId> brokers,
                                     const RuleContext& context) {
  RuleViolations violations;
  for (const DetectedLoss& found :
       losses_of_topic_change(diff.config_changes, {diff.config_before, context.state.defaults},
                              {diff.config_after, context.defaults_after}, brokers)) {
    const ConfigChange change = change_of(diff, found.loss.key);
    const std::string where = on_brokers(found);
    violations.push_back(loss_violation(
        fmt::format("{} {} on {}:{}{} {}", change.to ? "changing" : "removing", change.key,
                    diff.subject(), where, where.empty() ? "" : ",", found.consequence),
        found.loss, change, diff.where_config(change.key)));
    std::string& hint = violations.back().hint = hint_for(found, brokers, context);
    if (change.to) continue;
    hint += fmt::format("{}to keep it, declare {}: {} (import writes it for you)",
                        hint.empty() ? "" : "; ", change.key, *change.from);
  }
  return violations;
}

// Includes the brokers that an unfinished move will leave, since they hold the topic until then.
std::vector<BrokerId> brokers_holding(const ResourceDiff& diff, const RuleContext& context) {
  Assignment holders = diff.topic.live->assignment;
  std::ranges::transform(context.resumption.unfinished_moves_of(diff.resource.name),
                         std::back_inserter(holders), &Move::from);
  return brokers_in(holders);
}

}  // namespace

RuleViolations data_loss(const ResourceDiff& diff, const RuleContext& context) {
  if (diff.config_changes.empty()) return {};
  return losses_of_own_changes(diff, brokers_holding(diff, context), context);
}

RuleViolations data_loss_by_default(const ResourceDiff& diff, const RuleContext& context) {
  const std::vector<BrokerId> brokers = context.state.defaults.brokers_affected_by(diff.resource);
  RuleViolations violations;
  for (const DetectedLoss& found : losses_of_default_change(
           diff.resource, diff.config_changes, context.state.defaults, context.defaults_after)) {
    const ConfigChange change = change_of(diff, *broker_synonym_of(found.loss.key));
    std::string what = fmt::format("{} {}", change.to ? "changing" : "removing", change.key);
    if (!change.from && !change.to) what = "changing a log config";
    violations.push_back(loss_violation(
        fmt::format("{} on {}: in topics{} with no {} of their own, {}", what, diff.subject(),
                    on_brokers(found), found.loss.key, found.consequence),
        found.loss, change, diff.where));
    violations.back().hint = hint_for(found, brokers, context);
    // The hint suggests the first value, and only `default` is right for every broker.
    if (!change.from) std::ranges::reverse(violations.back().live_values);
  }
  return violations;
}

RuleViolations data_loss_on_destination(const ResourceDiff& diff, const ProposedMoves& proposed,
                                        const RuleContext& context) {
  // `data_loss` has already checked the config changes on the brokers that hold the topic now.
  const Assignment destinations = transformed(proposed.moves, &Move::added);
  RuleViolations violations = losses_of_own_changes(diff, brokers_in(destinations), context);
  const RuleViolations reported = data_loss(diff, context);
  std::erase_if(violations, [&](const RuleViolation& violation) {
    return violation.loss->to ||
           std::ranges::count(reported, violation.loss, &RuleViolation::loss) > 0;
  });

  for (const DetectedLoss& found : proposed.losses.found) {
    const std::string& key = found.loss.key;
    violations.push_back(
        loss_violation(fmt::format("moving {}: the default {} differs{}, where {}", diff.subject(),
                                   key, on_brokers(found), found.consequence),
                       found.loss, {key}, diff.topic.where_replicas()));
    violations.back().hint =
        fmt::format("declare {} on the topic, or give that broker the others' default", key);
    // Naming a destination does not show that the user knows its defaults.
    violations.back().needs_explicit_waiver = true;
    const UnfinishedMoves* unfinished = find_in(context.resumption.topics, diff.resource.name);
    violations.back().was_accepted =
        unfinished && is_accepted(found.loss, unfinished->accepted_losses);
  }
  return violations;
}

}  // namespace topickeeper::checks
