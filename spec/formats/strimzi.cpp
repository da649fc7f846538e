// Strimzi's KafkaTopic and KafkaUser. IBM Event Streams has the same ones in its own API group.
#include <array>

#include "spec/formats/fields.h"
#include "spec/formats/formats.h"
#include "spec/reading/entity_values.h"

namespace topickeeper::spec {
namespace {

constexpr std::string_view strimzi_group = "kafka.strimzi.io";
constexpr std::string_view ibm_group = "eventstreams.ibm.com";

template <const std::string_view& Group>
void read_strimzi_topic(const Node& resource, ReadContext& context, Declarations& declarations) {
  const bool is_ibm = Group == ibm_group;
  const Node* metadata = as_map(field(&resource, "metadata"), context);
  const Node* spec = as_map(field(&resource, "spec"), context);
  const Node* name = field(spec, "topicName");
  auto topic = named_topic(name ? name : field(metadata, "name"), resource,
                           is_ibm ? ibm_format : strimzi_format, context);
  if (!topic) return;
  check_keys(&resource, {"apiVersion", "kind", "metadata", "spec", "status"}, Severity::warning,
             context);
  check_keys(spec, {"topicName", "partitions", "replicas", "config"}, Severity::warning, context);
  read_labels(field(metadata, "labels"), *topic, context);
  read_counts(field(spec, "partitions"), field(spec, "replicas"), *topic, context);
  read_overrides(field(spec, "config"), *topic, context);

  const auto annotation = [&](std::string_view key) {
    const Node* all = field(metadata, "annotations");
    const Node* own = is_ibm ? field(all, fmt::format("{}/{}", Group, key)) : nullptr;
    return own ? own : field(all, fmt::format("strimzi.io/{}", key));
  };
  topic->paused = is_true(annotation("pause-reconciliation"));
  if (!spec || text_of(annotation("managed")) == "false") topic->presence = Presence::unmanaged;
  if (!spec) {
    context.collector.warning(topic->where, {"this KafkaTopic has no spec, so it is left alone",
                                             "to declare it with defaults, write 'spec: {}'"});
  }
  declarations.topics.push_back({std::move(*topic)});
}

// The name that brokers know the user by.
std::optional<std::string> strimzi_user_name(const Node& name, const Node* spec,
                                             ReadContext& context) {
  constexpr auto types = std::to_array<std::string_view>({"tls", "tls-external", "scram-sha-512"});
  auto user = read_entity_name(name, "a user's name", context);
  const Node* authentication = as_map(field(spec, "authentication"), context);
  if (!user || !authentication) return user;
  const Node* written = field(authentication, "type");
  if (!written) return context.reject(*authentication, {"this authentication has no 'type'"});
  const auto type = read_choice(*written, "authentication type", types, context);
  if (!type) return std::nullopt;
  if (type != "tls-external")
    warn_not_applied(written, "the credentials of this KafkaUser are", context);
  return type == "scram-sha-512" ? *user : "CN=" + *user;
}

void read_strimzi_acl_resource(const Node& resource, AclRule& rule, ReadContext& context) {
  constexpr auto patterns = std::to_array<std::string_view>({"literal", "prefix"});
  check_keys(&resource, {"type", "name", "patternType"}, Severity::warning, context);
  const Node* type = field(&resource, "type");
  if (!type) return context.error(resource, {"this resource has no 'type'"});
  rule.type = read_choice(*type, "resource type", entity_format::acl_types, context);
  if (rule.type == "cluster") {
    rule.name = std::string(cluster_resource_name);
    return;
  }
  const Node* name = field(&resource, "name");
  if (!name) return context.error(resource, {"this resource has no 'name'"});
  rule.name = read_entity_name(*name, "a resource's name", context);
  if (const Node* pattern = field(&resource, "patternType"))
    rule.prefixed = read_choice(*pattern, "pattern", patterns, context) == "prefix";
}

void read_strimzi_acl(const Node& node, const std::string& user, const EntityDeclaration& common,
                      ReadContext& context, Declarations& declarations) {
  if (!as_map(&node, context)) return;
  check_keys(&node, {"resource", "type", "host", "operations", "operation"}, Severity::warning,
             context);
  const Node* resource = field(&node, "resource");
  if (!resource) return context.error(node, {"this ACL has no 'resource'"});
  AclRule rule{.principal = "User:" + user, .operations = field(&node, "operations")};
  if (as_map(resource, context)) read_strimzi_acl_resource(*resource, rule, context);
  if (const Node* type = field(&node, "type"))
    rule.allow = read_choice(*type, "type", acl_permission_choices, context) != "deny";
  if (const Node* host = field(&node, "host"))
    rule.host = read_entity_name(*host, "a host", context);
  if (const Node* single = field(&node, "operation")) {
    if (rule.operations)
      return context.error(*single, {"operation and operations are both set", "keep one"});
    rule.operations = single;
  }
  declare_acls(node, rule, common, context, declarations);
}

DesiredConfig read_strimzi_quotas(const Node& quotas, ReadContext& context) {
  check_keys(
      &quotas,
      {"producerByteRate", "consumerByteRate", "requestPercentage", "controllerMutationRate"},
      Severity::warning, context);
  DesiredConfig config;
  const auto read = [&](std::string_view name, const std::string& key) {
    const Node* value = field(&quotas, name);
    if (!value) return;
    if (auto text = read_entity_value(ResourceKind::quota, key, *value, context))
      config.values[key] = {std::move(*text), context.at(*value)};
  };
  read("producerByteRate", "producer_byte_rate");
  read("consumerByteRate", "consumer_byte_rate");
  read("requestPercentage", "request_percentage");
  read("controllerMutationRate", "controller_mutation_rate");
  return config;
}

template <const std::string_view& Group>
void read_strimzi_user(const Node& resource, ReadContext& context, Declarations& declarations) {
  declarations.lists_entities = true;
  const Node* metadata = as_map(field(&resource, "metadata"), context);
  const Node* spec = as_map(field(&resource, "spec"), context);
  const Node* name = field(metadata, "name");
  if (!name) return context.error(resource, {"this KafkaUser has no 'name'"});
  check_keys(spec, {"authentication", "authorization", "quotas", "template"}, Severity::warning,
             context);
  const auto user = strimzi_user_name(*name, spec, context);
  if (!user) return;

  TopicSpec labelled;
  read_labels(field(metadata, "labels"), labelled, context);
  EntityDeclaration common{.entity = {}, .labels = std::move(labelled.labels)};
  const Node* annotations = field(metadata, "annotations");
  if (is_true(field(annotations, "strimzi.io/pause-reconciliation")) ||
      is_true(field(annotations, fmt::format("{}/pause-reconciliation", Group)))) {
    common.entity.presence = Presence::unmanaged;
  }

  const Node* authorization = as_map(field(spec, "authorization"), context);
  check_keys(authorization, {"type", "acls"}, Severity::warning, context);
  for (const Node& acl : as_items(field(authorization, "acls"), context))
    read_strimzi_acl(acl, *user, common, context, declarations);

  if (const Node* quotas = as_map(field(spec, "quotas"), context)) {
    common.entity.resource = key_of(QuotaEntity{.user = user});
    common.entity.where = context.at(*quotas);
    common.entity.config = read_strimzi_quotas(*quotas, context);
    declarations.add_entity(std::move(common));
  }
}

template <const std::string_view& Group>
constexpr auto strimzi_kinds = std::to_array<KubernetesKind>({
    {.group = Group, .kind = "KafkaTopic", .read = read_strimzi_topic<Group>},
    {.group = Group, .kind = "KafkaUser", .read = read_strimzi_user<Group>},
});

}  // namespace

constexpr ManifestFormat strimzi_format{
    .kinds = strimzi_kinds<strimzi_group>,
    .nested_keys =
        "topicName replicas managed authentication authorization type resource patternType "
        "operation producerByteRate consumerByteRate requestPercentage controllerMutationRate",
    .cluster_labels = "strimzi.io/cluster",
    .cutover_step =
        "     Strimzi: annotate each with strimzi.io/managed=\"false\", in git too, and wait\n"
        "     until it is reconciled. Before unidirectional mode, stop the Topic Operator.\n",
};

constexpr ManifestFormat ibm_format{
    .kinds = strimzi_kinds<ibm_group>,
    .cluster_labels = "eventstreams.ibm.com/cluster",
    .cutover_step = "     IBM Event Streams: stop the Topic Operator, and remove the finalizers.\n",
};

}  // namespace topickeeper::spec
