#pragma once

#include <functional>
#include <string>

namespace topickeeper {

// Looks up an environment variable. A variable that is not set reads as empty.
using Environment = std::function<std::string(const std::string& name)>;

}  // namespace topickeeper
