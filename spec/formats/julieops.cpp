#include "base/lookup.h"
#include "spec/formats/fields.h"
#include "spec/formats/formats.h"

namespace topickeeper::spec {
namespace {

std::string plan_title(std::string_view name) { return fmt::format("plan '{}'", name); }

// Both counts sit among the configs.
void read_julieops_config(const Node* config, TopicSpec& topic, Source& source) {
  read_counts(field(config, "num.partitions"), field(config, "replication.factor"), topic, source);
  for (const yaml::Entry& entry : entries_of(as_map(config, source))) {
    if (entry.key.text() != "num.partitions" && entry.key.text() != "replication.factor")
      read_override(entry.key, entry.value, topic, source);
  }
}

std::string name_level(const Node& node, Source& source) {
  return std::string(read_text(node, "a part of the topics' names", source).value_or(""));
}

// With no prefix, the name is used as written.
void read_julieops_topic(const Node& node, const std::string& prefix, Source& source,
                         Declarations& declarations) {
  const Node* own = field(&node, "name");
  if (!own) return source.error(node, {"this topic has no 'name'"});
  std::string name = prefix + name_level(*own, source);
  if (const Node* type = field(&node, "dataType"); type && !prefix.empty())
    name += "." + name_level(*type, source);
  const Node composed(Kind::scalar, own->position(), name.data(), name.size());
  auto topic = named_topic(&composed, node, julieops_format, source);
  if (!topic) return;
  check_keys(&node,
             {"name", "dataType", "config", "plan", "metadata", "schemas", "subject.name.strategy",
              "consumers", "producers"},
             Severity::warning, source);
  warn_not_applied(field(&node, "schemas"), "schemas are", source);
  for (const char* key : {"consumers", "producers"})
    warn_not_applied(field(&node, key), fmt::format("the ACLs of '{}' are", key), source);
  read_julieops_config(field(&node, "config"), *topic, source);
  Declaration declared{std::move(*topic)};
  if (const Node* plan = field(&node, "plan"))
    declared.references.push_back({plan_title(plan->text()), source.at(*plan)});
  declarations.topics.push_back(std::move(declared));
}

void read_julieops_project(const Node& project, const std::string& prefix, Source& source,
                           Declarations& declarations) {
  const Node* name = field(&project, "name");
  if (!name) return source.error(project, {"this project has no 'name'"});
  for (const yaml::Entry& entry : project.entries()) {
    const std::string_view key = entry.key.text();
    if (key != "name" && key != "topics")
      warn_not_applied(&entry.key, fmt::format("a project's '{}' is", key), source);
  }
  const std::string own_prefix = prefix + name_level(*name, source) + ".";
  for (const Node& topic : as_items(field(&project, "topics"), source))
    read_julieops_topic(topic, own_prefix, source, declarations);
}

void read_julieops_plans(const Node& plans, Source& source, Declarations& declarations) {
  for (const yaml::Entry& plan : plans.entries()) {
    SharedValues shared{.title = plan_title(plan.key.text()), .where = source.at(plan.key)};
    Source own{source.file, shared.collector, source.extra_configs};
    read_julieops_config(field(&plan.value, "config"), shared.values, own);
    declarations.shared.push_back(std::move(shared));
  }
}

bool is_plans_file(const Node& document) {
  return document.entries().size() == 1 && !entries_of(field(&document, "plans")).empty();
}

bool is_julieops_document(const Node& document) {
  return is_plans_file(document) ||
         (has_any_key(&document, {"context", "team"}) &&
          has_any_key(&document, {"projects", "special_topics", "platform"}));
}

void read_julieops_document(const Node& document, Source& source, Declarations& declarations) {
  declarations.has_companion = true;
  if (is_plans_file(document))
    return read_julieops_plans(*document.find("plans"), source, declarations);
  const Node* first_level = field(&document, "context");
  if (!first_level) return source.error(document, {"JulieOps requires 'context'"});

  std::string prefix = name_level(*first_level, source) + ".";
  const Words sections = {"context", "projects", "platform", "special_topics"};
  for (const yaml::Entry& entry : document.entries()) {
    if (!contains(sections, entry.key.text())) prefix += name_level(entry.value, source) + ".";
  }
  warn_not_applied(field(&document, "platform"), "the ACLs and quotas of 'platform' are", source);
  for (const Node& project : as_items(field(&document, "projects"), source))
    read_julieops_project(project, prefix, source, declarations);
  for (const Node& topic : as_items(field(&document, "special_topics"), source))
    read_julieops_topic(topic, "", source, declarations);
}

}  // namespace

constexpr ManifestFormat julieops_format{
    .matches = is_julieops_document,
    .read = read_julieops_document,
    .top_level_keys = "context team projects platform special_topics plans",
    .nested_keys = "consumers producers plan dataType num.partitions replication.factor",
};

}  // namespace topickeeper::spec
