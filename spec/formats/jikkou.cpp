#include <array>

#include "base/lookup.h"
#include "spec/formats/fields.h"
#include "spec/formats/formats.h"

namespace topickeeper::spec {
namespace {

// Nested maps are flattened with dots, and nulls are dropped.
void read_jikkou_configs(const Node* map, const std::string& prefix, TopicSpec& topic,
                         Source& source) {
  for (const yaml::Entry& entry : entries_of(as_map(map, source))) {
    const std::string name = prefix + std::string(entry.key.text());
    if (entry.value.kind() == Kind::map) {
      read_jikkou_configs(&entry.value, name + ".", topic, source);
    } else if (entry.value.kind() != Kind::null) {
      const Node key(Kind::scalar, entry.key.position(), name.data(), name.size());
      read_override(key, entry.value, topic, source);
    }
  }
}

const Node* jikkou_count(const Node* spec, std::string_view key) {
  const Node* count = field(spec, key);
  return text_of(count) == "-1" ? nullptr : count;
}

std::string config_map_title(std::string_view name) { return fmt::format("ConfigMap '{}'", name); }

bool has_jikkou_annotation(const Node* resource, std::string_view key) {
  return says_true(field_at(resource, {"metadata", "annotations", key}));
}

// In the oldest lists one entry is both the resource and its spec.
void read_jikkou_entry(const Node& resource, const Node* spec, const Node* list, Source& source,
                       Declarations& declarations) {
  const bool is_flat = spec == &resource;
  const Node* name = is_flat ? field(spec, "name") : field_at(&resource, {"metadata", "name"});
  auto topic = named_topic(name, resource, jikkou_format, source);
  if (!topic) return;
  const Words known = {"partitions", "replicas", "configs", "configMapRefs"};
  for (const yaml::Entry& entry : entries_of(spec)) {
    if (&entry.value != name && !contains(known, entry.key.text()))
      report_stray_key(entry.key, known, Severity::warning, source);
  }
  if (!is_flat) {
    check_keys(&resource, {"apiVersion", "kind", "metadata", "spec", "status", "template"},
               Severity::warning, source);
  }
  read_counts(jikkou_count(spec, "partitions"), jikkou_count(spec, "replicas"), *topic, source);
  read_jikkou_configs(field(spec, "configs"), "", *topic, source);
  if (has_jikkou_annotation(&resource, "jikkou.io/delete")) topic->presence = Presence::absent;
  for (const Node* holder : {list, &resource}) {
    read_labels(field_at(holder, {"metadata", "labels"}), *topic, source);
    if (has_jikkou_annotation(holder, "jikkou.io/ignore")) topic->presence = Presence::unmanaged;
  }
  Declaration declared{std::move(*topic)};
  if (const Node* references = field(spec, "configMapRefs")) {
    for (const auto& map : read_names(*references, "a ConfigMap's name", source))
      declared.references.push_back({config_map_title(map.value), map.where});
  }
  declarations.topics.push_back(std::move(declared));
}

void read_jikkou_topic(const Node& resource, Source& source, Declarations& declarations) {
  read_jikkou_entry(resource, as_map(field(&resource, "spec"), source), nullptr, source,
                    declarations);
}

void read_jikkou_topic_list(const Node& list, Source& source, Declarations& declarations) {
  const Node* items = field(&list, "items");
  const Node* old_items = field_at(&list, {"spec", "topics"});
  if (!items && !old_items)
    return source.error(list, {"this list has no 'items'", "to declare none, write 'items: []'"});
  declarations.lists_topics = true;
  if (has_jikkou_annotation(&list, "jikkou.io/delete"))
    warn_not_applied(&list, "jikkou.io/delete on a whole list is", source);
  for (const Node& item : as_items(items, source))
    read_jikkou_entry(item, as_map(field(&item, "spec"), source), &list, source, declarations);
  for (const Node& item : as_items(old_items, source))
    read_jikkou_entry(item, &item, &list, source, declarations);
}

void read_jikkou_config_map(const Node& resource, Source& source, Declarations& declarations) {
  SharedValues shared{.title = config_map_title(text_of(field_at(&resource, {"metadata", "name"}))),
                      .where = source.at(resource),
                      .beats_topic = true};
  Source own{source.file, shared.collector, source.extra_configs};
  read_jikkou_configs(field(&resource, "data"), "", shared.values, own);
  declarations.shared.push_back(std::move(shared));
  declarations.has_companion = true;
}

constexpr auto jikkou_kinds = std::to_array<KubernetesKind>({
    {.group = "kafka.jikkou.io", .kind = "KafkaTopic", .read = read_jikkou_topic},
    {.group = "kafka.jikkou.io", .kind = "KafkaTopicList", .read = read_jikkou_topic_list},
    {.group = "*.jikkou.io", .kind = "ConfigMap", .read = read_jikkou_config_map},
    {.group = "kafka.jikkou.io", .kind = "KafkaPrincipal*", .unsupported = "ACLs"},
    {.group = "kafka.jikkou.io", .kind = "KafkaClientQuota*", .unsupported = "quotas"},
});

}  // namespace

constexpr ManifestFormat jikkou_format{
    .kinds = jikkou_kinds,
    .nested_keys = "replicas configs configMapRefs",
};

}  // namespace topickeeper::spec
