#include "tests/simulation/simulation.h"

#include "base/overloaded.h"
#include "base/text.h"

namespace topickeeper::testing {
namespace {

std::string to_text(const ConfigMap& config) {
  std::string text;
  for (const auto& [key, value] : config) text += fmt::format(" {}={}", key, value);
  return text;
}

std::string to_text(const Assignment& assignment) {
  std::string text;
  for (const Replicas& replicas : assignment) text += " " + to_string(replicas);
  return text;
}

std::string details_of(const Write& write) {
  std::string text;
  std::visit(
      Overloaded{
          [&](const CreateTopic& create) {
            text = to_text(create.assignment) + to_text(create.config);
          },
          [&](const AlterConfig& alter) {
            for (const auto& [key, from, to] : alter.changes)
              text +=
                  fmt::format(" {} {} -> {};", key, from.value_or("unset"), to.value_or("unset"));
          },
          [&](const Reassign& reassign) {
            for (const auto& [partition, from, to] : reassign.moves)
              text += fmt::format(" {}: {} -> {};", partition, to_string(from), to_string(to));
          },
          [&](const PutStoreEntry& put) { text = " " + put.to.value_or(""); }, [](const auto&) {}},
      write);
  return text;
}

}  // namespace

Simulation::Simulation(const Schedule& planned, Coverage& counts)
    : schedule(planned),
      coverage(counts),
      rng(planned.seed),
      cluster(State(), planned.backend_kind) {}

void Simulation::store(const Write& write, std::string_view who) {
  if (schedule.traced) trace("{}: {}{}", who, describe(write), details_of(write));
  cluster.store(write);
  ++sequence;
  if (const auto* put = std::get_if<PutStoreEntry>(&write)) {
    history.add_store_change(put->resource);
  } else {
    history.update(cluster, now);
  }
}

int64_t Simulation::retention(const ConfigMap& overrides, BrokerId broker,
                              const ByName<ConfigMap>& dynamic) const {
  if (const std::string* own = find_in(overrides, "retention.ms")) return std::stoll(*own);
  for (const ConfigMap* layer : {&dynamic.at(std::to_string(broker)), &dynamic.at("<default>")}) {
    if (const std::string* value = find_in(*layer, "log.retention.ms")) return std::stoll(*value);
  }
  return std::stoll(cluster.static_configs.at(broker).at("log.retention.ms"));
}

ThrottleHistory* Simulation::throttle_history(const ResourceKey& resource) {
  if (resource.kind == ResourceKind::broker) return &throttles[resource.name];
  const TopicState* topic = find_in(cluster.state.topics, resource.name);
  return topic ? &throttles[topic->identity.id] : nullptr;
}

void Simulation::trace_cluster() const {
  if (!schedule.traced) return;
  for (const auto& [name, topic] : cluster.state.topics) {
    trace("  topic {} ({}):{}{}{}{}", name, topic.identity.id, to_text(topic.assignment),
          to_text(topic.config), topic.moving.empty() ? "" : " moving",
          topic.deleting ? " deleting" : "");
  }
  for (const auto& [name, config] : cluster.broker_configs)
    trace("  broker {}:{}", name, to_text(config));
  for (const auto& [id, config] : cluster.static_configs)
    trace("  broker {}, static:{}", id, to_text(config));
  for (const auto& [resource, config] : cluster.entity_configs)
    trace("  {}:{}", to_string(resource), to_text(config));
  for (const auto& [name, data] : cluster.state.store_entries) trace("  record {}: {}", name, data);
}

void Simulation::print_trace(const std::string& line) const {
  const std::chrono::duration<double> elapsed = now - (Instant() + std::chrono::hours(1));
  fmt::print("{:8.2f}  {}\n", elapsed.count(), line);
}

}  // namespace topickeeper::testing
