#include "cli/command.h"

#include <cctype>

#include "spec/rule.h"

namespace topickeeper {

std::string Flag::variable() const {
  std::string spelled = "TOPICKEEPER_" + name.substr(2);
  for (char& c : spelled) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return spelled;
}

Flag with_choices(Flag flag, std::vector<std::string_view> choices) {
  flag.choices = std::move(choices);
  return flag;
}

Flag allow_flag(std::vector<std::string>& rules) {
  return with_choices(
      {"--allow", "RULE", "Consent to what a safety rule refuses (repeatable)", &rules, true},
      waivable_rule_names());
}

std::vector<Command> all_commands() {
  return {validate_command(),   plan_command(),    apply_command(),    import_command(),
          snapshot_command(),   run_command(),     pause_command(),    resume_command(),
          topics_command(),     configs_command(), reassign_command(), groups_command(),
          produce_command(),    consume_command(), store_command(),    schema_command(),
          completion_command(), manual_command()};
}

}  // namespace topickeeper
