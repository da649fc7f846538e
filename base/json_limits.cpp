#include "base/json_limits.h"

#include <cstddef>

namespace topickeeper {

Result<void> check_json_limits(std::string_view text) {
  constexpr int max_depth = 64;
  constexpr size_t max_values = 50'000'000;
  int depth = 0;
  size_t values = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      at += c == '\\' ? 1 : 0;
      in_string = c != '"';
      continue;
    }
    in_string = c == '"';
    const bool opens = c == '[' || c == '{';
    if (opens && ++depth > max_depth)
      return fail("it is nested deeper than the limit of {}", max_depth);
    if (c == ']' || c == '}') --depth;
    if ((opens || c == ',' || c == ':') && ++values > max_values)
      return fail("it has more than the limit of {} values", max_values);
  }
  return {};
}

}  // namespace topickeeper
