#include "spec/formats/fields.h"
#include "spec/formats/readers.h"

namespace topickeeper::spec {

void read_strimzi_topic(const Node& resource, std::string_view group, Source& source,
                        Declarations& declarations) {
  const bool is_ibm = group == "eventstreams.ibm.com";
  const Node* metadata = as_map(field(&resource, "metadata"), source);
  const Node* spec = as_map(field(&resource, "spec"), source);
  const Node* name = field(spec, "topicName");
  auto topic = named_topic(name ? name : field(metadata, "name"), resource,
                           is_ibm ? ManifestFormat::ibm : ManifestFormat::strimzi, source);
  if (!topic) return;
  check_keys(&resource, {"apiVersion", "kind", "metadata", "spec", "status"}, Severity::warning,
             source);
  check_keys(spec, {"topicName", "partitions", "replicas", "config"}, Severity::warning, source);
  read_labels(field(metadata, "labels"), *topic, source);
  read_counts(field(spec, "partitions"), field(spec, "replicas"), *topic, source);
  read_overrides(field(spec, "config"), *topic, source);

  const auto annotation = [&](std::string_view key) {
    const Node* all = field(metadata, "annotations");
    const Node* own = is_ibm ? field(all, fmt::format("{}/{}", group, key)) : nullptr;
    return own ? own : field(all, fmt::format("strimzi.io/{}", key));
  };
  topic->paused = says_true(annotation("pause-reconciliation"));
  if (!spec || text_of(annotation("managed")) == "false") topic->presence = Presence::unmanaged;
  if (!spec) {
    source.collector.warning(topic->where, {"this KafkaTopic has no spec, so it is left alone",
                                            "to declare it with defaults, write 'spec: {}'"});
  }
  declarations.topics.push_back({std::move(*topic)});
}

}  // namespace topickeeper::spec
