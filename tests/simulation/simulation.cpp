#include "tests/simulation/simulation.h"

#include "base/overloaded.h"
#include "base/text.h"

namespace topickeeper::testing {
namespace {

std::string spell_out(const ConfigMap& config) {
  std::string text;
  for (const auto& [key, value] : config) text += fmt::format(" {}={}", key, value);
  return text;
}

std::string spell_out(const Assignment& assignment) {
  std::string text;
  for (const Replicas& replicas : assignment) text += " " + to_string(replicas);
  return text;
}

std::string details_of(const Write& write) {
  std::string text;
  std::visit(
      Overloaded{
          [&](const CreateTopic& create) {
            text = spell_out(create.assignment) + spell_out(create.config);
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

World::World(const Schedule& planned, Tally& counts)
    : schedule(planned), tally(counts), rng(planned.seed), cluster(State(), planned.backend_kind) {}

void World::store(const Write& write, std::string_view who) {
  if (schedule.traced) trace("{}: {}{}", who, describe(write), details_of(write));
  cluster.store(write);
  ++moment;
  if (const auto* put = std::get_if<PutStoreEntry>(&write)) {
    history.record_change_of(put->resource);
  } else {
    history.record(cluster, now);
  }
}

int64_t World::retention(const ConfigMap& overrides, BrokerId broker,
                         const ByName<ConfigMap>& dynamic) const {
  if (const std::string* own = find_in(overrides, "retention.ms")) return std::stoll(*own);
  for (const ConfigMap* layer : {&dynamic.at(std::to_string(broker)), &dynamic.at("<default>")}) {
    if (const std::string* value = find_in(*layer, "log.retention.ms")) return std::stoll(*value);
  }
  return std::stoll(cluster.static_configs.at(broker).at("log.retention.ms"));
}

ThrottleLedger* World::ledger_of(const ResourceKey& resource) {
  if (resource.kind == ResourceKind::broker) return &throttles[resource.name];
  const TopicState* topic = find_in(cluster.state.topics, resource.name);
  return topic ? &throttles[topic->identity.id] : nullptr;
}

void World::trace_cluster() const {
  if (!schedule.traced) return;
  for (const auto& [name, topic] : cluster.state.topics) {
    trace("  topic {} ({}):{}{}{}{}", name, topic.identity.id, spell_out(topic.assignment),
          spell_out(topic.config), topic.moving.empty() ? "" : " moving",
          topic.deleting ? " deleting" : "");
  }
  for (const auto& [name, config] : cluster.broker_configs)
    trace("  broker {}:{}", name, spell_out(config));
  for (const auto& [id, config] : cluster.static_configs)
    trace("  broker {}, static:{}", id, spell_out(config));
  for (const auto& [resource, config] : cluster.entity_configs)
    trace("  {}:{}", to_string(resource), spell_out(config));
  for (const auto& [name, data] : cluster.state.store_entries) trace("  record {}: {}", name, data);
}

void World::print_trace(const std::string& line) const {
  const std::chrono::duration<double> elapsed = now - (Instant() + std::chrono::hours(1));
  fmt::print("{:8.2f}  {}\n", elapsed.count(), line);
}

}  // namespace topickeeper::testing
