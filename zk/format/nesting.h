#pragma once

#include <string_view>

namespace topickeeper::zk {

// Kafka's nodes nest a few levels deep. Writing JSON back is recursive, so a node that nests
// thousands deep would overflow the stack when it is edited.
inline bool is_nested_too_deep(std::string_view json) {
  constexpr int max_depth = 64;
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < json.size() && depth <= max_depth; ++i) {
    const char c = json[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
  }
  return depth > max_depth;
}

}  // namespace topickeeper::zk
