#pragma once

#include "spec/native/layer.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// The defaults or one topic, with its values for each named cluster.
struct TopicEntry {
  Layer common{};
  ByName<Located<Layer>> clusters{};
};

// `state` and `onlyOn`, which quotas, broker configs and ACLs have too.
std::optional<Presence> read_presence(const Node& value, ReadContext& context);
std::vector<Located<std::string>> read_only_on(const Node& value, ReadContext& context);

TopicEntry read_defaults_entry(const Node& node, ReadContext& context);
TopicEntry read_topic_entry(const Node& node, ReadContext& context);

}  // namespace topickeeper::spec
