#include <algorithm>
#include <cstdlib>
#include <set>

#include <CLI/CLI.hpp>

#include "base/overloaded.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"

namespace topickeeper {
namespace {

void declare(CLI::App& parser, const Flag& flag) {
  // An empty value is most often a shell variable that was not set.
  const auto not_empty = [](const std::string& value) {
    return value.empty() ? "it is empty" : "";
  };
  std::visit(Overloaded{
                 [&](bool* on) { parser.add_flag(flag.name, *on, flag.help); },
                 [&](std::optional<bool>* on) {
                   parser.add_flag_function(
                       flag.name, [on](int64_t count) { *on = count > 0; }, flag.help);
                 },
                 [&](std::string* value) {
                   parser.add_option(flag.name, *value, flag.help)
                       ->type_name(flag.value_name)
                       ->check(not_empty);
                 },
                 [&](std::vector<std::string>* values) {
                   parser.add_option(flag.name, *values, flag.help)
                       ->type_name(flag.value_name)
                       ->allow_extra_args(flag.is_positional())
                       ->check(not_empty);
                 },
             },
             flag.target);
  for (const std::string& other : flag.excludes) parser.get_option(flag.name)->excludes(other);
}

Result<void> read_environment(const CLI::App& parser, const Flags& flags) {
  std::set<std::string> silenced;
  for (const Flag& flag : flags) {
    if (!flag.group.empty() && parser.count(flag.name) > 0) silenced.insert(flag.group);
  }
  for (const Flag& flag : flags) {
    if (!flag.from_environment || parser.count(flag.name) > 0 || silenced.contains(flag.group)) {
      continue;
    }
    const std::string value = environment(flag.variable());
    if (value.empty()) continue;
    if (flag.value_name.empty()) {
      const bool on = value == "1" || lower_case(value) == "true";
      if (!on && value != "0" && lower_case(value) != "false") {
        return fail("{} must be true or false, not '{}'", flag.variable(), value);
      }
      std::visit(Overloaded{[&](bool* target) { *target = on; },
                            [&](std::optional<bool>* target) { *target = on; }, [](auto*) {}},
                 flag.target);
    } else if (auto* const* text = std::get_if<std::string*>(&flag.target)) {
      **text = value;
    } else {
      for (const std::string_view item : split(value, ',')) {
        std::get<std::vector<std::string>*>(flag.target)->emplace_back(trim(item));
      }
    }
  }
  return {};
}

Error usage_error(const CLI::App& app, const std::vector<Command>& commands, std::string message) {
  const auto chosen = app.get_subcommands();
  std::vector<std::string_view> known;
  for (const Command& command : commands) {
    if (chosen.empty()) known.push_back(command.name);
    if (chosen.empty() || command.name != chosen.front()->get_name()) continue;
    for (const Flag& flag : command.flags) known.push_back(flag.name);
  }
  const std::string help = fmt::format("see 'topickeeper {}--help'",
                                       chosen.empty() ? "" : chosen.front()->get_name() + " ");
  const std::vector<std::string> strays = app.remaining(true);
  if (strays.empty()) return {std::move(message), help};
  // Only the name is echoed: the value of a mistaken flag may be a secret.
  const std::string stray = strays.front().substr(0, strays.front().find('='));
  const auto guess = nearest(stray, known);
  const char* kind = chosen.empty() ? "command" : "argument";
  return {fmt::format("unknown {} '{}'", stray.starts_with('-') ? "flag" : kind, stray),
          guess ? fmt::format("did you mean '{}'?", *guess) : help};
}

Result<Exit> parse_and_run(int argc, const char* const* argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("Keeps a Kafka cluster's topics equal to YAML in git.", "topickeeper");
  app.set_version_flag("--version", "topickeeper " TOPICKEEPER_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(36);
  for (const Command& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    // Declaring every command's flags would be a tenth of start-up.
    parser->preparse_callback([parser, &command](size_t /*arguments*/) {
      for (const Flag& flag : command.flags) declare(*parser, flag);
    });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {  // --help or --version
    app.exit(request);
    return Exit::ok;
  } catch (const CLI::ParseError& problem) {
    return fail(usage_error(app, commands, problem.what()));
  }
  const CLI::App& parser = *app.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, parser.get_name(), &Command::name);
  if (command.order) {
    for (const CLI::Option* given : parser.parse_order())
      command.order->push_back(given->get_name());
  }
  return read_environment(parser, command.flags).and_then(command.run);
}

}  // namespace

Exit run_command_line(int argc, const char* const* argv) {
  const Result<Exit> exit = parse_and_run(argc, argv).and_then([](Exit code) {
    return flush_results().map([&] { return code; });
  });
  if (!exit) print_error(exit.error());
  return exit.value_or(Exit::error);
}

}  // namespace topickeeper
