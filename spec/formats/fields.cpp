#include "spec/formats/fields.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "spec/reading/topic_values.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {
namespace {

bool looks_like_declaration(const Node& node) {
  const std::string_view kind = text_of(field(&node, "kind"));
  return kind == "KafkaTopic" || kind == "KafkaUser" ||
         has_any_key(&node, {"namePrefix", "nameSuffix"}) ||  // as in Flux and Argo CD
         node.text().find("kind: KafkaTopic") != std::string_view::npos ||
         node.text().find("kind: KafkaUser") != std::string_view::npos ||
         (has_any_key(&node, {"partitions", "partitionCount"}) &&
          has_any_key(&node, {"name", "replicas", "replicationFactor"}));
}

const Node* find_nested_declaration(const Node& node) {
  if (looks_like_declaration(node)) return &node;
  for (const Node& item : node.items()) {
    if (const Node* found = find_nested_declaration(item)) return found;
  }
  for (const yaml::Entry& entry : node.entries()) {
    // These only refer to a resource.
    if (entry.key.text() == "metadata" || entry.key.text() == "healthChecks") continue;
    if (const Node* found = find_nested_declaration(entry.value)) return found;
  }
  return nullptr;
}

}  // namespace

const Node* field(const Node* map, std::string_view key) {
  const Node* value = map ? map->find(key) : nullptr;
  return value && value->kind() != Kind::null ? value : nullptr;
}

const Node* field_at(const Node* map, NameList path) {
  for (const std::string_view key : path) map = field(map, key);
  return map;
}

std::string_view text_of(const Node* node) { return node ? node->text() : ""; }

std::span<const yaml::Entry> entries_of(const Node* node) {
  return node ? node->entries() : std::span<const yaml::Entry>();
}

bool has_any_key(const Node* map, NameList keys) {
  return map && std::ranges::any_of(keys, [&](auto key) { return map->find(key) != nullptr; });
}

bool is_true(const Node* node) { return lower_case(text_of(node)) == "true"; }

const Node* as_map(const Node* node, ReadContext& context) {
  return node && expect(*node, Kind::map, "a map", context) ? node : nullptr;
}

std::span<const Node> as_items(const Node* node, ReadContext& context) {
  if (!node || !expect(*node, Kind::list, "a list", context)) return {};
  return node->items();
}

void report_unknown_field(const Node& key, NameList known, Severity severity,
                          ReadContext& context) {
  const std::string_view name = key.text();
  if (yaml::contains_template(name)) return context.error(key, yaml::unrendered_template());
  std::string hint = suggest(name, {known.begin(), known.size()});
  if (is_known_config(name)) hint = "it is a topic config, so indent it with the others";
  if (severity == Severity::error)
    return context.error(key, {fmt::format("unknown key '{}'", name), hint});
  context.collector.warning(context.at(key),
                            {fmt::format("unknown key '{}' has no effect", name), hint});
}

void check_keys(const Node* map, NameList known, Severity severity, ReadContext& context) {
  for (const yaml::Entry& entry : entries_of(map)) {
    if (!contains(known, entry.key.text()))
      report_unknown_field(entry.key, known, severity, context);
  }
}

void warn_not_applied(const Node* node, std::string_view what, ReadContext& context) {
  if (node) context.collector.warning(context.at(*node), {fmt::format("{} not applied", what)});
}

void skip_document(const Node& document, const Node& noted, std::string_view what,
                   ReadContext& context) {
  const Node* declaration = find_nested_declaration(document);
  if (!declaration)
    return context.collector.note(context.at(noted), {fmt::format("skipped {}", what)});
  context.collector.warning(
      context.at(*declaration),
      {fmt::format(
           "this seems to declare or alter a topic or a user, but it is inside {}, which is "
           "not applied",
           what),
       "render it first, or move it to a manifest"});
}

std::optional<TopicSpec> named_topic(const Node* name, const Node& owner,
                                     const ManifestFormat& format, ReadContext& context) {
  if (!name) return context.reject(owner, {"this topic has no 'name'"});
  auto text = read_topic_name(*name, context);
  if (!text) return std::nullopt;
  context.spend(Counted::resources, 1, *name);
  return TopicSpec{.name = std::move(*text), .where = context.at(*name), .foreign_format = &format};
}

void read_counts(const Node* partitions, const Node* replicas, TopicSpec& topic,
                 ReadContext& context) {
  if (partitions) topic.partitions = read_partitions(*partitions, context);
  if (replicas) topic.replication_factor = read_replication_factor(*replicas, context);
}

void read_override(const Node& key, const Node& value, TopicSpec& topic, ReadContext& context) {
  const std::string name(key.text());
  if (is_throttle_config(name))
    return warn_not_applied(&key, fmt::format("the replication throttle {} is", name), context);
  if (value.kind() == Kind::null)
    return warn_not_applied(&key, fmt::format("{} has no value, and is", name), context);
  if (!check_config_key(key, context)) return;
  if (auto text = read_config_value(name, value, context))
    topic.config.values[name] = {std::move(*text), context.at(value)};
}

void read_overrides(const Node* map, TopicSpec& topic, ReadContext& context) {
  for (const yaml::Entry& entry : entries_of(as_map(map, context)))
    read_override(entry.key, entry.value, topic, context);
}

void read_list_labels(const Node* list, TopicSpec& topic, ReadContext& context) {
  const Node* labels = field_at(list, {"metadata", "labels"});
  if (labels) context.spend(Counted::inherited_values, count_values(*labels), *labels);
  read_labels(labels, topic, context);
}

void read_labels(const Node* map, TopicSpec& topic, ReadContext& context) {
  for (const yaml::Entry& entry : entries_of(as_map(map, context))) {
    const auto label = read_name(entry.key, "a label", context);
    const auto text = entry.value.kind() == Kind::null
                          ? std::optional<std::string_view>("")
                          : read_text(entry.value, "a label's value", context);
    if (label && text) topic.labels[std::string(*label)] = *text;
  }
}

}  // namespace topickeeper::spec
