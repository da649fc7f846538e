#include "base/shorten.h"

#include <fmt/core.h>

namespace topickeeper {

std::string shortened(std::string_view text) {
  constexpr size_t kept_at_each_end = 300;
  if (text.size() <= 3 * kept_at_each_end) return std::string(text);
  const auto character_start = [&](size_t at) {
    while (at > 0 && (text[at] & 0xc0) == 0x80) --at;
    return at;
  };
  return fmt::format("{}...{}", text.substr(0, character_start(kept_at_each_end)),
                     text.substr(character_start(text.size() - kept_at_each_end)));
}

}  // namespace topickeeper
