#pragma once

#include <optional>
#include <string>

#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// Adds the document's entities, and its topics as they are for `cluster`. Checks them for every
// cluster.
void read_native_document(const Node& document, const std::optional<std::string>& cluster,
                          Source& source, Declarations& declarations);

}  // namespace topickeeper::spec
