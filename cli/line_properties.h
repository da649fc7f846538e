#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/result.h"

// The values of --property, which say how `produce` reads a line and how `consume` prints one.
namespace topickeeper {

struct LineProperty {
  std::string_view name;
  // Only an optional may be set to the empty string.
  std::variant<bool*, std::string*, std::optional<std::string>*> target;
};

// Splits KEY=VALUE. Without an equals sign, the value is empty.
std::pair<std::string, std::string> key_and_value(const std::string& property);

// Fails on a property that is not one of `known`.
Result<void> set_line_properties(std::span<const std::string> given,
                                 const std::vector<LineProperty>& known);

}  // namespace topickeeper
