#pragma once

#include <optional>
#include <string>
#include <string_view>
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

  bool is_positional() const { return !name.starts_with("--"); }
  bool is_repeatable() const { return std::holds_alternative<std::vector<std::string>*>(target); }
  // "TOPICKEEPER_DRY_RUN" for --dry-run.
  std::string variable() const;
};

using Flags = std::vector<Flag>;

// Lets an environment variable set the flag.
Flag with_variable(Flag flag, std::string group = {});
Flag with_choices(Flag flag, std::vector<std::string_view> choices);
Flag excluding(Flag flag, std::vector<std::string> others);

}  // namespace topickeeper
