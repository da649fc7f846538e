#pragma once

#include <string_view>

#include "spec/yaml/builder.h"

// The two syntaxes. Both throw Unreadable.
namespace topickeeper::spec::yaml {

// False, with the builder left half way, if the text is not JSON. yaml-cpp could read most JSON,
// but it rejects surrogate pairs and holds every token of the file in memory.
bool read_json(std::string_view text, Builder& builder);

void read_yaml(std::string_view text, Builder& builder);

}  // namespace topickeeper::spec::yaml
