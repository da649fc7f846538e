#include "spec/offset_file.h"

#include <optional>

#include "base/os/files.h"
#include "base/text.h"
#include "cluster/resources/topic_name.h"
#include "spec/limits.h"
#include "spec/yaml/encoding.h"

namespace topickeeper {
namespace {

// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe
// comes first. A name's own apostrophes are passed over, so that adding one can be undone.
bool needs_apostrophe(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r", first) == first;
}

std::string csv_field(const std::string& name) {
  std::string text = needs_apostrophe(name) ? "'" + name : name;
  // With a leading slash, the line would look like a ZooKeeper path.
  if (text.find_first_of(",;\" \t\r") == std::string::npos && !text.starts_with('/')) return text;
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

std::vector<std::string> csv_fields(std::string_view line) {
  std::vector<std::string> fields;
  bool in_quotes = false;
  size_t start = 0;
  for (size_t i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] == ',' && !in_quotes)) {
      fields.push_back(csv_value(line.substr(start, i - start)));
      start = i + 1;
    } else if (line[i] == '"') {
      in_quotes = !in_quotes;
    }
  }
  return fields;
}

std::optional<SavedOffset> saved_offset(SavedOffset saved, std::string_view topic,
                                        std::string_view partition_text,
                                        std::string_view offset_text) {
  const int64_t partition = parse_integer(trim(partition_text)).value_or(-1);
  const int64_t offset = parse_integer(trim(offset_text)).value_or(-1);
  if (!check_topic_name(topic) || partition < 0 || partition > INT32_MAX || offset < 0)
    return std::nullopt;
  saved.partition = {std::string(topic), static_cast<int>(partition)};
  saved.offset = offset;
  return saved;
}

std::optional<SavedOffset> parse_offset_line(std::string_view line) {
  if (line.starts_with("/consumers/")) {
    const auto path = split(line, '/');
    const auto last = split(path.back(), ':');
    if (path.size() != 6 || path[2].empty() || path[3] != "offsets" || last.size() != 2)
      return std::nullopt;
    return saved_offset({.group = std::string(path[2]), .in_zookeeper = true}, path[4], last[0],
                        last[1]);
  }
  auto fields = csv_fields(line);
  if (fields.size() == 3) fields.insert(fields.begin(), "");
  if (fields.size() != 4) return std::nullopt;
  return saved_offset({.group = fields[0]}, trim(fields[1]), fields[2], fields[3]);
}

}  // namespace

Result<std::vector<SavedOffset>> parse_offset_file(std::string_view bytes) {
  const auto decoded = spec::yaml::decode(bytes);
  if (!decoded) return fail("1: {}", decoded.error().message);
  std::vector<SavedOffset> saved;
  int number = 0;
  for (const std::string_view line : split(decoded->text, '\n')) {
    ++number;
    // A spreadsheet saves an empty row as commas.
    if (trim(line).find_first_not_of(", ") == std::string_view::npos) continue;
    auto parsed = parse_offset_line(trim(line));
    if (!parsed) {
      return fail(
          "{}: expected [GROUP,]TOPIC,PARTITION,OFFSET or "
          "/consumers/GROUP/offsets/TOPIC/PARTITION:OFFSET",
          number);
    }
    parsed->line = number;
    saved.push_back(std::move(*parsed));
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
