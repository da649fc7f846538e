#include <array>

#include "base/lookup.h"
#include "spec/formats/fields.h"
#include "spec/formats/formats.h"
#include "spec/formats/jikkou_access.h"

namespace topickeeper::spec {
namespace {

// Nested maps are flattened with dots, and nulls are dropped.
void read_jikkou_configs(const Node* map, const std::string& prefix, TopicSpec& topic,
                         ReadContext& context) {
  for (const yaml::Entry& entry : entries_of(as_map(map, context))) {
    const std::string name = prefix + std::string(entry.key.text());
    if (entry.value.kind() == Kind::map) {
      read_jikkou_configs(&entry.value, name + ".", topic, context);
    } else if (entry.value.kind() != Kind::null) {
      const Node key(Kind::scalar, entry.key.position(), name.data(), name.size());
      read_override(key, entry.value, topic, context);
    }
  }
}

const Node* jikkou_count(const Node* spec, std::string_view key) {
  const Node* count = field(spec, key);
  return text_of(count) == "-1" ? nullptr : count;
}

std::string config_map_title(std::string_view name) { return fmt::format("ConfigMap '{}'", name); }

bool has_jikkou_annotation(const Node* resource, std::string_view key) {
  return is_true(field_at(resource, {"metadata", "annotations", key}));
}

// In Jikkou's oldest list format, an entry is flat: it is both the resource and its spec.
void read_jikkou_entry(const Node& resource, const Node* spec, const Node* list,
                       ReadContext& context, Declarations& declarations) {
  const bool is_flat = spec == &resource;
  const Node* name = is_flat ? field(spec, "name") : field_at(&resource, {"metadata", "name"});
  auto topic = named_topic(name, resource, jikkou_format, context);
  if (!topic) return;
  // Jikkou 0.16 has its own names for two of the keys.
  const auto spelling = [&](std::string_view key, std::string_view old_key) {
    return !field(spec, key) && field(spec, old_key) ? old_key : key;
  };
  const std::string_view replicas = spelling("replicas", "replication_factor");
  const std::string_view config_maps = spelling("configMapRefs", "config_map_refs");
  const NameList known = {"partitions", replicas, "configs", config_maps};
  for (const yaml::Entry& entry : entries_of(spec)) {
    if (&entry.value != name && !contains(known, entry.key.text()))
      report_unknown_field(entry.key, known, Severity::warning, context);
  }
  if (!is_flat) {
    check_keys(&resource, {"apiVersion", "kind", "metadata", "spec", "status", "template"},
               Severity::warning, context);
  }
  read_counts(jikkou_count(spec, "partitions"), jikkou_count(spec, replicas), *topic, context);
  read_jikkou_configs(field(spec, "configs"), "", *topic, context);
  if (has_jikkou_annotation(&resource, "jikkou.io/delete")) topic->presence = Presence::absent;
  read_list_labels(list, *topic, context);
  read_labels(field_at(&resource, {"metadata", "labels"}), *topic, context);
  for (const Node* holder : {list, &resource}) {
    if (has_jikkou_annotation(holder, "jikkou.io/ignore")) topic->presence = Presence::unmanaged;
  }
  TopicDeclaration declared{std::move(*topic)};
  if (const Node* references = field(spec, config_maps)) {
    for (const auto& map : read_names(*references, "a ConfigMap's name", context))
      declared.references.push_back({config_map_title(map.value), map.where});
  }
  declarations.topics.push_back(std::move(declared));
}

void read_jikkou_topic(const Node& resource, ReadContext& context, Declarations& declarations) {
  read_jikkou_entry(resource, as_map(field(&resource, "spec"), context), nullptr, context,
                    declarations);
}

void read_jikkou_topic_list(const Node& list, ReadContext& context, Declarations& declarations) {
  const Node* items = field(&list, "items");
  const Node* old_items = field_at(&list, {"spec", "topics"});
  if (!items && !old_items)
    return context.error(list, {"this list has no 'items'", "to declare none, write 'items: []'"});
  declarations.lists_topics = true;
  if (has_jikkou_annotation(&list, "jikkou.io/delete"))
    warn_not_applied(&list, "jikkou.io/delete on a whole list is", context);
  for (const Node& item : as_items(items, context))
    read_jikkou_entry(item, as_map(field(&item, "spec"), context), &list, context, declarations);
  for (const Node& item : as_items(old_items, context))
    read_jikkou_entry(item, &item, &list, context, declarations);
}

void read_jikkou_config_map(const Node& resource, ReadContext& context,
                            Declarations& declarations) {
  SharedValues shared{.title = config_map_title(text_of(field_at(&resource, {"metadata", "name"}))),
                      .where = context.at(resource),
                      .overrides_topic = true};
  context.spend(Counted::resources, 1, resource);
  ReadContext own{context.file, shared.collector, context.extra_configs};
  read_jikkou_configs(field(&resource, "data"), "", shared.values, own);
  declarations.shared.push_back(std::move(shared));
  declarations.has_supporting_document = true;
}

constexpr auto jikkou_kinds = std::to_array<KubernetesKind>({
    {.group = "kafka.jikkou.io", .kind = "KafkaTopic", .read = read_jikkou_topic},
    {.group = "kafka.jikkou.io", .kind = "KafkaTopicList", .read = read_jikkou_topic_list},
    {.group = "*.jikkou.io", .kind = "ConfigMap", .read = read_jikkou_config_map},
    {.group = "kafka.jikkou.io",
     .kind = "KafkaPrincipal*",
     .read = read_jikkou_access,
     .unsupported = "ACLs",
     .access_format = jikkou_name},
    {.group = "kafka.jikkou.io",
     .kind = "KafkaClientQuota*",
     .read = read_jikkou_access,
     .unsupported = "quotas",
     .access_format = jikkou_name},
});

}  // namespace

constexpr ManifestFormat jikkou_format{
    .kinds = jikkou_kinds,
    .finish = assign_jikkou_roles,
    .nested_keys =
        "replication_factor config_map_refs "
        "replicas configs configMapRefs roles resource type pattern patternType entity "
        "producerByteRate consumerByteRate requestPercentage",
};

}  // namespace topickeeper::spec
