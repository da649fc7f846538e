#pragma once

#include <cstdlib>
#include <functional>
#include <string>

namespace topickeeper {

// Looks up an environment variable. A variable that is not set reads as empty.
using Environment = std::function<std::string(const std::string& name)>;

inline std::string process_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

}  // namespace topickeeper
