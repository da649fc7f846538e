#include <algorithm>
#include <limits>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/formats/fields.h"
#include "spec/formats/formats.h"
#include "spec/reading/entity_values.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

// topicctl matches field names in any letter case.
const Node* any_case_field(const Node* map, std::string_view key) {
  for (const yaml::Entry& entry : entries_of(map)) {
    if (lower_case(entry.key.text()) == lower_case(key)) return field(map, entry.key.text());
  }
  return nullptr;
}

void check_any_case_keys(const Node* map, Words known, Source& source) {
  for (const yaml::Entry& entry : entries_of(map)) {
    const std::string key = lower_case(entry.key.text());
    if (std::ranges::none_of(known, [&](auto name) { return lower_case(name) == key; }))
      report_stray_key(entry.key, known, Severity::error, source);
  }
}

const Node* required_field(const Node& map, std::string_view key, Source& source) {
  const Node* value = any_case_field(&map, key);
  if (!value) source.error(map, {fmt::format("topicctl requires '{}' here", key)});
  return value;
}

// Expanding them would let a commit read the daemon's environment.
bool report_variables(const Node& node, Source& source) {
  bool found = node.text().find('$') != std::string_view::npos;
  if (found) {
    source.error(node, {"environment variables are not expanded",
                        "render the file first, as in: envsubst < topic.yaml"});
  }
  for (const Node& item : node.items()) found = report_variables(item, source) || found;
  for (const auto& entry : node.entries()) found = report_variables(entry.value, source) || found;
  return found;
}

void read_topicctl_meta(const Node& meta, TopicSpec& topic, Source& source) {
  check_any_case_keys(
      &meta, {"name", "cluster", "environment", "region", "description", "labels", "consumers"},
      source);
  // As labels, they let --selector pick one cluster's topics.
  for (const char* key : {"cluster", "environment", "region"}) {
    if (const Node* value = required_field(meta, key, source))
      topic.labels[key] = read_text(*value, "a name", source).value_or("");
  }
  read_labels(any_case_field(&meta, "labels"), topic, source);
  topic.description = trim(text_of(any_case_field(&meta, "description")));
}

