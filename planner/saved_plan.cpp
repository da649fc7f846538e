#include "planner/saved_plan.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "cluster/entities.h"
#include "cluster/expectation.h"
#include "planner/pauses.h"
#include "planner/rules/rules.h"

namespace topickeeper {
namespace {

std::set<ResourceKey> touched_by(const Plan& plan) {
  std::set<ResourceKey> touched;
  for (const Action& action : plan.actions) {
    const ResourceKey resource = resource_of(action);
    touched.insert(resource);
    if (is_entity(resource.kind)) touched.insert(owner_record_key(resource));
    if (resource.kind != ResourceKind::topic) continue;
    touched.insert({owner_record_key(resource.name), move_record_key(resource.name)});
  }
  return touched;
}

std::optional<std::string> topic_difference(const TopicState* then, const TopicState* now) {
  if (!then) return now ? std::optional("it has been created") : std::nullopt;
  if (auto other = identity_mismatch(now, then->identity)) return other;
  if (now->assignment.size() != then->assignment.size()) {
    return fmt::format("it has {} partitions, not {}", now->assignment.size(),
                       then->assignment.size());
  }
  if (now->assignment != then->assignment || now->moving != then->moving)
    return "its replicas have moved";
  auto changes = diff_configs(now->config, then->config);
  std::erase_if(changes, [](const ConfigChange& change) { return is_throttle_config(change.key); });
  if (changes.empty()) return std::nullopt;
  return describe_differences(changes);
}

bool only_releases(const Plan& plan, const ResourceKey& resource) {
  return std::ranges::all_of(plan.actions, [&](const Action& action) {
    return std::holds_alternative<Release>(action) || resource_of(action) != resource;
  });
}

// What an action relies on besides its own resource.
std::optional<std::string> outside_difference(const Action& action, const State& state) {
  const auto placement = [&](const Assignment& assignment) -> std::optional<std::string> {
    if (assignment.empty() && !state.abilities.places_replicas)
      return "the plan leaves its placement to the broker, which needs --bootstrap-server";
    const auto down = state.down_brokers(assignment);
    return down.empty() ? std::nullopt : std::optional(describe_down(down));
  };
  return std::visit(
      Overloaded{
          [&](const CreateTopic& create) { return placement(create.assignment); },
          [&](const AddPartitions& add) { return placement(add.added); },
          [&](const Reassign& reassign) {
            Assignment destinations = {{}};
            for (const Move& move : reassign.moves) destinations.push_back(move.added());
            return placement(destinations);
          },
          [&](const AlterConfig& alter) {
            return is_entity(alter.resource.kind) ? mismatch(alter, state) : std::nullopt;
          },
          [&](const DeleteTopic& deletion) { return usage_mismatch(deletion, state); },
          [](const auto&) { return std::optional<std::string>(); },
      },
      action);
}

}  // namespace

SavedPlan save_plan(const Plan& plan, const State& state) {
  SavedPlan saved{plan};
  for (const auto& [kind, name] : touched_by(plan)) {
    if (kind == ResourceKind::topic && state.topics.contains(name))
      saved.topics[name] = state.topics.at(name);
    if (kind == ResourceKind::record && state.records.contains(name))
      saved.records[name] = state.records.at(name);
  }
  return saved;
}

Needs needs(const SavedPlan& saved) {
  Needs wanted;
  for (const Action& action : saved.plan.actions) {
    if (is_entity(resource_of(action).kind)) wanted.resources.push_back(resource_of(action));
    if (const auto* deletion = std::get_if<DeleteTopic>(&action))
      wanted.usage.push_back(deletion->topic);
  }
  return wanted;
}

std::vector<std::string> differences(const SavedPlan& saved, const State& state,
                                     const PlanOptions& options) {
  if (saved.plan.cluster_id != state.cluster_id) {
    return {fmt::format("it was made for cluster {}, and this is cluster {}", saved.plan.cluster_id,
                        state.cluster_id)};
  }
  std::map<ResourceKey, std::string> found;
  const Pauses pauses(state, options);
  for (const ResourceKey& resource : touched_by(saved.plan)) {
    const std::string& name = resource.name;
    if (resource.kind == ResourceKind::record &&
        value_in(saved.records, name) != value_in(state.records, name)) {
      found.emplace(resource, "it has changed");
    }
    if (is_entity(resource.kind) && pauses.cover("", nullptr))
      found.emplace(resource, "everything is paused");
    if (resource.kind != ResourceKind::topic) continue;
    if (auto other = topic_difference(find_in(saved.topics, name), find_in(state.topics, name)))
      found.emplace(resource, *other);
    if (pauses.cover(name, nullptr) && !only_releases(saved.plan, resource))
      found.emplace(resource, "it is " + pauses.describe(name, nullptr));
  }
  for (const Action& action : saved.plan.actions) {
    const std::string name = resource_of(action).name;
    if (std::holds_alternative<DeleteTopic>(action) &&
        (options.is_internal(name) || protecting_pattern(name, options.settings))) {
      found.emplace(resource_of(action), "it is protected");
    }
    if (auto other = outside_difference(action, state)) found.emplace(resource_of(action), *other);
  }
  std::vector<std::string> lines;
  lines.reserve(found.size());
  for (const auto& [resource, what] : found)
    lines.push_back(fmt::format("{}: {}", to_string(resource), what));
  return lines;
}

}  // namespace topickeeper
