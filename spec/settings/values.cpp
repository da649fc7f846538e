#include "spec/settings/values.h"

#include <filesystem>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::spec {

std::string read_setting_text(const Node& value, std::string_view expected, ReadContext& context) {
  const auto text = read_text(value, expected, context);
  if (text && trim(*text).empty())
    context.error(value, {fmt::format("expected {}, found empty text", expected)});
  return std::string(trim(text.value_or("")));
}

std::string read_path(const Node& value, ReadContext& context) {
  const std::filesystem::path folder = std::filesystem::path(context.file->path).parent_path();
  return folder / read_setting_text(value, "a path", context);
}

std::vector<std::string> read_paths(const Node& value, ReadContext& context) {
  return transformed(read_list(value, "a list of paths", context),
                     [&](const Node& item) { return read_path(item, context); });
}

std::set<Rule> read_rules(const Node& value, ReadContext& context) {
  std::set<Rule> rules;
  for (const Node& item : read_list(value, "a list of rules", context)) {
    const auto name = read_text(item, "a rule's name", context);
    if (!name) continue;
    if (const auto rule = context.accept(item, parse_waivable_rule(*name))) rules.insert(*rule);
  }
  return rules;
}

}  // namespace topickeeper::spec
