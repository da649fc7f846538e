#include "spec/offset_file.h"

#include <optional>

#include "base/os/files.h"
#include "base/text.h"
#include "cluster/resources/topic_name.h"

namespace topickeeper {
namespace {

std::string csv_field(std::string_view text) {
  if (text.find_first_of(",\" ") == std::string_view::npos) return std::string(text);
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::vector<std::string> csv_fields(std::string_view line) {
  std::vector<std::string> fields(1);
  bool in_quotes = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (in_quotes && line.substr(i).starts_with("\"\"")) {
      fields.back() += line[i++];
    } else if (line[i] == '"') {
      in_quotes = !in_quotes;
    } else if (line[i] == ',' && !in_quotes) {
      fields.emplace_back();
    } else {
      fields.back() += line[i];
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

Result<std::vector<SavedOffset>> parse_offset_file(std::string_view text) {
  std::vector<SavedOffset> saved;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    auto parsed = parse_offset_line(trim(line));
    if (!parsed) {
      return fail(
          "{}: expected [GROUP,]TOPIC,PARTITION,OFFSET or "
          "/consumers/GROUP/offsets/TOPIC/PARTITION:OFFSET",
          number);
    }
    saved.push_back(std::move(*parsed));
  }
  return saved;
}

Result<std::vector<SavedOffset>> load_offset_file(const std::string& path) {
  const auto text = read_file(path, size_t{1} << 30);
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
