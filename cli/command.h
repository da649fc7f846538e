#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/result.h"
#include "cli/context.h"
#include "cli/flag.h"

namespace topickeeper {

enum class Exit { ok = 0, error = 1, changes = 2, refused = 3 };

// `run` owns the variables that the flags point at.
struct Command {
  std::string name;
  std::string summary;
  Flags flags;
  std::function<Result<Exit>(Context&)> run;
  std::vector<std::string>* order = nullptr;  // if set, receives the flag names in the order given
};

Command validate_command();
Command plan_command();
Command apply_command();
Command import_command();
Command snapshot_command();
Command run_command();
Command pause_command();
Command resume_command();
Command brokers_command();
Command check_command();
Command inventory_command();
Command topics_command();
Command configs_command();
Command acls_command();
Command reassign_command();
Command leader_election_command();
Command groups_command();
Command produce_command();
Command consume_command();
Command store_command();
Command schema_command();
Command completion_command();
Command manual_command();

// The one table behind the parser, --help, the completions and the manual page.
std::vector<Command> all_commands();

Exit run_command_line(int argc, const char* const* argv, Context& context);

}  // namespace topickeeper
