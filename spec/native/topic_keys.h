#pragma once

#include "spec/native/layer.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// The defaults or one topic, with what it says for each named cluster.
struct TopicEntry {
  Layer common{};
  ByName<Located<Layer>> clusters{};
};

TopicEntry read_defaults_entry(const Node& node, Source& source);
TopicEntry read_topic_entry(const Node& node, Source& source);

}  // namespace topickeeper::spec
