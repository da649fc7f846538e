#include "cluster/resources/topic_name.h"

#include <algorithm>

#include "base/text.h"

namespace topickeeper {
namespace {

constexpr size_t max_topic_name_length = 249;

bool is_topic_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '_' || c == '-';
}

}  // namespace

Result<void> check_topic_name(std::string_view name) {
  if (name.empty()) return fail("a topic name cannot be empty");
  if (name == "." || name == "..") return fail("a topic cannot be named '{}'", name);
  if (name.size() > max_topic_name_length) {
    return fail("a topic name has at most {} characters, and this one has {}",
                max_topic_name_length, name.size());
  }
  if (!std::ranges::all_of(name, is_topic_name_character)) {
    return fail(Error{fmt::format("'{}' is not a valid topic name", printable(name)),
                      "Kafka allows only ASCII letters, digits, '.', '_' and '-'"});
  }
  return {};
}

bool is_internal_topic(std::string_view name, std::string_view store_topic) {
  return name.starts_with("__") || name == store_topic || name == default_store_topic;
}

std::string collision_key(std::string_view name) {
  std::string key(name);
  std::ranges::replace(key, '.', '_');
  return key;
}

}  // namespace topickeeper
