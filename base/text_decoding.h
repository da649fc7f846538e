#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

struct DecodedText {
  std::string text;  // UTF-8 with LF line ends and no byte order mark
  bool was_windows_1252 = false;
};

// Accepts UTF-8, UTF-16 and UTF-32, with or without a byte order mark, and with any line ends.
// Anything else is read as Windows-1252.
Result<DecodedText> decode_text(std::string_view bytes);

// Reads a file that people write or save, and decodes it. Errors name the path.
Result<std::string> read_text_file(const std::string& path, size_t limit);

bool is_utf8(std::string_view text);

}  // namespace topickeeper
