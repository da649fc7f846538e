#include "planner/options.h"

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/topic_name.h"
#include "cluster/store/entries.h"

namespace topickeeper {

bool Scope::selects(std::string_view topic) const {
  return (only.empty() || matches_any_glob(only, topic)) &&
         (!resources || resources->contains(topic_key(std::string(topic)))) &&
         (!changed || changed->topics.contains(topic));
}

bool Scope::selects(const ResourceKey& resource) const {
  if (resource.kind == ResourceKind::topic) return selects(resource.name);
  return only.empty() && (!resources || resources->contains(resource)) &&
         (!changed || changed->entity_kinds.contains(resource.kind));
}

std::vector<const TopicSpec*> Scope::topics_in(const Desired& desired) const {
  std::vector<const TopicSpec*> specs =
      changed ? transformed(changed->topics,
                            [&](const std::string& name) { return desired.find(name); })
              : transformed(desired.topics, [](const TopicSpec& spec) { return &spec; });
  std::erase_if(specs, [&](const TopicSpec* spec) { return !spec || !selects(spec->name); });
  return specs;
}

std::vector<const EntitySpec*> Scope::entities_in(const Desired& desired) const {
  std::vector<const EntitySpec*> specs;
  if (changed && changed->entity_kinds.empty()) return specs;
  for (const EntitySpec& spec : desired.entities) {
    if (selects(spec.resource)) specs.push_back(&spec);
  }
  return specs;
}

std::vector<const ByName<TopicState>::value_type*> Scope::changed_topics_in(
    const State& state) const {
  if (!changed) return transformed(state.topics, [](const auto& topic) { return &topic; });
  std::vector<const ByName<TopicState>::value_type*> topics;
  for (const std::string& name : changed->topics) {
    if (const auto found = state.topics.find(name); found != state.topics.end())
      topics.push_back(&*found);
  }
  return topics;
}

PlanOptions PlanOptions::for_command(Settings settings) {
  // A command avoids the declared brokers, but neither empties them nor records their drain.
  settings.drain.clear();
  settings.declared_drain = {.brokers = settings.declared_drain.brokers};
  settings.owner.clear();
  settings.selected_owners.emplace();
  settings.prune = false;
  PlanOptions options{.settings = std::move(settings), .consent = {.during_pause = true}};
  for (const std::string_view name : waivable_rule_names())
    options.consent.implied.insert(*parse_rule(name));
  return options;
}

bool PlanOptions::allows(Rule rule) const {
  return is_waivable(rule) && (consent.implied.contains(rule) || settings.allow.contains(rule));
}

bool PlanOptions::is_internal(std::string_view topic) const {
  return is_internal_topic(topic, settings.store_topic);
}

std::set<BrokerId> PlanOptions::drained() const {
  std::set<BrokerId> brokers = settings.drain;
  for (const auto& [old_id, new_id] : replacements) brokers.insert(old_id);
  return brokers;
}

bool PlanOptions::lets_broker_place(const TopicSpec& spec, const State& state) const {
  return state.capabilities.places_replicas && !spec.assignment && !spec.brokers &&
         drained().empty() && settings.declared_drain.brokers.empty() &&
         entries_in(state.store_entries, drain_entries).empty();
}

Scope scope_of(const Desired& desired) {
  std::set<ResourceKey> resources;
  desired.for_each([&](const auto& spec) { resources.insert(key_of(spec)); });
  return {.resources = std::move(resources), .finishes_moves = false};
}

}  // namespace topickeeper
