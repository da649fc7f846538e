#include "cli/line_properties.h"

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {

std::pair<std::string, std::string> key_and_value(const std::string& property) {
  const size_t equals = property.find('=');
  return {property.substr(0, equals),
          equals == std::string::npos ? "" : property.substr(equals + 1)};
}

Result<void> set_line_properties(std::span<const std::string> given,
                                 const std::vector<LineProperty>& known) {
  for (const std::string& property : given) {
    const auto [key, value] = key_and_value(property);
    const LineProperty* found = find_by(known, key, &LineProperty::name);
    if (!found) {
      return fail({fmt::format("the property {} is not supported", printable(key)),
                   suggest(key, transformed(known, &LineProperty::name))});
    }
    if (bool* const* on = std::get_if<bool*>(&found->target)) {
      **on = lower_case(value) == "true";
      if (!**on && lower_case(value) != "false") return fail("{} must be true or false", key);
    } else if (std::string* const* text = std::get_if<std::string*>(&found->target)) {
      if (value.empty()) return fail("{} is empty", key);
      **text = value;
    } else {
      *std::get<std::optional<std::string>*>(found->target) = value;
    }
  }
  return {};
}

}  // namespace topickeeper
