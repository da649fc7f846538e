#include "base/lookup.h"
#include "base/text.h"
#include "spec/native/entries.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

constexpr MapKinds in_topic = 1;
constexpr MapKinds in_defaults = 2;
constexpr MapKinds in_profile = 4;
constexpr MapKinds in_cluster_values = 8;  // together with one of the others

void read_name_key(const Node& value, Layer& layer, ReadContext& context) {
  if (auto name = read_topic_name(value, context))
    layer.name = {std::move(*name), context.at(value)};
}

void read_config_key(const Node& value, Layer& layer, ReadContext& context) {
  expect(value, Kind::map, "a map of configs", context);
  for (const yaml::Entry& entry : value.entries()) {
    if (!check_config_key(entry.key, context)) continue;
    const std::string_view key = entry.key.text();
    std::optional<std::string> text;
    if (entry.value.kind() != Kind::null) {
      text = read_config_value(key, entry.value, context);
      if (!text) continue;
    }
    layer.config[std::string(key)] = {std::move(text), context.at(entry.value)};
  }
}

void read_profile_key(const Node& value, Layer& layer, ReadContext& context) {
  const auto name = read_name(value, "a profile's name", context);
  if (!name) return;
  const auto* profile = context.profiles ? find_in(*context.profiles, *name) : nullptr;
  if (profile) {
    layer.profile = profile->get();
  } else if (!context.collector.full()) {
    const auto names = context.profiles ? keys_of(*context.profiles) : std::vector<std::string>();
    context.error(value, {fmt::format("unknown profile '{}'", *name),
                          names.empty() ? "define it under profiles in topickeeper.yaml"
                                        : suggest(*name, std::vector<std::string_view>(
                                                             names.begin(), names.end()))});
  }
}

void read_labels_key(const Node& value, Layer& layer, ReadContext& context) {
  expect(value, Kind::map, "a map of labels", context);
  for (const yaml::Entry& entry : value.entries()) {
    const auto label = read_name(entry.key, "a label", context);
    const auto text = read_text(entry.value, "a label's value", context);
    if (label && text) layer.labels.emplace(*label, *text);
  }
}

constexpr auto topic_keys = std::to_array<KeyDefinition<Layer>>({
    {"name", ValueType::string, "The topic's name.", read_name_key, in_topic},
    {"state", ValueType::string, "present, absent (delete it) or unmanaged (leave it be).",
     read_into<&Layer::presence, read_presence>, in_topic | in_cluster_values},
    {"partitions", ValueType::integer, "The number of partitions. It can only grow.",
     read_into<&Layer::partitions, read_partitions>},
    {"replicationFactor", ValueType::integer, "The number of replicas of each partition.",
     read_into<&Layer::replication_factor, read_replication_factor>},
    {"replicaAssignment", ValueType::array, "Each partition's brokers, preferred leader first.",
     read_into<&Layer::assignment, read_assignment>, in_topic | in_cluster_values},
    {"brokers", ValueType::array, "The brokers to keep its replicas on.",
     read_into<&Layer::brokers, read_brokers>},
    {"config", ValueType::object, "Config overrides. Those not listed are removed.",
     read_config_key},
    {"ignoreConfigs", ValueType::array, "Globs of undeclared overrides to leave as they are.",
     [](const Node& value, Layer& layer, ReadContext& context) {
       layer.ignore_configs = read_names(value, "a config key", context);
     }},
    {"allow", ValueType::array, "Safety rules lifted for this topic.",
     [](const Node& value, Layer& layer, ReadContext& context) {
       layer.allow = read_waivers(ResourceKind::topic, value, context);
     },
     in_topic | in_cluster_values},
    {"paused", ValueType::boolean, "Report its drift, but change nothing.",
     read_into<&Layer::paused, read_boolean>},
    {"description", ValueType::string, "Free text for people.",
     read_into<&Layer::description, read_description>, in_topic},
    {"profile", ValueType::string, "The profile in the settings whose values it inherits.",
     read_profile_key, in_topic | in_defaults},
    {"labels", ValueType::object, "Free names and values.", read_labels_key,
     in_topic | in_defaults | in_profile},
    {"onlyOn", ValueType::array, "The only clusters on which it is declared.",
     read_into<&Layer::only_on, read_only_on>, in_topic | in_defaults},
    {"clusters", ValueType::object, "Differences for each named cluster.",
     [](const Node&, Layer&, ReadContext&) { /* read_entry reads it last */ },
     in_topic | in_defaults | in_profile},
});

TopicEntry read_entry(const Node& node, std::string_view what, MapKinds map_kind,
                      ReadContext& context) {
  TopicEntry entry;
  read_keys(node, topic_keys, what, entry.common, context, map_kind);
  const Node* clusters = node.find("clusters");
  if (!clusters || !expect(*clusters, Kind::map, "a map of clusters", context)) return entry;
  for (const yaml::Entry& cluster : read_named_entries(*clusters, "clusters", context)) {
    Layer layer;
    read_keys(cluster.value, topic_keys, "a cluster's differences", layer, context,
              map_kind | in_cluster_values);
    if (const auto name = read_name(cluster.key, "a cluster's name", context))
      entry.clusters[std::string(*name)] = {std::move(layer), context.at(cluster.key)};
  }
  return entry;
}

}  // namespace

std::string read_description(const Node& value, ReadContext& context) {
  // Prose may mention {{ templates }}.
  if (value.kind() != Kind::scalar) expect(value, Kind::scalar, "a description", context);
  return std::string(value.text());
}

std::optional<Presence> read_presence(const Node& value, ReadContext& context) {
  constexpr auto states = std::to_array<std::string_view>({"present", "absent", "unmanaged"});
  const auto state = read_text(value, "a state", context);
  if (!state) return std::nullopt;
  if (state == "present") return Presence::present;
  if (state == "absent") return Presence::absent;
  if (state == "unmanaged") return Presence::unmanaged;
  return context.reject(value,
                        {fmt::format("unknown state '{}'", *state), suggest(*state, states)});
}

std::vector<Located<std::string>> read_only_on(const Node& value, ReadContext& context) {
  if (value.kind() == Kind::list && value.items().empty())
    context.error(value, {"onlyOn names no cluster", "remove it to declare this on every cluster"});
  return read_names(value, "a cluster's name", context);
}

TopicEntry read_defaults_entry(const Node& node, ReadContext& context) {
  return read_entry(node, "a map of defaults", in_defaults, context);
}

TopicEntry read_topic_entry(const Node& node, ReadContext& context) {
  if (node.kind() == Kind::map && !node.find("name"))
    context.error(node, {"this topic has no 'name'"});
  return read_entry(node, "a topic with a 'name'", in_topic, context);
}

Profile read_profile(const Node& node, ReadContext& context) {
  return {read_entry(node, "a profile", in_profile, context)};
}

KeyList profile_key_list(KeyLevel level) {
  return list_keys(topic_keys,
                   level == KeyLevel::per_cluster ? in_profile | in_cluster_values : in_profile);
}

KeyList topic_key_list(KeyLevel level) {
  return list_keys(topic_keys,
                   level == KeyLevel::per_cluster ? in_topic | in_cluster_values : in_topic);
}

KeyList defaults_key_list(KeyLevel level) {
  return list_keys(topic_keys,
                   level == KeyLevel::per_cluster ? in_defaults | in_cluster_values : in_defaults);
}

}  // namespace topickeeper::spec
