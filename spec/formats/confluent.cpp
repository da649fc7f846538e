#include <array>

#include "spec/formats/fields.h"
#include "spec/formats/formats.h"

namespace topickeeper::spec {
namespace {

constexpr std::string_view cluster_reference = "kafkaClusterRef";

// Clusters in different namespaces often have the same name.
void read_cluster_reference(const Node* reference, const Node* metadata, TopicSpec& topic) {
  const Node* name = field(reference, "name");
  if (!name) return;
  topic.labels.emplace(cluster_reference, name->text());
  const Node* cluster_namespace = field(reference, "namespace");
  if (!cluster_namespace) cluster_namespace = field(metadata, "namespace");
  if (cluster_namespace) topic.labels.emplace("kafkaClusterNamespace", cluster_namespace->text());
}

void read_confluent_topic(const Node& resource, ReadContext& context, Declarations& declarations) {
  const Node* metadata = as_map(field(&resource, "metadata"), context);
  const Node* spec = as_map(field(&resource, "spec"), context);
  const Node* name = field(spec, "name");
  auto topic =
      named_topic(name ? name : field(metadata, "name"), resource, confluent_format, context);
  if (!topic) return;
  check_keys(&resource, {"apiVersion", "kind", "metadata", "spec", "status"}, Severity::warning,
             context);
  check_keys(spec,
             {"name", "partitionCount", "replicas", "configs", "kafkaRestClassRef", "kafkaRest",
              "kafkaClusterRef"},
             Severity::warning, context);
  read_labels(field(metadata, "labels"), *topic, context);
  read_cluster_reference(field(spec, cluster_reference), metadata, *topic);
  read_counts(field(spec, "partitionCount"), field(spec, "replicas"), *topic, context);
  read_overrides(field(spec, "configs"), *topic, context);

  const auto annotated = [&](std::string_view key) {
    return is_true(
        field_at(metadata, {"annotations", fmt::format("platform.confluent.io/{}", key)}));
  };
  topic->paused = annotated("block-reconcile");
  if (!annotated("enable-config-reset") && !annotated("enable-drift-correction"))
    topic->config.mode = DesiredConfig::Mode::merge;
  declarations.topics.push_back({std::move(*topic)});
}

constexpr auto confluent_kinds = std::to_array<KubernetesKind>({
    {.group = "platform.confluent.io", .kind = "KafkaTopic", .read = read_confluent_topic},
    {.group = "platform.confluent.io",
     .kind = "ConfluentRolebinding",
     .unsupported = "role bindings"},
});

}  // namespace

constexpr ManifestFormat confluent_format{
    .kinds = confluent_kinds,
    .nested_keys = "partitionCount replicas configs kafkaClusterRef kafkaRest kafkaRestClassRef",
    .cluster_labels = "kafkaClusterRef kafkaClusterNamespace",
    .cutover_step =
        "     Confluent: annotate each with platform.confluent.io/block-reconcile=\"true\", in\n"
        "     git too, and remove its finalizers.\n",
};

}  // namespace topickeeper::spec
