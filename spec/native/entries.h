#pragma once

#include <optional>
#include <span>
#include <string>

#include "spec/desired.h"
#include "spec/native/layer.h"
#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// The defaults or one topic, with its values for each named cluster.
struct TopicEntry {
  Layer common{};
  ByName<Located<Layer>> clusters{};
};

// An entry of `profiles` in the settings.
struct Profile : TopicEntry {};

// `state`, `onlyOn` and `description`, which entities have too.
std::string read_description(const Node& value, ReadContext& context);
std::optional<Presence> read_presence(const Node& value, ReadContext& context);
std::vector<Located<std::string>> read_only_on(const Node& value, ReadContext& context);

TopicEntry read_defaults_entry(const Node& node, ReadContext& context);
TopicEntry read_topic_entry(const Node& node, ReadContext& context);
Profile read_profile(const Node& node, ReadContext& context);

// Reads an item of a list such as `quotas`, with its values for `cluster`. It is validated for
// every cluster. `only_on` comes from the document's defaults.
void read_entity_entry(ResourceKind kind, const Node& node,
                       std::span<const Located<std::string>> only_on,
                       const std::optional<std::string>& cluster, ReadContext& context,
                       Declarations& declarations);

// Reads a resource's `allow`. Each item is a rule's name, or {rule, key, from}.
std::vector<RuleWaiver> read_waivers(ResourceKind kind, const Node& list, ReadContext& context);

}  // namespace topickeeper::spec
