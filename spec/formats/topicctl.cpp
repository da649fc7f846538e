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

void check_any_case_keys(const Node* map, NameList known, ReadContext& context) {
  for (const yaml::Entry& entry : entries_of(map)) {
    const std::string key = lower_case(entry.key.text());
    if (std::ranges::none_of(known, [&](auto name) { return lower_case(name) == key; }))
      report_unknown_field(entry.key, known, Severity::error, context);
  }
}

const Node* required_field(const Node& map, std::string_view key, ReadContext& context) {
  const Node* value = any_case_field(&map, key);
  if (!value) context.error(map, {fmt::format("topicctl requires '{}' here", key)});
  return value;
}

// Variables are an error, because expanding them would let a commit read the daemon's environment.
bool report_variables(const Node& node, ReadContext& context) {
  bool found = node.text().find('$') != std::string_view::npos;
  if (found) {
    context.error(node, {"environment variables are not expanded",
                         "render the file first, as in: envsubst < topic.yaml"});
  }
  for (const Node& item : node.items()) found = report_variables(item, context) || found;
  for (const auto& entry : node.entries()) found = report_variables(entry.value, context) || found;
  return found;
}

void read_topicctl_meta(const Node& meta, TopicSpec& topic, ReadContext& context) {
  check_any_case_keys(
      &meta, {"name", "cluster", "environment", "region", "description", "labels", "consumers"},
      context);
  // These become labels, so that --selector can pick one cluster's topics.
  for (const char* key : {"cluster", "environment", "region"}) {
    if (const Node* value = required_field(meta, key, context))
      topic.labels[key] = read_text(*value, "a name", context).value_or("");
  }
  read_labels(any_case_field(&meta, "labels"), topic, context);
  topic.description = trim(text_of(any_case_field(&meta, "description")));
}

