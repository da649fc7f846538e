#include "spec/cutover_advice.h"

#include <algorithm>

namespace topickeeper {

std::string cutover_advice(const Desired& desired) {
  const auto uses = [&](ManifestFormat format) {
    return std::ranges::find(desired.topics, format, &TopicSpec::format) != desired.topics.end();
  };
  std::string release;
  if (uses(ManifestFormat::strimzi)) {
    release +=
        "     Strimzi: annotate each with strimzi.io/managed=\"false\", in git too, and wait\n"
        "     until it is reconciled. Before unidirectional mode, stop the Topic Operator.\n";
  }
  if (uses(ManifestFormat::ibm)) {
    release += "     IBM Event Streams: stop the Topic Operator, and remove the finalizers.\n";
  }
  if (uses(ManifestFormat::confluent)) {
    release +=
        "     Confluent: annotate each with platform.confluent.io/block-reconcile=\"true\", in\n"
        "     git too, and remove its finalizers.\n";
  }
  if (release.empty()) return "";
  return "Deleting a KafkaTopic resource makes its operator DELETE THE TOPIC. Cut over in this "
         "order:\n"
         "  1. Check that 'topickeeper plan' shows no changes with the new manifests.\n"
         "  2. Make the operator let go of the resources.\n" +
         release +
         "  3. Delete the resource of one topic that you can lose, and check that the topic "
         "stays.\n"
         "  4. Only then remove the other resources, and start applying with topickeeper.\n";
}

}  // namespace topickeeper
