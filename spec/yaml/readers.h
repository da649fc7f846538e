#pragma once

#include <string_view>

#include "spec/yaml/builder.h"

// Both readers throw Unreadable.
namespace topickeeper::spec::yaml {

// Returns false if the text is not JSON, and then the builder must be discarded. yaml-cpp could
// read most JSON, but it rejects surrogate pairs and holds every token of the file in memory.
bool read_json(std::string_view text, Builder& builder);

void read_yaml(std::string_view text, Builder& builder);

}  // namespace topickeeper::spec::yaml
