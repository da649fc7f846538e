#pragma once

#include <optional>

#include "spec/desired.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// Reads an item of a resource's `allow`: a rule's name, or {rule, key, from}.
std::optional<RuleWaiver> read_waiver(const Node& node, ReadContext& context,
                                      ResourceKind kind = ResourceKind::topic);

}  // namespace topickeeper::spec
