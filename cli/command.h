#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"

namespace topickeeper {

enum class Exit { ok = 0, error = 1, changes = 2, refused = 3 };

// A flag, or the positional arguments if its name does not start with "--".
struct Flag {
  std::string name;
  std::string value_name;  // empty for a switch
  std::string help;
  std::variant<bool*, std::optional<bool>*, std::string*, std::vector<std::string>*> target;
  // Whether TOPICKEEPER_<NAME> stands in for the flag.
  bool from_environment = false;
  // Giving one flag of a group silences the variables of all of them.
  std::string group{};
  // Flags, declared before it, that may not be given with it.
  std::vector<std::string> excludes{};
  // What a shell offers for its value. Without these, a `value_name` of FILE or PATH offers files,
  // and DIR offers folders.
  std::vector<std::string_view> choices{};

  bool is_positional() const { return !name.starts_with("--"); }
  bool is_repeatable() const { return std::holds_alternative<std::vector<std::string>*>(target); }
  // "TOPICKEEPER_DRY_RUN" for --dry-run.
  std::string variable() const;
};

using Flags = std::vector<Flag>;

Flag with_choices(Flag flag, std::vector<std::string_view> choices);
Flag allow_flag(std::vector<std::string>& rules);

// `run` keeps alive whatever the flags point at.
struct Command {
  std::string name;
  std::string summary;
  Flags flags;
  std::function<Result<Exit>()> run;
  std::vector<std::string>* order = nullptr;  // if set, gets the names of the flags as they came
};

// One file each, in cli/commands.
Command validate_command();
Command plan_command();
Command apply_command();
Command import_command();
Command snapshot_command();
Command run_command();
Command pause_command();
Command resume_command();
Command topics_command();
Command configs_command();
Command reassign_command();
Command groups_command();
Command produce_command();
Command consume_command();
Command store_command();
Command schema_command();
Command completion_command();
Command manual_command();

// The one table behind the parser, --help, the completions and the manual page.
std::vector<Command> all_commands();

// Parses the arguments, runs the command that they name, and reports any error.
Exit run_command_line(int argc, const char* const* argv);

}  // namespace topickeeper
