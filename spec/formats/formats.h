#pragma once

#include <optional>
#include <string>

#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

// Reads a document in the format that its content shows. In doubt it is native, whose reader is
// the strictest.
void read_any_document(const Node& document, const std::optional<std::string>& cluster,
                       Source& source, Declarations& declarations);

}  // namespace topickeeper::spec