void read_topicctl_settings(const Node& spec, TopicSpec& topic, ReadContext& context) {
  const Node* settings = any_case_field(&spec, "settings");
  read_overrides(settings, topic, context);
  const Node* ratio = field(settings, "min.cleanable.dirty.ratio");
  if (text_of(ratio).size() > std::string_view("0.00").size())
    warn_not_applied(ratio, "topicctl's rounding to two decimals is", context);

  const Node* retention = any_case_field(&spec, "retentionMinutes");
  if (!retention) return;
  const int64_t minutes =
      read_number(*retention, "retentionMinutes", 0, std::numeric_limits<int>::max(), context)
          .value_or(0);
  if (minutes == 0) return;
  if (field(settings, "retention.ms"))
    context.error(*retention, {"retentionMinutes and retention.ms are both set", "keep one"});
  topic.config.values["retention.ms"] = {std::to_string(minutes * 60'000), context.at(*retention)};
}

void read_static_placement(const Node& placement, TopicSpec& topic, ReadContext& context) {
  const Node* rows = required_field(placement, "staticAssignments", context);
  if (rows) topic.assignment = read_assignment(*rows, context);
  if (!topic.assignment || !topic.partitions || !topic.replication_factor) return;
  const Assignment& assignment = topic.assignment->value;
  if (count_of(assignment) == topic.partitions->value &&
      count_of(assignment.front()) == topic.replication_factor->value) {
    return;
  }
  context.collector.error(
      topic.assignment->where,
      {fmt::format("staticAssignments must have {} of {}", counted(topic.partitions->value, "row"),
                   counted(topic.replication_factor->value, "broker"))});
}

void read_topicctl_placement(const Node& placement, TopicSpec& topic, ReadContext& context) {
  check_any_case_keys(
      &placement, {"strategy", "picker", "staticAssignments", "staticRackAssignments"}, context);
  warn_not_applied(any_case_field(&placement, "picker"), "placement.picker is", context);
  const Node* strategy = required_field(placement, "strategy", context);
  const auto name = strategy ? read_text(*strategy, "a strategy", context) : std::nullopt;
  if (!name || name == "any") return;
  if (name == "static") return read_static_placement(placement, topic, context);
  const NameList known = {"any",        "balanced-leaders", "in-rack",
                          "cross-rack", "static",           "static-in-rack"};
  if (contains(known, *name))
    return warn_not_applied(strategy, fmt::format("the placement strategy '{}' is", *name),
                            context);
  context.error(*strategy, {fmt::format("unknown placement strategy '{}'", *name),
                            suggest(*name, {known.begin(), known.size()})});
}

void read_topicctl_topic(const Node& meta, const Node& spec, ReadContext& context,
                         Declarations& declarations) {
  const Node* name = any_case_field(&meta, "name");
  if ((name && report_variables(*name, context)) || report_variables(spec, context)) return;
  auto topic = named_topic(name, meta, topicctl_format, context);
  if (!topic) return;
  topic->config.mode = DesiredConfig::Mode::merge;
  read_topicctl_meta(meta, *topic, context);
  check_any_case_keys(
      &spec,
      {"partitions", "replicationFactor", "retentionMinutes", "settings", "placement", "migration"},
      context);
  read_counts(required_field(spec, "partitions", context),
              required_field(spec, "replicationFactor", context), *topic, context);
  read_topicctl_settings(spec, *topic, context);
  if (const Node* placement = as_map(required_field(spec, "placement", context), context))
    read_topicctl_placement(*placement, *topic, context);
  warn_not_applied(any_case_field(&spec, "migration"), "the 'migration' limits are", context);
  declarations.topics.push_back({std::move(*topic)});
}

AclRule read_topicctl_acl_resource(const Node& resource, ReadContext& context) {
  check_any_case_keys(&resource, {"type", "name", "patternType", "principal", "host", "permission"},
                      context);
  AclRule rule;
  if (const Node* type = required_field(resource, "type", context))
    rule.type = read_choice(*type, "resource type", entity_format::acl_types, context);
  if (const Node* name = required_field(resource, "name", context))
    rule.name = read_entity_name(*name, "a resource's name", context);
  if (const Node* pattern = required_field(resource, "patternType", context))
    rule.prefixed = read_choice(*pattern, "pattern", acl_pattern_choices, context) == "prefixed";
  if (const Node* principal = required_field(resource, "principal", context))
    rule.principal = read_entity_name(*principal, "a principal", context);
  if (const Node* host = any_case_field(&resource, "host"))
    rule.host = read_entity_name(*host, "a host", context);
  if (const Node* permission = any_case_field(&resource, "permission"))
    rule.allow = read_choice(*permission, "permission", acl_permission_choices, context) != "deny";
  return rule;
}

void read_topicctl_acls(const Node& meta, const Node& spec, ReadContext& context,
                        Declarations& declarations) {
  declarations.lists_entities = true;
  if (report_variables(spec, context)) return;
  check_any_case_keys(&spec, {"acls"}, context);
  TopicSpec labelled;
  read_topicctl_meta(meta, labelled, context);
  const EntityDeclaration common{.entity = {}, .labels = std::move(labelled.labels)};
  for (const Node& acl : as_items(any_case_field(&spec, "acls"), context)) {
    if (!as_map(&acl, context)) continue;
    check_any_case_keys(&acl, {"resource", "operations"}, context);
    const Node* resource = as_map(required_field(acl, "resource", context), context);
    if (!resource) continue;
    AclRule rule = read_topicctl_acl_resource(*resource, context);
    rule.operations = any_case_field(&acl, "operations");
    declare_acls(acl, rule, common, context, declarations);
  }
}

bool is_topicctl_document(const Node& document) {
  return any_case_field(&document, "meta") && any_case_field(&document, "spec");
}

void read_topicctl_document(const Node& document, ReadContext& context,
                            Declarations& declarations) {
  const Node* meta = as_map(any_case_field(&document, "meta"), context);
  const Node* spec = as_map(any_case_field(&document, "spec"), context);
  if (!meta || !spec) return;
  if (any_case_field(spec, "bootstrapAddrs") || any_case_field(spec, "zkAddrs")) {
    declarations.has_supporting_document = true;
    return context.collector.note(
        context.at(document),
        {"skipped a topicctl cluster file", "give the cluster in flags or topickeeper.yaml"});
  }
  check_any_case_keys(&document, {"meta", "spec"}, context);
  if (any_case_field(spec, "acls")) return read_topicctl_acls(*meta, *spec, context, declarations);
  read_topicctl_topic(*meta, *spec, context, declarations);
}

}  // namespace

constexpr ManifestFormat topicctl_format{
    .matches = is_topicctl_document,
    .read = read_topicctl_document,
    .top_level_keys = "meta spec",
    .nested_keys =
        "environment region consumers retentionMinutes placement strategy picker staticAssignments "
        "staticRackAssignments migration resource type patternType",
    .cluster_labels = "cluster environment region",
};

}  // namespace topickeeper::spec
