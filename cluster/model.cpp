#include "cluster/model.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"

namespace topickeeper {

namespace {

constexpr auto kind_names =
    std::to_array<std::string_view>({"topic", "broker", "record", "quota", "acl", "scramUser"});

}  // namespace

std::string_view to_string(ResourceKind kind) { return kind_names.at(static_cast<size_t>(kind)); }

std::optional<ResourceKind> parse_resource_kind(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) return std::nullopt;
  return static_cast<ResourceKind>(found - kind_names.begin());
}

std::string to_string(const ResourceKey& resource) {
  const EntityKind* kind = find_entity_kind(resource.kind);
  if (const auto name = kind && kind->describe ? kind->describe(resource) : std::nullopt)
    return *name;
  return std::string(to_string(resource.kind)) + " " + resource.name;
}

std::optional<bool> same_topic(const TopicIdentity& a, const TopicIdentity& b) {
  if (!a.id.empty() && !b.id.empty()) return a.id == b.id;
  if (a.creation != 0 && b.creation != 0) return a.creation == b.creation;
  return std::nullopt;
}

Assignment TopicState::target_assignment() const {
  Assignment result = assignment;
  for (const auto& [partition, target] : moving) {
    if (partition >= 0 && partition < count_of(result)) result[partition] = target;
  }
  return result;
}

std::optional<int> uniform_replication_factor(const Assignment& assignment) {
  if (assignment.empty()) return std::nullopt;
  const bool uniform = std::ranges::all_of(assignment, [&](const Replicas& replicas) {
    return replicas.size() == assignment.front().size();
  });
  if (!uniform) return std::nullopt;
  return count_of(assignment.front());
}

std::vector<BrokerId> brokers_in(const Assignment& assignment) {
  std::set<BrokerId> ids;
  for (const Replicas& replicas : assignment) ids.insert(replicas.begin(), replicas.end());
  return {ids.begin(), ids.end()};
}

std::string to_string(const Replicas& replicas) { return "[" + join(replicas, ", ") + "]"; }

}  // namespace topickeeper
