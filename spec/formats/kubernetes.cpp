#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/formats/fields.h"
#include "spec/formats/readers.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {
namespace {

struct ResourceType {
  std::string_view group;
  std::string_view kind;

  bool is_strimzi() const { return group == "kafka.strimzi.io" || group == "eventstreams.ibm.com"; }
  bool is_confluent() const { return group == "platform.confluent.io"; }
  bool is_jikkou() const { return group == "kafka.jikkou.io"; }
};

ResourceType type_of(const Node& resource, ResourceType implied) {
  const std::string_view version = text_of(field(&resource, "apiVersion"));
  const std::string_view kind = text_of(field(&resource, "kind"));
  return {version.empty() ? implied.group : version.substr(0, version.find('/')),
          kind.empty() ? implied.kind : kind};
}

// What the resource declares that topickeeper does not manage, or nothing.
std::string_view unsupported_subject(const ResourceType& type) {
  if (type.is_confluent() && type.kind == "ConfluentRolebinding") return "role bindings";
  if (type.is_jikkou() && type.kind.starts_with("KafkaPrincipal")) return "ACLs";
  if (type.is_jikkou() && type.kind.starts_with("KafkaClientQuota")) return "quotas";
  return "";
}

void read_topic_resource(const Node& resource, const ResourceType& type, Source& source,
                         Declarations& declarations) {
  if (type.is_strimzi()) return read_strimzi_topic(resource, type.group, source, declarations);
  if (type.is_confluent()) return read_confluent_topic(resource, source, declarations);
  if (type.is_jikkou()) return read_jikkou_topic(resource, source, declarations);
  warn_not_applied(&resource, fmt::format("a KafkaTopic of the group '{}' is", type.group), source);
}

void skip_resource(const Node& resource, const ResourceType& type, Source& source,
                   Declarations& declarations) {
  constexpr auto topic_kind = std::to_array<std::string_view>({"KafkaTopic"});
  constexpr auto user_kind = std::to_array<std::string_view>({"KafkaUser"});
  const Node& kind = resource.find("kind") ? *resource.find("kind") : resource;
  const bool has_topics = type.is_strimzi() || type.is_confluent() || type.is_jikkou();
  if (const std::string_view subject = unsupported_subject(type); !subject.empty()) {
    declarations.has_companion = true;
    warn_not_applied(&kind, fmt::format("the {} of this {} are", subject, type.kind), source);
  } else if (yaml::holds_template(type.kind)) {
    source.error(kind, yaml::unrendered_template());
  } else if (has_topics && nearest(type.kind, topic_kind)) {
    // Skipping it would make its topic look undeclared.
    source.error(kind, {fmt::format("unknown kind '{}'", type.kind), "did you mean 'KafkaTopic'?"});
  } else if (type.is_strimzi() && nearest(type.kind, user_kind)) {
    source.error(kind, {fmt::format("unknown kind '{}'", type.kind), "did you mean 'KafkaUser'?"});
  } else {
    source.collector.note(source.at(kind),
                          {fmt::format("skipped a resource of kind {}", type.kind)});
  }
}

void read_resource(const Node& resource, const ResourceType& type, Source& source,
                   Declarations& declarations) {
  if (type.kind.empty() || type.group.empty()) {
    source.error(resource, {"expected a resource with 'apiVersion' and 'kind'"});
  } else if (type.kind == "KafkaTopic") {
    read_topic_resource(resource, type, source, declarations);
  } else if (type.is_strimzi() && type.kind == "KafkaUser") {
    read_strimzi_user(resource, type.group, source, declarations);
  } else if (type.is_jikkou() && type.kind == "KafkaTopicList") {
    read_jikkou_topic_list(resource, source, declarations);
  } else if (type.group.ends_with(".jikkou.io") && type.kind == "ConfigMap") {
    read_jikkou_config_map(resource, source, declarations);
  } else if (type.kind.ends_with("List") && resource.find("items")) {
    const ResourceType implied{type.group, type.kind.substr(0, type.kind.rfind("List"))};
    for (const Node& item : as_items(field(&resource, "items"), source))
      read_resource(item, type_of(item, implied), source, declarations);
  } else {
    skip_resource(resource, type, source, declarations);
  }
}

}  // namespace

bool is_kubernetes_document(const Node& document) {
  return document.find("apiVersion") && document.find("kind");
}

void read_kubernetes_document(const Node& document, Source& source, Declarations& declarations) {
  read_resource(document, type_of(document, {}), source, declarations);
}

}  // namespace topickeeper::spec
