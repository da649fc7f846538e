#include "spec/formats/fields.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "spec/reading/topic_values.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {

const Node* field(const Node* map, std::string_view key) {
  const Node* value = map ? map->find(key) : nullptr;
  return value && value->kind() != Kind::null ? value : nullptr;
}

const Node* field_at(const Node* map, Words path) {
  for (const std::string_view key : path) map = field(map, key);
  return map;
}

std::string_view text_of(const Node* node) { return node ? node->text() : ""; }

std::span<const yaml::Entry> entries_of(const Node* node) {
  return node ? node->entries() : std::span<const yaml::Entry>();
}

bool has_any_key(const Node* map, Words keys) {
  return map && std::ranges::any_of(keys, [&](auto key) { return map->find(key) != nullptr; });
}

bool says_true(const Node* node) { return lower_case(text_of(node)) == "true"; }

const Node* as_map(const Node* node, Source& source) {
  return node && expect(*node, Kind::map, "a map", source) ? node : nullptr;
}

std::span<const Node> as_items(const Node* node, Source& source) {
  if (!node || !expect(*node, Kind::list, "a list", source)) return {};
  return node->items();
}

void report_stray_key(const Node& key, Words known, Severity severity, Source& source) {
  const std::string_view name = key.text();
  if (yaml::holds_template(name)) return source.error(key, yaml::unrendered_template());
  std::string hint = suggest(name, {known.begin(), known.size()});
  if (is_known_config(name)) hint = "it is a topic config, so indent it with the others";
  if (severity == Severity::error)
    return source.error(key, {fmt::format("unknown key '{}'", name), hint});
  source.collector.warning(source.at(key),
                           {fmt::format("unknown key '{}' has no effect", name), hint});
}

void check_keys(const Node* map, Words known, Severity severity, Source& source) {
  for (const yaml::Entry& entry : entries_of(map)) {
    if (!contains(known, entry.key.text())) report_stray_key(entry.key, known, severity, source);
  }
}

void warn_not_applied(const Node* node, std::string_view what, Source& source) {
  if (node) source.collector.warning(source.at(*node), {fmt::format("{} not applied", what)});
}

std::optional<TopicSpec> named_topic(const Node* name, const Node& owner,
                                     const ManifestFormat& format, Source& source) {
  if (!name) {
    source.error(owner, {"this topic has no 'name'"});
    return std::nullopt;
  }
  auto text = read_topic_name(*name, source);
  if (!text) return std::nullopt;
  return TopicSpec{.name = std::move(*text), .where = source.at(*name), .foreign_format = &format};
}

void read_counts(const Node* partitions, const Node* replicas, TopicSpec& topic, Source& source) {
  if (partitions) topic.partitions = read_partitions(*partitions, source);
  if (replicas) topic.replication_factor = read_replication_factor(*replicas, source);
}

void read_override(const Node& key, const Node& value, TopicSpec& topic, Source& source) {
  const std::string name(key.text());
  if (is_throttle_config(name))
    return warn_not_applied(&key, fmt::format("the replication throttle {} is", name), source);
  if (value.kind() == Kind::null)
    return warn_not_applied(&key, fmt::format("{} has no value, and is", name), source);
  if (!check_config_key(key, source)) return;
  if (auto text = read_config_value(name, value, source))
    topic.config.values[name] = {std::move(*text), source.at(value)};
}

void read_overrides(const Node* map, TopicSpec& topic, Source& source) {
  for (const yaml::Entry& entry : entries_of(as_map(map, source)))
    read_override(entry.key, entry.value, topic, source);
}

void read_labels(const Node* map, TopicSpec& topic, Source& source) {
  for (const yaml::Entry& entry : entries_of(as_map(map, source))) {
    const auto label = read_name(entry.key, "a label", source);
    const auto text = entry.value.kind() == Kind::null
                          ? std::optional<std::string_view>("")
                          : read_text(entry.value, "a label's value", source);
    if (label && text) topic.labels[std::string(*label)] = *text;
  }
}

}  // namespace topickeeper::spec
