#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/definitions.h"
#include "cluster/resources/entity_format.h"

namespace topickeeper::catalogue {
namespace {

// Each release's last message format.
constexpr auto message_formats = std::to_array<std::string_view>({
    "0.8.0",      "0.8.1",      "0.8.2",   "0.9.0",   "0.10.0-IV1", "0.10.1-IV2",
    "0.10.2-IV0", "0.11.0-IV2", "1.0-IV0", "1.1-IV0", "2.0-IV1",    "2.1-IV2",
    "2.2-IV1",    "2.3-IV1",    "2.4-IV1", "2.5-IV0", "2.6-IV0",    "2.7-IV2",
    "2.8-IV1",    "3.0-IV1",    "3.1-IV0", "3.2-IV0", "3.3-IV3",    "3.4-IV0",
    "3.5-IV2",    "3.6-IV2",    "3.7-IV4", "3.8-IV0", "3.9-IV0",
});

std::string_view without_plus(std::string_view number) {
  return number.starts_with('+') && !number.starts_with("+-") ? number.substr(1) : number;
}

Result<std::string> canonical_number(const Definition& definition, std::string_view text) {
  const auto number = parse_integer(without_plus(text));
  if (!number) return fail("'{}' is not a whole number", text);
  if (*number < definition.range.min)
    return fail("{} is below the minimum of {}", *number, definition.range.min);
  if (*number > definition.range.max)
    return fail("{} is above the maximum of {}", *number, definition.range.max);
  if (*number == 0 && definition.key == "compression.gzip.level")
    return fail("0 is not -1 or 1 to 9");
  return std::to_string(*number);
}

std::optional<double> parse_java_double(std::string_view text) {
  std::string_view digits = without_plus(text);
  if (!digits.empty() && contains(std::string_view("dDfF"), digits.back())) {
    digits.remove_suffix(1);  // Java's type suffix
  }
  double number = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

// Writes -0 as "0".
std::string plain_decimal(double number) {
  return number == 0 ? "0" : entity_format::quota_text(number);
}

Result<std::string> canonical_ratio(std::string_view text) {
  const double ratio = parse_java_double(text).value_or(-1);
  if (ratio < 0 || ratio > 1) return fail("'{}' is not a number from 0 to 1", text);
  return plain_decimal(ratio);
}

Result<std::string> canonical_rate(std::string_view text) {
  const double rate = parse_java_double(text).value_or(0);
  if (rate <= 0) return fail("'{}' is not a number above 0", text);
  return plain_decimal(rate);
}

Result<std::string> canonical_choice(const Definition& definition, std::string_view text) {
  const auto choices = split(definition.choices, ' ');
  if (contains(choices, text)) return std::string(text);
  const auto guess = closest_match(text, choices);
  return fail(Error{fmt::format("'{}' is not one of {}", text, fmt::join(choices, ", ")),
                    guess ? fmt::format("did you mean '{}'?", *guess) : ""});
}

Result<std::string> canonical_choices(const Definition& definition, std::string_view text) {
  if (text.empty()) return "";
  std::set<std::string> chosen;
  for (const std::string_view item : split(text, ',')) {
    auto choice = canonical_choice(definition, trim(item));
    if (!choice) return choice;
    chosen.insert(*choice);
  }
  return fmt::to_string(fmt::join(chosen, ","));
}

Result<std::string> canonical_replicas(std::string_view text) {
  if (text.empty() || text == "*") return std::string(text);
  std::set<std::pair<int64_t, int64_t>> replicas;
  for (const std::string_view item : split(text, ',')) {
    const auto ids = split(trim(item), ':');
    const int64_t partition = parse_integer(ids.front()).value_or(-1);
    const int64_t broker = parse_integer(ids.back()).value_or(-1);
    if (ids.size() != 2 || std::min(partition, broker) < 0 ||
        std::max(partition, broker) > std::numeric_limits<int32_t>::max()) {
      return fail("'{}' is not partition:broker", item);
    }
    replicas.emplace(partition, broker);
  }
  const auto as_text = [](const auto& ids) { return fmt::format("{}:{}", ids.first, ids.second); };
  return join(transformed(replicas, as_text), ",");
}

bool is_whole_number(Type type) {
  return type == Type::number || type == Type::duration || type == Type::size;
}

Result<int64_t> parse_with_units(Type type, std::string_view text) {
  if (type == Type::duration) return parse_duration_ms(text);
  return type == Type::size ? parse_size(text) : parse_whole_number(text);
}

Result<std::string> from_manifest_spelling(const Definition& definition, std::string_view text) {
  if (lower_case(text) == "infinite" && !definition.infinite.empty())
    return std::string(definition.infinite);
  if (is_whole_number(definition.type)) {
    const auto number = parse_with_units(definition.type, text);
    if (!number) return fail(number.error());
    return canonical_number(definition, std::to_string(*number));
  }
  if (definition.type == Type::rate && definition.key.ends_with("bytes.per.second")) {
    if (const auto bytes = parse_size(text)) return canonical_rate(std::to_string(*bytes));
  }
  // Kafka's own tool takes a list in brackets.
  if (definition.type == Type::choices && text.starts_with('[') && text.ends_with(']'))
    text = text.substr(1, text.size() - 2);
  return canonical_value(definition, text);
}

// A key that several kinds of resource have means the same in each.
const Definition* find_definition_of_any_kind(std::string_view key) {
  if (const Definition* definition = find_definition(key)) return definition;
  if (const Definition* definition = find_entity_definition(ResourceKind::quota, key))
    return definition;
  return find_entity_definition(ResourceKind::broker, key);
}

}  // namespace

std::optional<KafkaVersion> message_format_release(std::string_view value) {
  const size_t dash = std::min(value.find('-'), value.size());
  auto release = parse_kafka_version(value.substr(0, dash));
  if (!release) return std::nullopt;
  if (release->major > 0) release->patch = 0;
  const std::string name = to_string(*release);
  for (const std::string_view last : message_formats) {
    if (last.substr(0, last.find('-')) != name) continue;
    if (dash == value.size() && value.starts_with(name)) return *release;
    const bool same_but_for_number =
        value.substr(0, value.size() - 1) == last.substr(0, last.size() - 1);
    if (same_but_for_number && value.back() >= '0' && value.back() <= last.back()) return *release;
  }
  return std::nullopt;
}

Result<std::string> canonical_value(const Definition& definition, std::string_view stored) {
  const std::string_view text = trim(stored);
  switch (definition.type) {
    case Type::boolean:
      if (auto word = lower_case(text); word == "true" || word == "false") return word;
      return fail("'{}' is not true or false", text);
    case Type::format:
      if (message_format_release(text)) return std::string(text);
      return fail("'{}' is not a message format such as 0.10.2, 2.8 or 2.8-IV1", text);
    case Type::ratio:
      return canonical_ratio(text);
    case Type::rate:
      return canonical_rate(text);
    case Type::choice:
      return canonical_choice(definition, text);
    case Type::choices:
      return canonical_choices(definition, text);
    case Type::replicas:
      return canonical_replicas(text);
    case Type::number:
    case Type::duration:
    case Type::size:
      break;
  }
  return canonical_number(definition, text);
}

Result<std::string> normalise_value(const Definition& definition, std::string_view written) {
  auto value = from_manifest_spelling(definition, trim(written));
  if (!value) value.error().message = fmt::format("{}: {}", definition.key, value.error().message);
  return value;
}

}  // namespace topickeeper::catalogue

namespace topickeeper {

Result<std::string> normalise_config(std::string_view key, std::string_view written) {
  const auto* definition = catalogue::find_definition(key);
  if (!definition) return std::string(trim(written));
  if (definition->internal) return fail("{} is for Kafka's own use", key);
  return catalogue::normalise_value(*definition, written);
}

bool same_config_value(std::string_view key, std::string_view a, std::string_view b) {
  if (a == b) return true;
  const auto* definition = catalogue::find_definition_of_any_kind(key);
  if (!definition) return trim(a) == trim(b);
  const auto first = catalogue::canonical_value(*definition, a);
  const auto second = catalogue::canonical_value(*definition, b);
  return first && second && *first == *second;
}

std::optional<std::string> human_config_value(std::string_view key, std::string_view value) {
  const auto* definition = catalogue::find_definition_of_any_kind(key);
  if (!definition || definition->internal || !catalogue::is_whole_number(definition->type))
    return std::nullopt;
  const auto canonical = catalogue::canonical_value(*definition, value);
  if (!canonical) return std::nullopt;
  if (*canonical == definition->infinite) return "infinite";
  const int64_t number = parse_integer(*canonical).value_or(0);
  if (number < 1000 || definition->type == catalogue::Type::number) return std::nullopt;
  std::string human =
      definition->type == catalogue::Type::size ? exact_size(number) : exact_duration(number);
  if (human == *canonical) return std::nullopt;
  return human;
}

}  // namespace topickeeper