void read_topicctl_settings(const Node& spec, TopicSpec& topic, Source& source) {
  const Node* settings = any_case_field(&spec, "settings");
  read_overrides(settings, topic, source);
  const Node* ratio = field(settings, "min.cleanable.dirty.ratio");
  if (text_of(ratio).size() > std::string_view("0.00").size())
    warn_not_applied(ratio, "topicctl's rounding to two decimals is", source);

  const Node* retention = any_case_field(&spec, "retentionMinutes");
  if (!retention) return;
  const int64_t minutes =
      read_number(*retention, "retentionMinutes", 0, std::numeric_limits<int>::max(), source)
          .value_or(0);
  if (minutes == 0) return;
  if (field(settings, "retention.ms"))
    source.error(*retention, {"retentionMinutes and retention.ms are both set", "keep one"});
  topic.config.values["retention.ms"] = {std::to_string(minutes * 60'000), source.at(*retention)};
}

void read_static_placement(const Node& placement, TopicSpec& topic, Source& source) {
  const Node* rows = required_field(placement, "staticAssignments", source);
  if (rows) topic.assignment = read_assignment(*rows, source);
  if (!topic.assignment || !topic.partitions || !topic.replication_factor) return;
  const Assignment& assignment = topic.assignment->value;
  if (count_of(assignment) == topic.partitions->value &&
      count_of(assignment.front()) == topic.replication_factor->value) {
    return;
  }
  source.collector.error(
      topic.assignment->where,
      {fmt::format("staticAssignments must have {} of {}", counted(topic.partitions->value, "row"),
                   counted(topic.replication_factor->value, "broker"))});
}

void read_topicctl_placement(const Node& placement, TopicSpec& topic, Source& source) {
  check_any_case_keys(&placement,
                      {"strategy", "picker", "staticAssignments", "staticRackAssignments"}, source);
  warn_not_applied(any_case_field(&placement, "picker"), "placement.picker is", source);
  const Node* strategy = required_field(placement, "strategy", source);
  const auto name = strategy ? read_text(*strategy, "a strategy", source) : std::nullopt;
  if (!name || name == "any") return;
  if (name == "static") return read_static_placement(placement, topic, source);
  const Words known = {"any",        "balanced-leaders", "in-rack",
                       "cross-rack", "static",           "static-in-rack"};
  if (contains(known, *name))
    return warn_not_applied(strategy, fmt::format("the placement strategy '{}' is", *name), source);
  source.error(*strategy, {fmt::format("unknown placement strategy '{}'", *name),
                           suggest(*name, {known.begin(), known.size()})});
}

void read_topicctl_topic(const Node& meta, const Node& spec, Source& source,
                         Declarations& declarations) {
  const Node* name = any_case_field(&meta, "name");
  if ((name && report_variables(*name, source)) || report_variables(spec, source)) return;
  auto topic = named_topic(name, meta, topicctl_format, source);
  if (!topic) return;
  topic->config.mode = DesiredConfig::Mode::merge;
  read_topicctl_meta(meta, *topic, source);
  check_any_case_keys(
      &spec,
      {"partitions", "replicationFactor", "retentionMinutes", "settings", "placement", "migration"},
      source);
  read_counts(required_field(spec, "partitions", source),
              required_field(spec, "replicationFactor", source), *topic, source);
  read_topicctl_settings(spec, *topic, source);
  if (const Node* placement = as_map(required_field(spec, "placement", source), source))
    read_topicctl_placement(*placement, *topic, source);
  warn_not_applied(any_case_field(&spec, "migration"), "the 'migration' limits are", source);
  declarations.topics.push_back({std::move(*topic)});
}

AclRule read_topicctl_acl_resource(const Node& resource, Source& source) {
  check_any_case_keys(&resource, {"type", "name", "patternType", "principal", "host", "permission"},
                      source);
  AclRule rule;
  if (const Node* type = required_field(resource, "type", source))
    rule.type = read_word(*type, "resource type", acl_resource_words, source);
  if (const Node* name = required_field(resource, "name", source))
    rule.name = read_entity_name(*name, "a resource's name", source);
  if (const Node* pattern = required_field(resource, "patternType", source))
    rule.prefixed = read_word(*pattern, "pattern", acl_pattern_words, source) == "prefixed";
  if (const Node* principal = required_field(resource, "principal", source))
    rule.principal = read_entity_name(*principal, "a principal", source);
  if (const Node* host = any_case_field(&resource, "host"))
    rule.host = read_entity_name(*host, "a host", source);
  if (const Node* permission = any_case_field(&resource, "permission"))
    rule.allow = read_word(*permission, "permission", acl_permission_words, source) != "deny";
  return rule;
}

void read_topicctl_acls(const Node& meta, const Node& spec, Source& source,
                        Declarations& declarations) {
  declarations.lists_entities = true;
  if (report_variables(spec, source)) return;
  check_any_case_keys(&spec, {"acls"}, source);
  TopicSpec labelled;
  read_topicctl_meta(meta, labelled, source);
  const EntityDeclaration common{.entity = {}, .labels = std::move(labelled.labels)};
  for (const Node& acl : as_items(any_case_field(&spec, "acls"), source)) {
    if (!as_map(&acl, source)) continue;
    check_any_case_keys(&acl, {"resource", "operations"}, source);
    const Node* resource = as_map(required_field(acl, "resource", source), source);
    if (!resource) continue;
    AclRule rule = read_topicctl_acl_resource(*resource, source);
    rule.operations = any_case_field(&acl, "operations");
    declare_acls(acl, rule, common, source, declarations);
  }
}

bool is_topicctl_document(const Node& document) {
  return any_case_field(&document, "meta") && any_case_field(&document, "spec");
}

void read_topicctl_document(const Node& document, Source& source, Declarations& declarations) {
  const Node* meta = as_map(any_case_field(&document, "meta"), source);
  const Node* spec = as_map(any_case_field(&document, "spec"), source);
  if (!meta || !spec) return;
  if (any_case_field(spec, "bootstrapAddrs") || any_case_field(spec, "zkAddrs")) {
    declarations.has_companion = true;
    source.collector.note(source.at(document), {"skipped a topicctl cluster file",
                                                "give the cluster in flags or topickeeper.yaml"});
  } else if (any_case_field(spec, "acls")) {
    check_any_case_keys(&document, {"meta", "spec"}, source);
    read_topicctl_acls(*meta, *spec, source, declarations);
  } else {
    check_any_case_keys(&document, {"meta", "spec"}, source);
    read_topicctl_topic(*meta, *spec, source, declarations);
  }
}

}  // namespace

constexpr ManifestFormat topicctl_format{
    .matches = is_topicctl_document,
    .read = read_topicctl_document,
    .top_level_keys = "meta spec",
    .nested_keys =
        "environment region consumers retentionMinutes placement strategy picker staticAssignments "
        "staticRackAssignments migration resource type patternType",
};

}  // namespace topickeeper::spec
