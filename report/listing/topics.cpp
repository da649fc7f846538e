#include "report/listing/topics.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "report/json/document.h"

namespace topickeeper {
namespace {

struct PartitionRow {
  int partition = 0;
  BrokerId leader = no_leader;
  Replicas replicas{};
  Replicas in_sync{};
  bool moving = false;
  Replicas adding{};
  Replicas removing{};

  int replication_factor() const { return count_of(replicas) - count_of(adding); }
};

PartitionRow partition_row(const std::string& name, const TopicState& topic, int partition,
                           const State& state) {
  const PartitionHealth& health = state.health_of(name, partition);
  if (!state.capabilities.features.has(Feature::replica_lists)) return {partition, health.leader};
  PartitionRow row{partition, health.leader, topic.assignment[partition]};
  const Replicas* target = find_in(topic.moving, partition);
  row.moving = target != nullptr;
  row.adding = value_in(topic.adding, partition).value_or(Replicas());
  for (const BrokerId id : row.replicas) {
    if (contains(health.in_sync, id)) row.in_sync.push_back(id);
    if (target && !contains(*target, id)) row.removing.push_back(id);
  }
  return row;
}

bool passes_filters(const PartitionRow& row, const TopicState& topic, const State& state,
                    const TopicFilters& filters) {
  if (!filters.filters_partitions()) return true;
  if (!state.capabilities.features.has(Feature::replica_lists))
    return filters.unavailable && !state.brokers.contains(row.leader);
  const int in_sync = count_of(row.in_sync);
  const int64_t min_isr = EffectiveConfig{topic.config, state.defaults}.min_in_sync(row.replicas);
  return (filters.under_replicated && in_sync < row.replication_factor()) ||
         (filters.unavailable && !state.brokers.contains(row.leader)) ||
         (filters.under_min_isr && (row.leader == no_leader || in_sync < min_isr)) ||
         (filters.at_min_isr && in_sync == min_isr);
}

struct DescribedTopic {
  const std::string& name;
  const TopicState& topic;
  int replication_factor = 0;
  std::vector<PartitionRow> rows{};
};

std::vector<DescribedTopic> described_topics(std::span<const std::string> names, const State& state,
                                             const TopicFilters& filters) {
  std::vector<DescribedTopic> shown;
  for (const std::string& name : names) {
    const TopicState& topic = state.topics.at(name);
    if (filters.with_overrides && topic.config.empty()) continue;
    DescribedTopic described{name, topic};
    for (int partition = 0; partition < count_of(topic.assignment); ++partition) {
      PartitionRow row = partition_row(name, topic, partition, state);
      if (partition == 0) described.replication_factor = row.replication_factor();
      if (filters.with_overrides) break;
      if (passes_filters(row, topic, state, filters)) described.rows.push_back(std::move(row));
    }
    if (!filters.filters_partitions() || !described.rows.empty())
      shown.push_back(std::move(described));
  }
  return shown;
}

std::string topic_columns(const DescribedTopic& described) {
  const TopicState& topic = described.topic;
  const auto configs = transformed(topic.config, [](const auto& config) {
    return printable(config.first) + "=" + printable(config.second);
  });
  const std::string& id = topic.identity.id;
  return fmt::format("Topic: {}{}\tPartitionCount: {}\tReplicationFactor: {}\tConfigs: {}",
                     printable(described.name), id.empty() ? "" : "\tTopicId: " + printable(id),
                     topic.assignment.size(), described.replication_factor, join(configs, ","));
}

std::string partition_columns(const std::string& name, const PartitionRow& row) {
  std::string text =
      fmt::format("\tTopic: {}\tPartition: {}\tLeader: {}\tReplicas: {}\tIsr: {}", printable(name),
                  row.partition, row.leader == no_leader ? "none" : std::to_string(row.leader),
                  join(row.replicas, ","), join(row.in_sync, ","));
  if (row.moving) {
    text += fmt::format("\tAdding Replicas: {}\tRemoving Replicas: {}", join(row.adding, ","),
                        join(row.removing, ","));
  }
  return text + "\tElr: N/A\tLastKnownElr: N/A";
}

OutputJson partition_fields(const PartitionRow& row) {
  return {{"partition", row.partition},
          {"leader", row.leader == no_leader ? OutputJson() : OutputJson(row.leader)},
          {"replicas", row.replicas},
          {"isr", row.in_sync},
          {"adding", row.adding},
          {"removing", row.removing}};
}

}  // namespace

std::string topic_list_text(std::span<const std::string> names, const State& state) {
  std::string text;
  for (const std::string& name : names)
    text += printable(name) + (state.topics.at(name).deleting ? " - marked for deletion\n" : "\n");
  return text;
}

std::string topic_list_json(std::span<const std::string> names, const State& state) {
  OutputJson topics = OutputJson::array();
  for (const std::string& name : names)
    topics.push_back({{"name", name}, {"markedForDeletion", state.topics.at(name).deleting}});
  return json_document({{"topics", topics}});
}

RequiredFacts facts_to_describe(std::span<const std::string> names, const State& state,
                                const TopicFilters& filters) {
  RequiredFacts facts{.defaults = filters.needs_min_isr()};
  for (const std::string& name : names) {
    if (!filters.with_overrides && !state.health.contains(name)) facts.health.push_back(name);
  }
  return facts;
}

std::string topic_description_text(std::span<const std::string> names, const State& state,
                                   const TopicFilters& filters) {
  std::string text;
  for (const DescribedTopic& described : described_topics(names, state, filters)) {
    const char* ending = described.topic.deleting ? "\tMarkedForDeletion: true\n" : "\n";
    if (!filters.filters_partitions()) text += topic_columns(described) + ending;
    for (const PartitionRow& row : described.rows)
      text += partition_columns(described.name, row) + ending;
  }
  return text;
}

std::string topic_description_json(std::span<const std::string> names, const State& state,
                                   const TopicFilters& filters) {
  OutputJson topics = OutputJson::array();
  for (const auto& [name, topic, replication_factor, rows] :
       described_topics(names, state, filters)) {
    topics.push_back({{"name", name},
                      {"markedForDeletion", topic.deleting},
                      {"id", string_or_null(topic.identity.id)},
                      {"partitionCount", topic.assignment.size()},
                      {"replicationFactor", replication_factor},
                      {"config", topic.config},
                      {"partitions", transformed(rows, partition_fields)}});
  }
  return json_document({{"topics", topics}});
}

}  // namespace topickeeper
