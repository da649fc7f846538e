#include "report/listing/topics.h"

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
  if (!filters.picks_partitions()) return true;
  const int in_sync = count_of(row.in_sync);
  const int64_t least = EffectiveConfig{topic.config, state.defaults}.min_in_sync(row.replicas);
  return (filters.under_replicated && in_sync < row.replication_factor()) ||
         (filters.unavailable && !state.brokers.contains(row.leader)) ||
         (filters.under_min_isr && (row.leader == no_leader || in_sync < least)) ||
         (filters.at_min_isr && in_sync == least);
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
    if (!filters.picks_partitions() || !described.rows.empty())
      shown.push_back(std::move(described));
  }
  return shown;
}

void append_topic_columns(std::string& text, const DescribedTopic& described) {
  const TopicState& topic = described.topic;
  append_all(text, "Topic: ", printable(described.name));
  if (!topic.identity.id.empty()) append_all(text, "\tTopicId: ", printable(topic.identity.id));
  append_all(text, "\tPartitionCount: ", std::to_string(topic.assignment.size()),
             "\tReplicationFactor: ", std::to_string(described.replication_factor), "\tConfigs: ");
  std::string_view separator;
  for (const auto& [key, value] : topic.config)
    append_all(text, std::exchange(separator, ","), printable(key), "=", printable(value));
}

void append_partition_columns(std::string& text, const std::string& name, const PartitionRow& row) {
  append_all(text, "\tTopic: ", printable(name), "\tPartition: ", std::to_string(row.partition),
             "\tLeader: ", row.leader == no_leader ? "none" : std::to_string(row.leader),
             "\tReplicas: ", join(row.replicas, ","), "\tIsr: ", join(row.in_sync, ","));
  if (row.moving) {
    append_all(text, "\tAdding Replicas: ", join(row.adding, ","),
               "\tRemoving Replicas: ", join(row.removing, ","));
  }
  text += "\tElr: N/A\tLastKnownElr: N/A";
}

ListingJson partition_fields(const PartitionRow& row) {
  return {{"partition", row.partition},
          {"leader", row.leader == no_leader ? ListingJson() : ListingJson(row.leader)},
          {"replicas", row.replicas},
          {"isr", row.in_sync},
          {"adding", row.adding},
          {"removing", row.removing}};
}

}  // namespace

std::string topic_list_text(std::span<const std::string> names, const State& state) {
  std::string text;
  for (const std::string& name : names) {
    text += printable(name) + (state.topics.at(name).deleting ? " - marked for deletion\n" : "\n");
  }
  return text;
}

std::string topic_list_json(std::span<const std::string> names, const State& state) {
  ListingJson topics = ListingJson::array();
  for (const std::string& name : names) {
    topics.push_back({{"name", name}, {"markedForDeletion", state.topics.at(name).deleting}});
  }
  return listing_document("topics", topics);
}

std::string topic_description_text(std::span<const std::string> names, const State& state,
                                   const TopicFilters& filters) {
  std::string text;
  for (const DescribedTopic& described : described_topics(names, state, filters)) {
    const char* ending = described.topic.deleting ? "\tMarkedForDeletion: true\n" : "\n";
    if (!filters.picks_partitions()) {
      append_topic_columns(text, described);
      text += ending;
    }
    for (const PartitionRow& row : described.rows) {
      append_partition_columns(text, described.name, row);
      text += ending;
    }
  }
  return text;
}

std::string topic_description_json(std::span<const std::string> names, const State& state,
                                   const TopicFilters& filters) {
  ListingJson topics = ListingJson::array();
  for (const auto& [name, topic, replication_factor, rows] :
       described_topics(names, state, filters)) {
    ListingJson partitions = ListingJson::array();
    for (const PartitionRow& row : rows) partitions.push_back(partition_fields(row));
    const std::string& id = topic.identity.id;
    topics.push_back({{"name", name},
                      {"markedForDeletion", topic.deleting},
                      {"id", id.empty() ? ListingJson() : ListingJson(id)},
                      {"partitionCount", topic.assignment.size()},
                      {"replicationFactor", replication_factor},
                      {"config", topic.config},
                      {"partitions", partitions}});
  }
  return listing_document("topics", topics);
}

}  // namespace topickeeper
