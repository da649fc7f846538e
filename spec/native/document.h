#pragma once

#include <optional>
#include <string>

#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// Adds the document's entities, and its topics with the values for `cluster`. The topics are
// validated for every cluster.
void read_native_document(const Node& document, const std::optional<std::string>& cluster,
                          ReadContext& context, Declarations& declarations);

}  // namespace topickeeper::spec
