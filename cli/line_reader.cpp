#include "cli/line_reader.h"

#include <set>
#include <utility>
#include <vector>

#include "cli/line_properties.h"

namespace topickeeper {
namespace {

// Removes the text up to and including `separator`, and returns what was before the separator.
std::optional<std::string_view> take_until(std::string_view& text, std::string_view separator) {
  const size_t end = text.find(separator);
  if (end == std::string_view::npos) return std::nullopt;
  return std::exchange(text, text.substr(end + separator.size())).substr(0, end);
}

std::optional<std::string_view> unless_null_marker(const LineReader& reader,
                                                   std::optional<std::string_view> field) {
  return field == reader.null_marker ? std::nullopt : field;
}

Result<std::vector<kafka::RecordHeader>> read_record_headers(const LineReader& reader,
                                                             std::string_view text) {
  std::vector<kafka::RecordHeader> headers;
  do {
    std::optional<std::string_view> header = take_until(text, reader.headers_separator);
    if (!header) header = std::exchange(text, {});
    if (const auto key = take_until(*header, reader.headers_key_separator)) {
      if (key == reader.null_marker) return fail("the key of a header is the null marker");
      headers.push_back({std::string(*key), unless_null_marker(reader, header)});
    } else if (reader.ignores_errors) {
      headers.push_back({std::string(*header), std::nullopt});
    } else {
      return fail("a header has no key separator");
    }
  } while (!text.empty());
  return headers;
}

}  // namespace

Result<LineReader> LineReader::from_properties(std::span<const std::string> properties) {
  LineReader reader;
  const auto set =
      set_line_properties(properties, {{"parse.key", &reader.parses_key},
                                       {"parse.headers", &reader.parses_headers},
                                       {"ignore.error", &reader.ignores_errors},
                                       {"key.separator", &reader.key_separator},
                                       {"headers.delimiter", &reader.headers_delimiter},
                                       {"headers.separator", &reader.headers_separator},
                                       {"headers.key.separator", &reader.headers_key_separator},
                                       {"null.marker", &reader.null_marker}});
  if (!set) return fail(set.error());
  std::set separators = {reader.headers_delimiter, reader.headers_separator,
                         reader.headers_key_separator};
  if (separators.size() < 3)
    return fail("headers.delimiter, headers.separator and headers.key.separator must differ");
  separators.insert(reader.key_separator);
  if (reader.null_marker && separators.contains(*reader.null_marker))
    return fail("null.marker must differ from the separators");
  if (reader.headers_separator.find_first_of("\\^$.|?*+()[{") != std::string::npos) {
    return fail({"headers.separator is a regular expression to Kafka, and only plain text here",
                 "choose a separator such as , or ;"});
  }
  return reader;
}

Result<kafka::ConsoleRecord> LineReader::read(std::string_view line) const {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const auto headers = parses_headers ? take_until(line, headers_delimiter) : std::nullopt;
  if (parses_headers && !headers && !ignores_errors) return fail("it has no headers delimiter");
  const auto key = parses_key ? take_until(line, key_separator) : std::nullopt;
  if (parses_key && !key && !ignores_errors) return fail("it has no key separator");
  kafka::ConsoleRecord record{unless_null_marker(*this, key), unless_null_marker(*this, line)};
  if (!unless_null_marker(*this, headers)) return record;
  return read_record_headers(*this, *headers).map([&](std::vector<kafka::RecordHeader> read) {
    record.headers = std::move(read);
    return record;
  });
}

}  // namespace topickeeper
