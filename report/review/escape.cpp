#include "report/review/escape.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>
#include <utf8.h>

#include "base/text.h"

namespace topickeeper::review {
namespace {

// The bytes of the first character. Empty if they are not valid UTF-8.
std::string_view first_character(std::string_view text) {
  text = text.substr(0, std::max(1, std::countl_one(static_cast<unsigned char>(text.front()))));
  return utf8::is_valid(text.begin(), text.end()) ? text : "";
}

// Characters that have no width, end a line, or reorder the text around them.
bool is_invisible(uint32_t point) {
  return point == 0xad || point == 0xfeff || (point >= 0x200b && point <= 0x200f) ||
         (point >= 0x2028 && point <= 0x202e) || (point >= 0x2060 && point <= 0x206f);
}

// A GitHub Actions runner obeys "##[" anywhere, and "::" after any kind of space at the start of a
// line.
bool completes_command(std::string_view line, char next) {
  if (next == '[') return line.ends_with("##");
  if (next != ':' || !line.ends_with(':')) return false;
  line.remove_suffix(1);
  return std::ranges::none_of(line, [](char c) { return c > ' ' && c < 0x7f; });
}

// Host names, "GH-1" and commit ids are not ordinary, because GitHub and GitLab make them links.
bool is_ordinary_word(std::string_view word) {
  constexpr auto none = std::string_view::npos;
  if (word.starts_with('(')) word.remove_prefix(1);
  word = word.substr(0, word.find_last_not_of(".,;:)") + 1);
  const std::string lower = lower_case(word);
  if (lower.size() >= 7 && lower.find_first_not_of("0123456789abcdef") == none) return false;
  return lower.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz'") == none;
}

}  // namespace

std::string escape_line(std::string_view text, size_t limit) {
  const std::string shown = printable(text);
  std::string line;
  for (std::string_view rest = shown; !rest.empty();) {
    if (line.size() >= limit) return line + "...";
    const std::string_view character = first_character(rest);
    if (character.empty() || completes_command(line, rest.front())) {
      line += fmt::format("\\x{:02x}", static_cast<unsigned char>(rest.front()));
    } else if (const uint32_t point = utf8::peek_next(rest.begin(), rest.end());
               is_invisible(point)) {
      line += fmt::format("\\u{:04x}", point);
    } else {
      line += character;
    }
    rest.remove_prefix(std::max<size_t>(character.size(), 1));
  }
  return line;
}

std::string code_span(std::string_view text) {
  std::string inside = escape_line(text);
  if (inside.find('`') == std::string::npos) return "`" + (inside.empty() ? " " : inside) + "`";
  // The delimiter is two backticks, so the text must not contain two in a row.
  for (size_t at = 0; (at = inside.find("``", at)) != std::string::npos;)
    inside.replace(at + 1, 1, "\\x60");
  return "`` " + inside + " ``";
}

std::string escape_sentence(std::string_view text) {
  const std::string line = escape_line(text);
  std::vector<std::string> words;
  for (const std::string_view word : split(line, ' ')) {
    if (is_ordinary_word(word)) {
      words.emplace_back(word);
      continue;
    }
    const size_t end = word.find_last_not_of(".,;:") + 1;
    words.push_back(code_span(word.substr(0, end)).append(word.substr(end)));
  }
  return join(words, " ");
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_plain = std::string_view("&<>\"'").find(c) == std::string_view::npos;
    escaped += is_plain ? std::string(1, c) : fmt::format("&#{};", static_cast<int>(c));
  }
  return escaped;
}

std::string html_code(std::string_view text) {
  return "<code>" + escape_html(escape_line(text)) + "</code>";
}

}  // namespace topickeeper::review
