#include <algorithm>
#include <set>

#include "spec/formats/fields.h"
#include "spec/formats/formats.h"
#include "spec/formats/kafka_gitops_access.h"
#include "spec/formats/kafka_gitops_files.h"

namespace topickeeper::spec {
namespace {

bool any_entry_has(const Node* map, NameList keys) {
  return std::ranges::any_of(
      entries_of(map), [&](const yaml::Entry& entry) { return has_any_key(&entry.value, keys); });
}

void read_gitops_topic(const yaml::Entry& entry, const TopicSpec& defaults, ReadContext& context,
                       Declarations& declarations) {
  auto topic = named_topic(&entry.key, entry.key, kafka_gitops_format, context);
  const Node* body = as_map(&entry.value, context);
  if (!topic || !body) return;
  check_keys(body, {"partitions", "replication", "configs"}, Severity::error, context);
  topic->partitions = defaults.partitions;
  topic->replication_factor = defaults.replication_factor;
  read_counts(field(body, "partitions"), field(body, "replication"), *topic, context);
  read_overrides(field(body, "configs"), *topic, context);
  declarations.topics.push_back({std::move(*topic)});
}

void read_gitops_prune_exclusions(const Node& document, ReadContext& context,
                                  Declarations& declarations) {
  const Node* settings = field_at(&document, {"settings", "topics"});
  for (const char* list : {"blacklist", "exclude"}) {
    const Node* prefixes = field_at(settings, {list, "prefixed"});
    if (!prefixes) continue;
    for (const auto& prefix : read_names(*prefixes, "a prefix", context))
      declarations.never_pruned.push_back(prefix.value + "*");
  }
  for (const char* list : {"whitelist", "include"})
    warn_not_applied(field(settings, list), fmt::format("settings.topics.{} is", list), context);
  for (const yaml::Entry& service : entries_of(field(&document, "services"))) {
    if (text_of(field(&service.value, "type")) == "kafka-streams")
      declarations.never_pruned.push_back(fmt::format("{}*", service.key.text()));
  }
}

void join_gitops_file(const IncludedFile& included, Declarations& declarations,
                      DiagnosticCollector& collector) {
  const auto is_included = [&](std::string_view other) {
    return is_same_gitops_file(other, included.path);
  };
  if (std::ranges::none_of(declarations.gitops_files, is_included))
    return report_missing_gitops_file({included.path, included.where}, collector);
  std::set<std::string> names;
  for (TopicDeclaration& declared : declarations.topics) {
    TopicSpec& topic = declared.topic;
    if (!is_included(topic.where.path())) continue;
    names.insert(topic.name);
    if (!topic.partitions) topic.partitions = included.defaults.partitions;
    if (!topic.replication_factor) topic.replication_factor = included.defaults.replication_factor;
  }
  if (is_included(included.where.path())) return;
  std::erase_if(declarations.topics, [&](const TopicDeclaration& declared) {
    return declared.topic.where.file == included.where.file && names.contains(declared.topic.name);
  });
}

// A file for settings.files that is only `services: {}` or `users: {}`.
bool is_empty_gitops_section(const Node& document) {
  if (document.entries().size() != 1 || !has_any_key(&document, {"services", "users"}))
    return false;
  const Node& section = document.entries().front().value;
  return section.kind() == Kind::map && section.entries().empty();
}

bool is_gitops_document(const Node& document) {
  if (is_empty_gitops_section(document) ||
      has_any_key(field(&document, "settings"), {"topics", "files", "ccloud", "services"}) ||
      any_entry_has(field(&document, "services"), {"type"}) ||
      any_entry_has(field(&document, "users"), {"principal", "roles"}) ||
      has_any_key(&document, {"customServiceAcls", "customUserAcls"})) {
    return true;
  }
  // In a native manifest that lacks its dashes `topics` is a map too, so look at the topics' keys.
  const Node* topics = field(&document, "topics");
  return any_entry_has(topics, {"replication", "configs"}) ||
         (any_entry_has(topics, {"partitions"}) && !document.find("version") &&
          !any_entry_has(topics, {"name", "replicationFactor", "config"}));
}

void read_gitops_document(const Node& document, ReadContext& context, Declarations& declarations) {
  check_keys(
      &document,
      {"settings", "topics", "services", "users", "customServiceAcls", "customUserAcls", "schemas"},
      Severity::error, context);
  read_gitops_access(document, context, declarations);
  warn_not_applied(field(&document, "schemas"), "schemas are", context);
  read_gitops_prune_exclusions(document, context, declarations);

  const Node* settings = field(&document, "settings");
  check_keys(field(settings, "topics"),
             {"defaults", "blacklist", "whitelist", "exclude", "include"}, Severity::error,
             context);
  const Node* counts = field_at(settings, {"topics", "defaults"});
  check_keys(counts, {"partitions", "replication"}, Severity::error, context);
  TopicSpec defaults;
  read_counts(field(counts, "partitions"), field(counts, "replication"), defaults, context);
  if (const Node* file = field_at(settings, {"files", "topics"})) {
    const auto path = gitops_file_path(*file, context);
    declarations.included.push_back({path.value, path.where, defaults});
  }

  const Node* topics = as_map(field(&document, "topics"), context);
  declarations.has_supporting_document = true;
  declarations.lists_topics = declarations.lists_topics || topics;
  declarations.gitops_files.push_back(context.file->path);
  for (const yaml::Entry& entry : entries_of(topics))
    read_gitops_topic(entry, defaults, context, declarations);
}

// Joins each state file with the files that it names, and then checks the required counts.
void join_gitops_files(Declarations& declarations, DiagnosticCollector& collector) {
  for (const IncludedFile& included : declarations.included)
    join_gitops_file(included, declarations, collector);
  declare_gitops_access(declarations, collector);
  for (const TopicDeclaration& declared : declarations.topics) {
    const TopicSpec& topic = declared.topic;
    if (topic.foreign_format != &kafka_gitops_format) continue;
    if (topic.partitions && topic.replication_factor) continue;
    collector.error(topic.where,
                    {fmt::format("kafka-gitops requires '{}', here or in settings.topics.defaults",
                                 topic.partitions ? "replication" : "partitions"),
                     "in a topickeeper manifest, start each topic with '- name: '"});
  }
}

}  // namespace

constexpr ManifestFormat kafka_gitops_format{
    .matches = is_gitops_document,
    .read = read_gitops_document,
    .finish = join_gitops_files,
    .top_level_keys = "settings services users customServiceAcls customUserAcls schemas",
    .nested_keys =
        "replication configs blacklist whitelist include exclude prefixed files roles type "
        "produces consumes group-id application-id storage-topics offset connectors pattern "
        "operation ccloud enabled describeTopicEnabled",
};

}  // namespace topickeeper::spec
