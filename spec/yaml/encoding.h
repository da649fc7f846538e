#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper::spec::yaml {

struct Decoded {
  std::string text;      // UTF-8 with LF line ends and no byte order mark
  bool guessed = false;  // it was no kind of Unicode, so it was taken for Windows-1252
};

// From UTF-8, UTF-16 or UTF-32, with or without a byte order mark, and with any line ends.
Result<Decoded> decode(std::string bytes);

bool is_utf8(std::string_view text);

void append_utf8(std::string& text, char32_t character);

constexpr bool is_high_surrogate(char32_t unit) { return unit >= 0xd800 && unit < 0xdc00; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >= 0xdc00 && unit < 0xe000; }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

}  // namespace topickeeper::spec::yaml
