#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper::spec::yaml {

struct DecodedText {
  std::string text;  // UTF-8 with LF line ends and no byte order mark
  bool was_windows_1252 = false;
};

// Accepts UTF-8, UTF-16 and UTF-32, with or without a byte order mark, and with any line ends.
// Anything else is read as Windows-1252. yaml-cpp can decode Unicode but does not expose the text,
// which the JSON reader and the excerpts in diagnostics also need.
Result<DecodedText> decode(std::string_view bytes);

bool is_utf8(std::string_view text);

}  // namespace topickeeper::spec::yaml
