#include "kafka/auth/properties.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <optional>

#include <utf8.h>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"
#include "base/text_decoding.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr std::string_view property_blanks = " \t\f";

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(property_blanks), text.size()));
}

// Removes the first line from `text` and returns it.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return without_indent(line);
}

bool is_continued(std::string_view line) {
  const size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

std::optional<char32_t> take_four_hex_digits(std::string_view& text) {
  if (text.size() < 4) return std::nullopt;
  uint32_t code = 0;
  const char* end = text.data() + 4;
  if (std::from_chars(text.data(), end, code, 16).ptr != end) return std::nullopt;
  text.remove_prefix(4);
  return code;
}

// Reads what follows "\u". A character beyond 16 bits is written as two such escapes.
std::optional<char32_t> take_code_point(std::string_view& text) {
  const auto first = take_four_hex_digits(text);
  if (!first || *first < 0xD800 || *first > 0xDFFF) return first;
  if (*first > 0xDBFF || !text.starts_with("\\u")) return std::nullopt;
  text.remove_prefix(2);
  const auto second = take_four_hex_digits(text);
  if (!second || *second < 0xDC00 || *second > 0xDFFF) return std::nullopt;
  return 0x10000 + ((*first - 0xD800) << 10) + (*second - 0xDC00);
}

std::optional<std::string> unescape_property(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool escaped = text.size() > 1 && text[0] == '\\';
    const char c = text[escaped ? 1 : 0];
    text.remove_prefix(escaped ? 2 : 1);
    if (escaped && c == 'u') {
      const auto code = take_code_point(text);
      if (!code) return std::nullopt;
      utf8::append(*code, std::back_inserter(plain));
    } else {
      const size_t control = escaped ? std::string_view("tnrf").find(c) : std::string_view::npos;
      plain += control == std::string_view::npos ? c : "\t\n\r\f"[control];
    }
  }
  return plain;
}

std::pair<std::string_view, std::string_view> key_and_value(std::string_view line) {
  size_t end = 0;
  while (end < line.size() && !contains(std::string_view("=: \t\f"), line[end]))
    end = std::min(end + (line[end] == '\\' ? 2 : 1), line.size());
  std::string_view value = without_indent(line.substr(end));
  if (value.starts_with('=') || value.starts_with(':')) value = without_indent(value.substr(1));
  return {line.substr(0, end), value};
}

}  // namespace

Result<Properties> Properties::parse(std::string path, std::string_view text) {
  const auto decoded = decode_text(text);
  // Read as text, such a file would hold no known key, which would turn security off.
  if (!decoded || contains(decoded->text, '\0')) {
    return fail(Error{fmt::format("{} is damaged or binary, not a properties file", path),
                      "save it as UTF-8", ErrorCode::invalid_input});
  }
  Properties properties;
  properties.path_ = std::move(path);
  std::string_view rest = decoded->text;
  int lines_read = 0;
  while (!rest.empty()) {
    const int first_line = ++lines_read;
    std::string line(take_line(rest));
    if (line.empty() || line[0] == '#' || line[0] == '!') continue;
    for (; is_continued(line); ++lines_read) {
      line.pop_back();
      line += take_line(rest);
    }
    const auto [written_key, written_value] = key_and_value(line);
    const auto key = unescape_property(written_key);
    const auto value = unescape_property(written_value);
    if (!key || !value) {
      return fail(
          Error{fmt::format("{}:{}: malformed \\uXXXX escape", properties.path_, first_line),
                "write a backslash as \\\\", ErrorCode::invalid_input});
    }
    properties.entries_[*key] = {*value, first_line};
  }
  return properties;
}

Result<Properties> Properties::read(const std::string& path) {
  constexpr size_t size_limit = size_t{4} << 20;
  return read_file(path, size_limit).and_then([&](const std::string& text) {
    return parse(path, text);
  });
}

Properties Properties::nested(std::string_view key,
                              const std::map<std::string, std::string>& options,
                              std::string_view prefix) const {
  Properties inner;
  inner.path_ = path_;
  const int line = value_in(entries_, key).value_or(Entry()).line;
  for (const auto& [name, value] : options) {
    if (name.starts_with(prefix)) inner.entries_[name.substr(prefix.size())] = {value, line};
  }
  return inner;
}

Properties Properties::under_prefix(std::string_view prefix,
                                    std::span<const std::string_view> except) const {
  Properties inner;
  inner.path_ = path_;
  for (const auto& [key, entry] : entries_) {
    if (key.starts_with("config.providers")) inner.entries_[key] = entry;
    if (key.starts_with(prefix) && !contains(except, key))
      inner.entries_[key.substr(prefix.size())] = entry;
  }
  return inner;
}

std::string Properties::get(std::string_view key) const {
  const Entry* entry = find_in(entries_, key);
  return entry ? std::string(trim(entry->value)) : "";
}

tl::unexpected<Error> Properties::reject(std::string_view key, std::string_view message,
                                         std::string hint) const {
  const Entry* entry = find_in(entries_, key);
  const std::string where = entry ? fmt::format("{}:{}", path_, entry->line) : path_;
  return fail(
      Error{fmt::format("{}: {}", where, message), std::move(hint), ErrorCode::invalid_input});
}

}  // namespace topickeeper::kafka::auth
