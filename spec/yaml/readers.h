#pragma once

#include <string_view>

#include "spec/yaml/builder.h"

// The ways to read a file, tried in this order.
namespace topickeeper::spec::yaml {

// False, with the builder left half way, if the text is not JSON. yaml-cpp could read most JSON,
// but it rejects surrogate pairs and holds every token of the file in memory. Throws Unreadable.
bool read_json(std::string_view text, Builder& builder);

// Likewise false unless the text is nothing but indented maps and lists of simple values, as most
// manifests are. For those it gives just what yaml-cpp gives, in a tenth of the time.
bool read_plain_yaml(std::string_view text, Builder& builder);

// Throws Unreadable.
void read_yaml(std::string_view text, Builder& builder);

}  // namespace topickeeper::spec::yaml
