#include "spec/native/layer.h"

#include <algorithm>

#include "base/lookup.h"
#include "spec/reading/budget.h"

namespace topickeeper::spec {
namespace {

void check_count_against_assignment(const std::optional<Located<int>>& stated, std::string_view key,
                                    int assigned, DiagnosticCollector& collector) {
  if (!stated || stated->value == assigned) return;
  collector.error(stated->where, {fmt::format("{} is {}, but replicaAssignment gives {}", key,
                                              stated->value, assigned),
                                  "remove it, or put a replicaAssignment that agrees beside it"});
}

// An assignment replaces the counts and brokers of earlier layers. Those in the same layer or a
// later one must agree with it.
void merge_replicas(const Layer& layer, TopicSpec& topic, DiagnosticCollector& collector) {
  if (layer.assignment) {
    const auto& [assignment, where] = *layer.assignment;
    topic.assignment = layer.assignment;
    topic.partitions = {count_of(assignment), where};
    topic.replication_factor = {count_of(assignment.front()), where};
    topic.brokers.reset();
  }
  if (layer.brokers) topic.brokers = layer.brokers;
  if (topic.assignment) {
    check_count_against_assignment(layer.partitions, "partitions", topic.partitions->value,
                                   collector);
    check_count_against_assignment(layer.replication_factor, "replicationFactor",
                                   topic.replication_factor->value, collector);
    return;
  }
  if (layer.partitions) topic.partitions = layer.partitions;
  if (layer.replication_factor) topic.replication_factor = layer.replication_factor;
}

void merge_config(const Layer& layer, DesiredConfig& config) {
  for (const auto& [key, declared] : layer.config) {
    if (declared.value) {
      config.values[key] = {*declared.value, declared.where};
    } else {
      config.values.erase(key);
    }
  }
  for (const auto& glob : layer.ignore_configs) config.ignored.push_back(glob.value);
}

}  // namespace

size_t count_values(const Layer& layer) {
  size_t count =
      layer.brokers ? layer.brokers->value.size() * sizeof(BrokerId) / bytes_per_value : 0;
  count += layer.allow.size() + layer.description.size() / bytes_per_value;
  if (layer.assignment)
    count += layer.assignment->value.size() * layer.assignment->value.front().size();
  for (const auto& [key, declared] : layer.config)
    count += count_as_values(key + declared.value.value_or(""));
  for (const auto& [label, value] : layer.labels) count += count_as_values(label + value);
  for (const auto* names : {&layer.ignore_configs, &layer.only_on}) {
    for (const auto& name : *names) count += count_as_values(name.value);
  }
  return count;
}

TopicSpec merge_layers(std::span<const Layer* const> layers, DiagnosticCollector& collector) {
  TopicSpec topic;
  for (const Layer* layer : layers) {
    if (!layer) continue;
    if (layer->name) {
      topic.name = layer->name->value;
      topic.where = layer->name->where;
      topic.description = layer->description;
    }
    topic.presence = layer->presence.value_or(topic.presence);
    topic.paused = layer->paused.value_or(topic.paused);
    merge_replicas(*layer, topic, collector);
    merge_config(*layer, topic.config);
    topic.allow.insert(topic.allow.end(), layer->allow.begin(), layer->allow.end());
    for (const auto& [label, value] : layer->labels) topic.labels[label] = value;
  }
  std::vector<std::string>& ignored = topic.config.ignored;
  std::ranges::sort(ignored);
  ignored.erase(std::unique(ignored.begin(), ignored.end()), ignored.end());
  return topic;
}

}  // namespace topickeeper::spec
