#include "spec/offset_file.h"

#include <algorithm>
#include <optional>

#include "base/os/files.h"
#include "base/text.h"
#include "base/text_decoding.h"
#include "cluster/resources/topic_name.h"
#include "spec/limits.h"

namespace topickeeper {
namespace {

constexpr size_t max_columns = 4;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view expected_row =
    "expected [GROUP,]TOPIC,PARTITION,OFFSET or /consumers/GROUP/offsets/TOPIC/PARTITION:OFFSET";

// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe
// comes first. A name's own apostrophes are passed over, so that adding one can be undone.
bool needs_apostrophe(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r", first) == first;
}

std::string csv_field(const std::string& name) {
  std::string text = needs_apostrophe(name) ? "'" + name : name;
  // With a leading slash, the line would look like a ZooKeeper path.
  const auto is_plain = [](char c) {
    return static_cast<unsigned char>(c) > ' ' && c != ',' && c != ';' && c != '"';
  };
  if (std::ranges::all_of(text, is_plain) && !text.starts_with('/') &&
      !text.starts_with(byte_order_mark))
    return text;
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::string csv_value(std::string_view cell) {
  cell = trim(cell);
  std::string value;
  bool in_quotes = false;
  for (size_t i = 0; i < cell.size(); ++i) {
    if (in_quotes && cell.substr(i).starts_with("\"\"")) {
      value += cell[i++];
    } else if (cell[i] == '"') {
      in_quotes = !in_quotes;
    } else {
      value += cell[i];
    }
  }
  return value.starts_with('\'') && needs_apostrophe(value) ? value.substr(1) : value;
}

// Without the empty cells at the end, which a spreadsheet adds up to its widest row.
Result<std::vector<std::string>> csv_fields(std::string_view line, char separator) {
  std::vector<std::string> fields;
  bool in_quotes = false;
  size_t start = 0;
  line = line.substr(0, line.find_last_not_of(std::string{separator, ' '}) + 1);
  for (size_t i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] == separator && !in_quotes)) {
      if (fields.size() == max_columns) return fail("{}", expected_row);
      fields.push_back(csv_value(line.substr(start, i - start)));
      start = i + 1;
    } else if (line[i] == '"') {
      in_quotes = !in_quotes;
    }
  }
  if (in_quotes) return fail("a quote is not closed");
  if (fields.size() < max_columns - 1) return fail("{}", expected_row);
  if (fields.size() < max_columns) fields.insert(fields.begin(), "");
  return fields;
}

// Only a group's name can hold one of these, and the last cell is never the group.
char separator_of(std::string_view line) {
  const size_t found = line.find_last_of(",;");
  return found == std::string_view::npos ? '\t' : line[found];
}

// Columns in another order, or other columns, must not be taken for these.
bool is_header(const std::vector<std::string>& fields) {
  const auto names = [&](size_t column, std::string_view name) {
    return lower_case(fields[column]) == name;
  };
  return (fields[0].empty() || names(0, "group")) && names(1, "topic") && names(2, "partition") &&
         names(3, "offset");
}

Result<SavedOffset> saved_offset(SavedOffset saved, std::string_view topic,
                                 std::string_view partition_text, std::string_view offset_text) {
  const int64_t partition = parse_integer(trim(partition_text)).value_or(-1);
  const int64_t offset = parse_integer(trim(offset_text)).value_or(-1);
  if (!check_topic_name(topic)) return fail("{}, but the topic is not a valid name", expected_row);
  if (partition < 0 || partition > INT32_MAX)
    return fail("{}, but the partition is not a number in plain digits", expected_row);
  if (offset < 0) return fail("{}, but the offset is not a number in plain digits", expected_row);
  saved.partition = {std::string(topic), static_cast<int>(partition)};
  saved.offset = offset;
  return saved;
}

Result<SavedOffset> parse_znode_line(std::string_view line) {
  const auto path = split(line, '/');
  const auto last = split(path.back(), ':');
  if (path.size() != 6 || path[2].empty() || path[3] != "offsets" || last.size() != 2)
    return fail("{}", expected_row);
  return saved_offset({.group = std::string(path[2]), .in_zookeeper = true}, path[4], last[0],
                      last[1]);
}

// Returns nothing for an empty row or a header.
Result<std::optional<SavedOffset>> parse_offset_line(std::string_view line) {
  if (line.find_first_not_of(",; \t") == std::string_view::npos) return std::nullopt;
  if (line.find('\0') != std::string_view::npos) return fail("this is not text; save it as CSV");
  if (line.starts_with("/consumers/")) return parse_znode_line(line);
  const auto fields = csv_fields(line, separator_of(line));
  if (!fields) return fail(fields.error());
  if (is_header(*fields)) return std::nullopt;
  return saved_offset({.group = fields->at(0)}, trim(fields->at(1)), fields->at(2), fields->at(3));
}

}  // namespace

Result<std::vector<SavedOffset>> parse_offset_file(std::string_view bytes) {
  const auto decoded = decode_text(bytes);
  if (!decoded) return fail("1: {}", decoded.error().message);
  std::vector<SavedOffset> saved;
  int number = 0;
  for (const std::string_view line : split(decoded->text, '\n')) {
    ++number;
    auto parsed = parse_offset_line(trim(line));
    if (!parsed) return fail("{}: {}", number, parsed.error().message);
    if (*parsed) saved.emplace_back(std::move(**parsed)).line = number;
  }
  return saved;
}

Result<std::vector<SavedOffset>> load_offset_file(const std::string& path) {
  const auto text = read_file(path, spec::max_file_bytes);
  if (!text) return fail(text.error());
  auto saved = parse_offset_file(*text);
  if (!saved) return fail("{}:{}", path, saved.error().message);
  if (saved->empty()) return fail("{} holds no offsets", path);
  return saved;
}

std::string to_offset_file(const ConsumerGroup& group, GroupColumn column) {
  const std::string prefix = column == GroupColumn::include ? csv_field(group.name) + "," : "";
  std::string text;
  for (const auto& [partition, offset] : group.offsets) {
    text += group.in_zookeeper
                ? fmt::format("/consumers/{}/offsets/{}/{}:{}\n", group.name, partition.topic,
                              partition.partition, offset)
                : fmt::format("{}{},{},{}\n", prefix, partition.topic, partition.partition, offset);
  }
  return text;
}

}  // namespace topickeeper
