#pragma once

#include <string>
#include <string_view>

namespace topickeeper {

// For a message that quotes its input: a very long text loses its middle.
std::string shortened(std::string_view text);

}  // namespace topickeeper
