#include "base/text_decoding.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

#include <utf8.h>

#include "base/os/files.h"

namespace topickeeper {
namespace {

// Returns nothing unless the bytes start with a byte order mark or an ASCII character in this
// encoding, which is how the YAML specification tells encodings apart.
template <typename Unit>
std::optional<Result<std::string>> from_utf16_or_32(std::string_view bytes, std::endian order) {
  const auto unit_at = [&](size_t index) {
    Unit unit = 0;
    std::memcpy(&unit, &bytes[index * sizeof(Unit)], sizeof(Unit));
    if (order != std::endian::native)
      std::ranges::reverse(std::as_writable_bytes(std::span(&unit, 1)));
    return unit;
  };
  const Unit first = bytes.size() < sizeof(Unit) ? 0 : unit_at(0);
  if (first != 0xfeff && (first == 0 || first >= 0x80)) return std::nullopt;

  const auto damaged =
      fail(Error{fmt::format("the file starts as UTF-{} but is damaged", sizeof(Unit) * 8),
                 "save it as UTF-8"});
  if (bytes.size() % sizeof(Unit) != 0) return damaged;
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (size_t i = 0; i < units.size(); ++i) units[i] = unit_at(i);
  try {
    if constexpr (sizeof(Unit) == 2) {
      return utf8::utf16to8(units);
    } else {
      return utf8::utf32to8(units);
    }
  } catch (const utf8::exception&) {
    return damaged;
  }
}

// utfcpp has no code pages. This one differs from Unicode only from 0x80 to 0x9f.
std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u16string_view from_0x80 =
      u"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
  static_assert(from_0x80.size() == 32);
  std::string text;
  for (const unsigned char byte : bytes)
    utf8::append(byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte,
                 std::back_inserter(text));
  return text;
}

// Makes every line end LF, and removes a byte order mark from the start of any line, because files
// joined by `cat` have several.
std::string normalise_lines(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string lines;
  lines.reserve(text.size());
  while (!text.empty()) {
    while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    const size_t end = std::ranges::find_first_of(text, std::string_view("\r\n")) - text.begin();
    lines += text.substr(0, end);
    if (end == text.size()) break;
    lines += '\n';
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  if (lines.ends_with('\x1a')) lines.pop_back();  // left by Windows' `copy`
  return lines;
}

}  // namespace

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

Result<DecodedText> decode_text(std::string_view bytes) {
  std::optional<Result<std::string>> wide;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    if (!wide) wide = from_utf16_or_32<char32_t>(bytes, order);
    if (!wide) wide = from_utf16_or_32<char16_t>(bytes, order);
  }
  if (wide && !*wide) return fail(wide->error());
  std::string text = normalise_lines(wide ? std::string_view(**wide) : bytes);
  if (is_utf8(text)) return DecodedText{.text = std::move(text)};
  return DecodedText{.text = from_windows_1252(text), .was_windows_1252 = true};
}

Result<std::string> read_text_file(const std::string& path, size_t limit) {
  auto bytes = read_file(path, limit);
  if (!bytes) return bytes;
  auto decoded = decode_text(*bytes);
  if (decoded) return std::move(decoded->text);
  return fail(Error{fmt::format("{}: {}", path, decoded.error().message), decoded.error().hint});
}

}  // namespace topickeeper
