#pragma once

#include <string>
#include <string_view>

namespace topickeeper {

// Does nothing if `part` is empty.
inline void replace_each(std::string& text, std::string_view part, std::string_view with) {
  if (part.empty()) return;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + with.size()))
    text.replace(at, part.size(), with);
}

}  // namespace topickeeper
