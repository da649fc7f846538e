#include "planner/commands/reset_offsets.h"

#include <algorithm>
#include <chrono>

#include "base/text.h"
#include "cluster/resources/topic_name.h"

namespace topickeeper {
namespace {

Result<int64_t> wanted_offset(const OffsetTarget& target, const OffsetFacts& facts) {
  using enum OffsetTarget::Kind;
  if (target.kind == offset) return target.amount;
  if (target.kind == shift) {
    if (!facts.committed) return fail("the group has no offset there to start from");
    return *facts.committed + std::min(target.amount, INT64_MAX - *facts.committed);
  }
  if (!facts.log) return fail("only a broker can tell where its log starts and ends");
  if (target.kind == earliest) return facts.log->start;
  return target.kind == time ? facts.at_time.value_or(facts.log->end) : facts.log->end;
}

// In `shape`, 0 stands for any digit.
bool has_digit_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char c, char wanted) {
    return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
  });
}

int digits_at(std::string_view text, size_t position, size_t count) {
  return static_cast<int>(parse_integer(text.substr(position, count)).value_or(0));
}

std::optional<int> minutes_east_of_utc(std::string_view zone) {
  if (zone.empty() || zone == "Z") return 0;
  const std::string_view size = zone.substr(1);
  const bool with_minutes = has_digit_shape(size, "00:00") || has_digit_shape(size, "0000");
  if ((zone[0] != '+' && zone[0] != '-') || (!with_minutes && !has_digit_shape(size, "00"))) {
    return std::nullopt;
  }
  const int hours = digits_at(size, 0, 2);
  const int minutes = with_minutes ? digits_at(size, size.size() - 2, 2) : 0;
  if (hours > 18 || minutes > 59) return std::nullopt;
  return (hours * 60 + minutes) * (zone[0] == '-' ? -1 : 1);
}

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

std::optional<SavedOffset> saved_offset(std::string_view group, bool in_zookeeper,
                                        std::string_view topic, std::string_view partition_text,
                                        std::string_view offset_text) {
  const int64_t partition = parse_integer(trim(partition_text)).value_or(-1);
  const int64_t offset = parse_integer(trim(offset_text)).value_or(-1);
  if (!check_topic_name(topic) || partition < 0 || partition > INT32_MAX || offset < 0) {
    return std::nullopt;
  }
  return SavedOffset{
      std::string(group), in_zookeeper, {std::string(topic), static_cast<int>(partition)}, offset};
}

std::optional<SavedOffset> parse_offset_line(std::string_view line) {
  if (line.starts_with("/consumers/")) {
    const auto path = split(line, '/');
    const auto last = split(path.back(), ':');
    if (path.size() != 6 || path[2].empty() || path[3] != "offsets" || last.size() != 2) {
      return std::nullopt;
    }
    return saved_offset(path[2], true, path[4], last[0], last[1]);
  }
  auto fields = csv_fields(line);
  if (fields.size() == 3) fields.insert(fields.begin(), "");
  if (fields.size() != 4) return std::nullopt;
  return saved_offset(fields[0], false, trim(fields[1]), fields[2], fields[3]);
}

}  // namespace

Result<NewOffset> new_offset(const OffsetTarget& target, const OffsetFacts& facts) {
  const LogRange log = facts.log.value_or(LogRange{0, INT64_MAX});
  if (log.end < log.start) return fail("its log ends before it starts");
  return wanted_offset(target, facts).map([&](int64_t wanted) {
    const int64_t offset = std::clamp(wanted, log.start, log.end);
    return NewOffset{offset, offset != wanted};
  });
}

Result<int64_t> parse_datetime(std::string_view text) {
  namespace chrono = std::chrono;
  const auto malformed =
      fail("'{}' is not a time such as 2024-03-01T09:30:00.000 or 2024-03-01T09:30:00.000+01:00",
           printable(text));
  if (!has_digit_shape(text.substr(0, 19), "0000-00-00T00:00:00")) return malformed;
  const bool with_fraction = has_digit_shape(text.substr(19, 4), ".000");
  const auto zone = minutes_east_of_utc(text.substr(with_fraction ? 23 : 19));
  const auto date =
      chrono::year(digits_at(text, 0, 4)) / digits_at(text, 5, 2) / digits_at(text, 8, 2);
  const int hour = digits_at(text, 11, 2);
  const int minute = digits_at(text, 14, 2);
  const int second = digits_at(text, 17, 2);
  if (!zone || !date.ok() || hour > 23 || minute > 59 || second > 59) return malformed;
  const chrono::milliseconds since_1970 =
      chrono::sys_days(date).time_since_epoch() + chrono::hours(hour) +
      chrono::minutes(minute - *zone) + chrono::seconds(second) +
      chrono::milliseconds(with_fraction ? digits_at(text, 20, 3) : 0);
  // Kafka gives negative times other meanings.
  if (since_1970.count() < 0) return fail("'{}' is before 1970", text);
  return since_1970.count();
}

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

std::string to_offset_file(const ConsumerGroup& group, bool name_group) {
  const std::string prefix = name_group ? csv_field(group.name) + "," : "";
  std::string text;
  for (const auto& [where, offset] : group.offsets) {
    text += group.in_zookeeper
                ? fmt::format("/consumers/{}/offsets/{}/{}:{}\n", group.name, where.topic,
                              where.partition, offset)
                : fmt::format("{}{},{},{}\n", prefix, where.topic, where.partition, offset);
  }
  return text;
}

}  // namespace topickeeper
