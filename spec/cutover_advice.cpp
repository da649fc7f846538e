#include "spec/cutover_advice.h"

#include <algorithm>

#include "spec/formats/formats.h"

namespace topickeeper {

std::string cutover_advice(const Desired& desired) {
  std::string steps;
  for (const spec::ManifestFormat* format : spec::foreign_formats) {
    if (std::ranges::count(desired.topics, format, &TopicSpec::foreign_format) > 0)
      steps += format->cutover_step;
  }
  if (steps.empty()) return "";
  return "Deleting a KafkaTopic resource makes its operator DELETE THE TOPIC. Cut over in this "
         "order:\n"
         "  1. Check that 'topickeeper plan' shows no changes with the new manifests.\n"
         "  2. Make the operator let go of the resources.\n" +
         steps +
         "  3. Delete the resource of one topic that you can lose, and check that the topic "
         "stays.\n"
         "  4. Only then remove the other resources, and start applying with topickeeper.\n";
}

}  // namespace topickeeper
