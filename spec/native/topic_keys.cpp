#include "spec/native/topic_keys.h"

#include "spec/native/waiver.h"
#include "spec/reading/key_lists.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

constexpr Places in_topic = 1;
constexpr Places in_defaults = 2;
constexpr Places in_differences = 4;  // together with one of the others

struct LayerInProgress : Layer {
  const Node* clusters = nullptr;
};

void read_name_key(const Node& value, LayerInProgress& layer, Source& source) {
  if (auto name = read_topic_name(value, source)) layer.name = {std::move(*name), source.at(value)};
}

void read_state_key(const Node& value, LayerInProgress& layer, Source& source) {
  layer.presence = read_presence(value, source);
}

void read_config_key(const Node& value, LayerInProgress& layer, Source& source) {
  expect(value, Kind::map, "a map of configs", source);
  for (const yaml::Entry& entry : value.entries()) {
    if (!check_config_key(entry.key, source)) continue;
    const std::string_view key = entry.key.text();
    std::optional<std::string> text;
    if (entry.value.kind() != Kind::null) {
      text = read_config_value(key, entry.value, source);
      if (!text) continue;
    }
    layer.config[std::string(key)] = {std::move(text), source.at(entry.value)};
  }
}

void read_allow_key(const Node& value, LayerInProgress& layer, Source& source) {
  for (const Node& item : read_list(value, "a list of rules", source)) {
    if (auto waiver = read_waiver(item, source)) layer.allow.push_back(std::move(*waiver));
  }
}

void read_description_key(const Node& value, LayerInProgress& layer, Source& source) {
  // Prose may mention {{ templates }}.
  if (value.kind() != Kind::scalar) expect(value, Kind::scalar, "a description", source);
  layer.description = value.text();
}

void read_labels_key(const Node& value, LayerInProgress& layer, Source& source) {
  expect(value, Kind::map, "a map of labels", source);
  for (const yaml::Entry& entry : value.entries()) {
    const auto label = read_name(entry.key, "a label", source);
    const auto text = read_text(entry.value, "a label's value", source);
    if (label && text) layer.labels.emplace(*label, *text);
  }
}

void read_only_on_key(const Node& value, LayerInProgress& layer, Source& source) {
  layer.only_on = read_only_on(value, source);
}

constexpr auto topic_keys = std::to_array<Key<LayerInProgress>>({
    {"name", ValueType::string, "The topic's name.", read_name_key, in_topic},
    {"state", ValueType::string, "present, absent (delete it) or unmanaged (leave it be).",
     read_state_key, in_topic | in_differences},
    {"partitions", ValueType::integer, "The number of partitions. It can only grow.",
     [](const Node& value, LayerInProgress& layer, Source& source) {
       layer.partitions = read_partitions(value, source);
     }},
    {"replicationFactor", ValueType::integer, "The number of replicas of each partition.",
     [](const Node& value, LayerInProgress& layer, Source& source) {
       layer.replication_factor = read_replication_factor(value, source);
     }},
    {"replicaAssignment", ValueType::array, "Each partition's brokers, preferred leader first.",
     [](const Node& value, LayerInProgress& layer, Source& source) {
       layer.assignment = read_assignment(value, source);
     },
     in_topic | in_differences},
    {"brokers", ValueType::array, "The brokers to keep its replicas on.",
     [](const Node& value, LayerInProgress& layer, Source& source) {
       layer.brokers = read_brokers(value, source);
     }},
    {"config", ValueType::object, "Config overrides. Those not listed are removed.",
     read_config_key},
    {"ignoreConfigs", ValueType::array, "Globs of undeclared overrides to leave as they are.",
     [](const Node& value, LayerInProgress& layer, Source& source) {
       layer.ignore_configs = read_names(value, "a config key", source);
     }},
    {"allow", ValueType::array, "Safety rules lifted for this topic.", read_allow_key,
     in_topic | in_differences},
    {"paused", ValueType::boolean, "Report its drift, but change nothing.",
     [](const Node& value, LayerInProgress& layer, Source& source) {
       layer.paused = read_boolean(value, source);
     }},
    {"description", ValueType::string, "Free text for people.", read_description_key, in_topic},
    {"labels", ValueType::object, "Free names and values.", read_labels_key,
     in_topic | in_defaults},
    {"onlyOn", ValueType::array, "The only clusters on which it is declared.", read_only_on_key,
     in_topic | in_defaults},
    {"clusters", ValueType::object, "Differences for each named cluster.",
     [](const Node& value, LayerInProgress& layer, Source&) { layer.clusters = &value; },
     in_topic | in_defaults},
});

TopicEntry read_entry(const Node& node, std::string_view what, Places place, Source& source) {
  LayerInProgress common;
  read_keys(node, topic_keys, what, common, source, place);
  const Node* clusters = common.clusters;
  TopicEntry entry{std::move(static_cast<Layer&>(common))};
  if (!clusters || !expect(*clusters, Kind::map, "a map of clusters", source)) return entry;
  for (const yaml::Entry& cluster : clusters->entries()) {
    LayerInProgress differences;
    read_keys(cluster.value, topic_keys, "a cluster's differences", differences, source,
              place | in_differences);
    if (const auto name = read_name(cluster.key, "a cluster's name", source)) {
      entry.clusters[std::string(*name)] = {std::move(static_cast<Layer&>(differences)),
                                            source.at(cluster.key)};
    }
  }
  return entry;
}

}  // namespace

std::optional<Presence> read_presence(const Node& value, Source& source) {
  constexpr auto states = std::to_array<std::string_view>({"present", "absent", "unmanaged"});
  const auto state = read_text(value, "a state", source);
  if (!state) return std::nullopt;
  if (state == "present") return Presence::present;
  if (state == "absent") return Presence::absent;
  if (state == "unmanaged") return Presence::unmanaged;
  source.error(value, {fmt::format("unknown state '{}'", *state), suggest(*state, states)});
  return std::nullopt;
}

std::vector<Located<std::string>> read_only_on(const Node& value, Source& source) {
  if (value.kind() == Kind::list && value.items().empty())
    source.error(value, {"onlyOn names no cluster", "remove it to declare this on every cluster"});
  return read_names(value, "a cluster's name", source);
}

TopicEntry read_defaults_entry(const Node& node, Source& source) {
  return read_entry(node, "a map of defaults", in_defaults, source);
}

TopicEntry read_topic_entry(const Node& node, Source& source) {
  if (node.kind() == Kind::map && !node.find("name"))
    source.error(node, {"this topic has no 'name'"});
  return read_entry(node, "a topic with a 'name'", in_topic, source);
}

Outline topic_outline(KeyLevel level) {
  return outline_of(topic_keys,
                    level == KeyLevel::per_cluster ? in_topic | in_differences : in_topic);
}

Outline defaults_outline(KeyLevel level) {
  return outline_of(topic_keys,
                    level == KeyLevel::per_cluster ? in_defaults | in_differences : in_defaults);
}

}  // namespace topickeeper::spec
