#include "cluster/state.h"

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/resources/entities.h"

namespace topickeeper {

void TopicUsage::add_unknown_reason(const std::string& reason) {
  why_unknown = why_unknown ? *why_unknown + "; " + reason : reason;
}

std::string TopicUsage::describe_records() const {
  if (!records) return fmt::format("may hold records ({})", why_unknown.value_or(""));
  if (*records == 0) return "holds no records";
  return fmt::format("holds {} record{}", rough_count(*records), *records == 1 ? "" : "s");
}

std::string TopicUsage::describe_readers() const {
  if (!active_groups)
    return fmt::format("may have active consumers ({})", why_unknown.value_or(""));
  if (active_groups->empty() && stopped_groups.empty()) return "has no active consumers";
  if (active_groups->empty()) {
    return fmt::format("has no active consumers, but offsets of the stopped group{} {}",
                       stopped_groups.size() == 1 ? "" : "s", join_some(stopped_groups));
  }
  return fmt::format("is read by group{} {}", active_groups->size() == 1 ? "" : "s",
                     join_some(*active_groups));
}

std::vector<BrokerId> State::down_brokers(const Assignment& assignment) const {
  std::vector<BrokerId> down = brokers_in(assignment);
  std::erase_if(down, [&](BrokerId id) { return brokers.contains(id); });
  return down;
}

std::set<BrokerId> State::down_replica_holders() const {
  std::set<BrokerId> down;
  for (const auto& [name, topic] : topics) {
    for (const Replicas& replicas : topic.assignment) down.insert(replicas.begin(), replicas.end());
  }
  std::erase_if(down, [&](BrokerId id) { return brokers.contains(id); });
  return down;
}

Result<ConfigMap> State::config_of(const ResourceKey& resource) const {
  if (resource.kind != ResourceKind::topic) {
    if (const auto* known = find_in(configs, resource)) return *known;
    return value_in(configs, all_of_kind(resource.kind)).value_or(fail("it was not read"));
  }
  const TopicState* topic = find_in(topics, resource.name);
  if (!topic) return fail("it does not exist");
  if (topic->unreadable) return fail("{}", *topic->unreadable);
  return topic->config;
}

const PartitionHealth& State::health_of(std::string_view topic, int partition) const {
  static const PartitionHealth unknown;
  const TopicHealth* known = find_in(health, topic);
  return known && partition >= 0 && partition < count_of(*known) ? (*known)[partition] : unknown;
}

std::optional<int64_t> State::bytes_of(std::string_view topic, int partition) const {
  const auto* known = find_in(sizes, topic);
  if (!known || partition < 0 || partition >= count_of(*known)) return std::nullopt;
  std::optional<int64_t> largest;
  for (const auto& [broker, bytes] : (*known)[partition])
    largest = std::max(largest.value_or(0), bytes);
  return largest;
}

std::optional<Disk> State::disk_of(BrokerId broker) const {
  std::optional<Disk> disk = value_in(disks, broker);
  if (disk && figures.capacities.contains(broker)) disk->capacity = figures.capacities.at(broker);
  return disk;
}

bool knows_default_min_isr(const State& state) {
  return std::ranges::all_of(state.brokers, [&](const auto& broker) {
    return state.defaults.value_on(broker.first, "min.insync.replicas").has_value();
  });
}

Result<void> check_cluster_id(const State& state, std::span<const std::string> expected) {
  for (const std::string& id : expected) {
    if (id == state.cluster_id) continue;
    return fail(Error{fmt::format("this is cluster {}, but the settings expect clusterId {}",
                                  state.cluster_id.empty() ? "(no id)" : state.cluster_id, id),
                      "check the address and --cluster"});
  }
  return {};
}

std::string describe_down_brokers(const std::vector<BrokerId>& brokers) {
  if (brokers.size() == 1) return fmt::format("broker {} is down", brokers.front());
  return fmt::format("brokers {} are down", join(brokers, ", "));
}

}  // namespace topickeeper
