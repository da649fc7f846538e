#include "spec/yaml/encoding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace topickeeper::spec::yaml {
namespace {

struct WideEncoding {
  size_t width;
  bool big_endian;
};

bool is_character(char32_t code) {
  return code <= 0x10ffff && !is_high_surrogate(code) && !is_low_surrogate(code);
}

char32_t unit_at(std::string_view bytes, size_t at, WideEncoding encoding) {
  char32_t unit = 0;
  for (size_t i = 0; i < encoding.width; ++i) {
    const size_t next = at + (encoding.big_endian ? i : encoding.width - 1 - i);
    unit = unit << 8 | static_cast<unsigned char>(bytes[next]);
  }
  return unit;
}

// A manifest starts with a byte order mark or an ASCII character, and either gives it away.
std::optional<WideEncoding> wide_encoding_of(std::string_view bytes) {
  for (const WideEncoding encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    if (bytes.size() < encoding.width) continue;
    const char32_t first = unit_at(bytes, 0, encoding);
    if (first == 0xfeff || (first > 0 && first < 0x80)) return encoding;
  }
  return std::nullopt;
}

Result<std::string> from_wide(std::string_view bytes, WideEncoding encoding) {
  const auto damaged = [&] {
    return fail(Error{fmt::format("the file starts as UTF-{} but is damaged", encoding.width * 8),
                      "save it as UTF-8"});
  };
  if (bytes.size() % encoding.width != 0) return damaged();
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += encoding.width) {
    char32_t code = unit_at(bytes, at, encoding);
    if (is_high_surrogate(code) && at + encoding.width < bytes.size()) {
      at += encoding.width;
      const char32_t low = unit_at(bytes, at, encoding);
      if (is_low_surrogate(low)) code = join_surrogates(code, low);
    }
    if (!is_character(code)) return damaged();
    append_utf8(text, code);
  }
  return text;
}

std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u16string_view from_0x80 =
      u"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
  static_assert(from_0x80.size() == 32);
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    append_utf8(text, byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte);
  }
  return text;
}

// Files joined by `cat` have a byte order mark at the start of a later line too.
void unify_lines(std::string& text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  size_t kept = std::min({text.find('\r'), text.find(byte_order_mark), text.size()});
  for (size_t at = kept; at < text.size(); ++at) {
    const bool line_start = kept == 0 || text[kept - 1] == '\n';
    if (line_start && std::string_view(text).substr(at).starts_with(byte_order_mark)) {
      at += byte_order_mark.size() - 1;
    } else if (text[at] != '\r') {
      text[kept++] = text[at];
    } else if (text[at + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
  if (text.ends_with('\x1a')) text.pop_back();  // left by Windows' `copy`
}

}  // namespace

bool is_utf8(std::string_view text) {
  constexpr std::array<char32_t, 5> least_for_length = {0, 0, 0x80, 0x800, 0x10000};
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    const int length = std::countl_one(lead);
    if (length < 2 || length > 4) return false;
    char32_t code = lead & (0x7f >> length);
    for (int i = 1; i < length; ++i, ++at) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3f);
    }
    if (code < least_for_length[length] || !is_character(code)) return false;
  }
  return true;
}

void append_utf8(std::string& text, char32_t character) {
  constexpr std::array<char32_t, 4> lead = {0, 0xc0, 0xe0, 0xf0};
  int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  text += static_cast<char>(lead[following] | character >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80 | (character >> (6 * following) & 0x3f));
}

Result<Decoded> decode(std::string bytes) {
  Decoded decoded;
  if (const auto encoding = wide_encoding_of(bytes)) {
    auto text = from_wide(bytes, *encoding);
    if (!text) return fail(text.error());
    bytes = std::move(*text);
  }
  unify_lines(bytes);
  decoded.guessed = !is_utf8(bytes);
  decoded.text = decoded.guessed ? from_windows_1252(bytes) : std::move(bytes);
  return decoded;
}

}  // namespace topickeeper::spec::yaml
