// What the formats that are made of Kubernetes resources share: dispatch by kind, and lists.
#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/text.h"
#include "spec/formats/access.h"
#include "spec/formats/fields.h"
#include "spec/formats/formats.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {
namespace {

struct GroupKind {
  std::string_view group;
  std::string_view kind;
};

// An item of a list may omit either field, and then takes it from `implied`.
GroupKind group_kind_of(const Node& resource, GroupKind implied) {
  const std::string_view version = text_of(field(&resource, "apiVersion"));
  const std::string_view kind = text_of(field(&resource, "kind"));
  return {version.empty() ? implied.group : version.substr(0, version.find('/')),
          kind.empty() ? implied.kind : kind};
}

const KubernetesKind* find_kind(GroupKind type) {
  for (const ManifestFormat* format : foreign_formats) {
    for (const KubernetesKind& known : format->kinds) {
      if (matches_glob(known.group, type.group) && matches_glob(known.kind, type.kind))
        return &known;
    }
  }
  return nullptr;
}

bool is_readable_kind(const KubernetesKind* known, const ReadContext& context) {
  return known && known->read &&
         (known->access_format.empty() || reads_access(known->access_format, context));
}

// Such as Redpanda's Topic and User, Jikkou's KafkaUser, or a Crossplane AccessControlList.
bool is_about_kafka(GroupKind type) {
  const std::string kind = lower_case(type.kind);
  const std::string both = lower_case(type.group) + kind;
  const auto is_one_of = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](auto ending) { return kind.ends_with(ending); });
  };
  const bool is_kafka_operator = matches_glob("*kafka*", both) ||
                                 matches_glob("*redpanda*", both) || matches_glob("*aiven*", both);
  return is_one_of({"topic", "acl", "accesscontrollist"}) ||
         (is_kafka_operator &&
          is_one_of({"user", "aclentry", "authorization", "authorizationlist", "quota"}));
}

void skip_resource(const Node& resource, GroupKind type, ReadContext& context,
                   Declarations& declarations) {
  const Node& kind = resource.find("kind") ? *resource.find("kind") : resource;
  if (const KubernetesKind* known = find_kind(type)) {
    declarations.has_supporting_document = true;
    const std::string what = fmt::format("the {} of this {} are", known->unsupported, type.kind);
    if (known->access_format.empty()) return warn_not_applied(&kind, what, context);
    return warn_access_not_read(&kind, what, known->access_format, context);
  }
  if (yaml::contains_template(type.kind)) return context.error(kind, yaml::unrendered_template());
  // Skipping a misspelt kind would make its topic or ACLs look undeclared.
  for (const std::string_view meant : {"KafkaTopic", "KafkaUser", "KafkaPrincipalAuthorization",
                                       "KafkaPrincipalRole", "KafkaClientQuota"}) {
    if (!is_readable_kind(find_kind({type.group, meant}), context) ||
        !closest_match(type.kind, {&meant, 1}))
      continue;
    return context.error(kind, {fmt::format("unknown kind '{}'", type.kind),
                                fmt::format("did you mean '{}'?", meant)});
  }
  if (is_about_kafka(type)) {
    return warn_not_applied(
        &resource, fmt::format("this {} of the group '{}' is", type.kind, type.group), context);
  }
  // The definition of KafkaTopic declares no topic.
  const Node& searched = type.kind == "CustomResourceDefinition" ? kind : resource;
  skip_document(searched, kind, fmt::format("a resource of kind {}", type.kind), context);
}

void read_resource(const Node& resource, GroupKind type, ReadContext& context,
                   Declarations& declarations) {
  if (type.kind.empty() || type.group.empty()) {
    context.error(resource, {"expected a resource with 'apiVersion' and 'kind'"});
  } else if (const KubernetesKind* known = find_kind(type); is_readable_kind(known, context)) {
    known->read(resource, context, declarations);
  } else if (type.kind.ends_with("List") && resource.find("items")) {
    const GroupKind implied{type.group, type.kind.substr(0, type.kind.rfind("List"))};
    for (const Node& item : as_items(field(&resource, "items"), context))
      read_resource(item, group_kind_of(item, implied), context, declarations);
  } else {
    skip_resource(resource, type, context, declarations);
  }
}

bool is_kubernetes_document(const Node& document) {
  return document.find("apiVersion") && document.find("kind");
}

void read_kubernetes_document(const Node& document, ReadContext& context,
                              Declarations& declarations) {
  read_resource(document, group_kind_of(document, {}), context, declarations);
}

}  // namespace

constexpr ManifestFormat kubernetes_format{
    .matches = is_kubernetes_document,
    .read = read_kubernetes_document,
    .top_level_keys = "apiVersion kind metadata spec items status template",
    .nested_keys = "namespace annotations",
};

}  // namespace topickeeper::spec
