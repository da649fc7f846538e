#include "spec/desired.h"

#include "base/text.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

template <typename T>
bool same_value(const std::optional<Located<T>>& a, const std::optional<Located<T>>& b) {
  return a && b ? a->value == b->value : !a && !b;
}

bool same_desired_state(const DesiredConfig& a, const DesiredConfig& b) {
  const auto same_config = [](const auto& x, const auto& y) {
    return x.first == y.first && x.second.value == y.second.value;
  };
  return a.mode == b.mode && a.ignored == b.ignored &&
         std::ranges::equal(a.values, b.values, same_config);
}

bool same_desired_state(const TopicSpec& a, const TopicSpec& b) {
  return a.presence == b.presence && same_value(a.partitions, b.partitions) &&
         same_value(a.replication_factor, b.replication_factor) &&
         same_value(a.assignment, b.assignment) && same_value(a.brokers, b.brokers) &&
         same_desired_state(a.config, b.config);
}

}  // namespace

bool same_desired_state(const Desired& a, const Desired& b, const ResourceKey& resource) {
  const std::optional<Presence> presence = a.presence_of(resource);
  if (presence != b.presence_of(resource)) return false;
  if (!presence) return true;
  if (a.owner_of(resource) != b.owner_of(resource)) return false;
  return resource.kind == ResourceKind::topic
             ? same_desired_state(*a.find(resource.name), *b.find(resource.name))
             : same_desired_state(a.find(resource)->config, b.find(resource)->config);
}

std::optional<Presence> Desired::presence_of(const ResourceKey& resource) const {
  const auto of = [](const auto* spec) {
    return spec ? std::optional(spec->presence) : std::nullopt;
  };
  return resource.kind == ResourceKind::topic ? of(find(resource.name)) : of(find(resource));
}

std::string Desired::owner_of(const ResourceKey& resource) const {
  const auto of = [](const auto* spec) { return spec ? spec->owner : std::string(); };
  return resource.kind == ResourceKind::topic ? of(find(resource.name)) : of(find(resource));
}

Diagnostics owners_errors(const Desired& desired) {
  Diagnostics errors;
  for (const auto& [name, load] : desired.owners) {
    if (load.is_selected) errors.insert(errors.end(), load.errors.begin(), load.errors.end());
  }
  return errors;
}

std::string describe_contents(const Desired& desired) {
  std::string text = counted(std::ssize(desired.topics), "topic");
  for (const EntityKind& entity : entity_kinds()) {
    const auto count = std::ranges::count(
        desired.entities, entity.kind, [](const EntitySpec& spec) { return spec.resource.kind; });
    if (count > 0) text += ", " + counted(count, entity.noun);
  }
  return text;
}

}  // namespace topickeeper
