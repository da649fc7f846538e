#include "cluster/resources/topic_name.h"

#include <algorithm>

#include "base/text.h"

namespace topickeeper {
namespace {

constexpr size_t longest_topic_name = 249;

bool is_topic_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '_' || c == '-';
}

}  // namespace

Result<void> check_topic_name(std::string_view name) {
  if (name.empty()) return fail("a topic name cannot be empty");
  if (name == "." || name == "..") return fail("a topic cannot be named '{}'", name);
  if (name.size() > longest_topic_name) {
    return fail("a topic name has at most {} characters, and this one has {}", longest_topic_name,
                name.size());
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
  std::string form(name);
  std::ranges::replace(form, '.', '_');
  return form;
}

}  // namespace topickeeper
