#pragma once

#include <span>
#include <string>

#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// Reads an item of `quotas`, `brokerConfigs` or `acls`. `only_on` comes from the document's
// defaults.
void read_entity_entry(ResourceKind kind, const Node& node,
                       std::span<const Located<std::string>> only_on, ReadContext& context,
                       Declarations& declarations);

}  // namespace topickeeper::spec
