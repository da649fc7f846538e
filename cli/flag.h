#pragma once

#include <cctype>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace topickeeper {

// A flag, or the positional arguments if its name does not start with "--".
struct Flag {
  std::string name;
  std::string value_name;  // empty for a switch
  std::string help;
  std::variant<bool*, std::optional<bool>*, std::string*, std::vector<std::string>*> target;
  // Whether TOPICKEEPER_<NAME> is read when the flag is not given.
  bool from_environment = false;
  // If one flag of a group is given, the variables of the whole group are ignored.
  std::string group{};
  // Flags that may not be given with this one. They must be declared before it.
  std::vector<std::string> excludes{};
  // The values that a shell completes. Without them, a `value_name` of FILE or PATH completes
  // files, and DIR completes folders.
  std::vector<std::string_view> choices{};
  bool splits_variable = true;  // at its commas, if the flag is repeatable

  bool is_positional() const { return !name.starts_with("--"); }
  bool is_repeatable() const { return std::holds_alternative<std::vector<std::string>*>(target); }
  // "TOPICKEEPER_DRY_RUN" for --dry-run.
  std::string variable() const {
    std::string spelled = "TOPICKEEPER_" + name.substr(2);
    for (char& c : spelled) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
    return spelled;
  }
};

using Flags = std::vector<Flag>;

// Lets an environment variable set the flag.
inline Flag with_variable(Flag flag, std::string group = {}) {
  flag.from_environment = true;
  flag.group = std::move(group);
  return flag;
}

inline Flag with_choices(Flag flag, std::vector<std::string_view> choices) {
  flag.choices = std::move(choices);
  return flag;
}

inline Flag excluding(Flag flag, std::vector<std::string> others) {
  flag.excludes = std::move(others);
  return flag;
}

}  // namespace topickeeper
