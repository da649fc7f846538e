#include "base/lookup.h"
#include "spec/formats/fields.h"
#include "spec/formats/formats.h"
#include "spec/formats/julieops_access.h"

namespace topickeeper::spec {
namespace {

std::string plan_title(std::string_view name) { return fmt::format("plan '{}'", name); }

// JulieOps lists the partition count and the replication factor among the configs.
void read_julieops_config(const Node* config, TopicSpec& topic, ReadContext& context) {
  read_counts(field(config, "num.partitions"), field(config, "replication.factor"), topic, context);
  for (const yaml::Entry& entry : entries_of(as_map(config, context))) {
    if (entry.key.text() != "num.partitions" && entry.key.text() != "replication.factor")
      read_override(entry.key, entry.value, topic, context);
  }
}

std::string read_name_part(const Node& node, ReadContext& context) {
  return std::string(read_text(node, "a part of the topics' names", context).value_or(""));
}

// Returns the topic's full name. With no prefix, that is the name as written.
std::optional<std::string> read_julieops_topic(const Node& node, const std::string& prefix,
                                               ReadContext& context, Declarations& declarations) {
  const Node* own = field(&node, "name");
  if (!own) return context.reject(node, {"this topic has no 'name'"});
  std::string name = prefix + read_name_part(*own, context);
  if (const Node* type = field(&node, "dataType"); type && !prefix.empty())
    name += "." + read_name_part(*type, context);
  const Node composed(Kind::scalar, own->position(), name.data(), name.size());
  auto topic = named_topic(&composed, node, julieops_format, context);
  if (!topic) return std::nullopt;
  check_keys(&node,
             {"name", "dataType", "config", "plan", "metadata", "schemas", "subject.name.strategy",
              "consumers", "producers"},
             Severity::warning, context);
  warn_not_applied(field(&node, "schemas"), "schemas are", context);
  read_julieops_config(field(&node, "config"), *topic, context);
  TopicDeclaration declared{std::move(*topic)};
  if (const Node* plan = field(&node, "plan"))
    declared.references.push_back({plan_title(plan->text()), context.at(*plan)});
  declarations.topics.push_back(std::move(declared));
  return declarations.topics.back().topic.name;
}

std::vector<JulieopsTopic> read_julieops_topics(const Node* list, const std::string& prefix,
                                                ReadContext& context, Declarations& declarations) {
  std::vector<JulieopsTopic> topics;
  for (const Node& node : as_items(list, context)) {
    if (auto name = read_julieops_topic(node, prefix, context, declarations))
      topics.push_back({&node, std::move(*name)});
  }
  return topics;
}

void read_julieops_project(const Node& project, const std::string& prefix, ReadContext& context,
                           Declarations& declarations) {
  const Node* name = field(&project, "name");
  if (!name) return context.error(project, {"this project has no 'name'"});
  const std::string own_prefix = prefix + read_name_part(*name, context) + ".";
  const auto topics =
      read_julieops_topics(field(&project, "topics"), own_prefix, context, declarations);
  read_julieops_project_access(project, own_prefix, topics, context, declarations);
}

void read_julieops_plans(const Node& plans, ReadContext& context, Declarations& declarations) {
  for (const yaml::Entry& plan : plans.entries()) {
    SharedValues shared{.title = plan_title(plan.key.text()), .where = context.at(plan.key)};
    context.spend(Counted::resources, 1, plan.key);
    ReadContext own{context.file, shared.collector, context.extra_configs};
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

void read_julieops_document(const Node& document, ReadContext& context,
                            Declarations& declarations) {
  declarations.has_supporting_document = true;
  if (is_plans_file(document))
    return read_julieops_plans(*document.find("plans"), context, declarations);
  const Node* first_level = field(&document, "context");
  if (!first_level) return context.error(document, {"JulieOps requires 'context'"});

  std::string prefix = read_name_part(*first_level, context) + ".";
  const NameList sections = {"context", "projects", "platform", "special_topics"};
  for (const yaml::Entry& entry : document.entries()) {
    if (!contains(sections, entry.key.text())) prefix += read_name_part(entry.value, context) + ".";
  }
  read_julieops_platform(field(&document, "platform"), context, declarations);
  for (const Node& project : as_items(field(&document, "projects"), context))
    read_julieops_project(project, prefix, context, declarations);
  const auto special =
      read_julieops_topics(field(&document, "special_topics"), "", context, declarations);
  read_julieops_special_access(special, context, declarations);
}

}  // namespace

constexpr ManifestFormat julieops_format{
    .matches = is_julieops_document,
    .read = read_julieops_document,
    .top_level_keys = "context team projects platform special_topics plans",
    .nested_keys =
        "consumers producers plan dataType num.partitions replication.factor streams connectors "
        "ksql access_control read write transactionId idempotence applicationId exactlyOnce "
        "status_topic offset_topic configs_topic cluster_id kafka schema_registry control_center "
        "instances consumer_offsets_topic appId ksqlDbId",
};

}  // namespace topickeeper::spec
