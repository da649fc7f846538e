#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/kafka_flags.h"

namespace topickeeper {
namespace {

// CLI11 lists excluded flags in the order of their memory addresses. This uses declaration order.
class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(const CLI::App& parser) : parser_(parser) { column_width(36); }

  std::string make_option_opts(const CLI::Option* option) const override {
    std::string text = Formatter::make_option_opts(option);
    const std::set<CLI::Option*> excluded = option->get_excludes();
    if (excluded.empty()) return text;
    text.resize(text.rfind(':') + 1);
    for (const CLI::Option* other : parser_.get_options()) {
      if (std::ranges::count(excluded, other) > 0) text += " " + other->get_name();
    }
    return text;
  }

 private:
  const CLI::App& parser_;
};

void add_to_parser(CLI::App& parser, const Flag& flag) {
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

Result<void> read_environment(const CLI::App& parser, const Flags& flags,
                              const Environment& environment) {
  std::set<std::string> given_groups;
  for (const Flag& flag : flags) {
    if (!flag.group.empty() && parser.count(flag.name) > 0) given_groups.insert(flag.group);
  }
  for (const Flag& flag : flags) {
    if (!flag.from_environment || parser.count(flag.name) > 0 ||
        given_groups.contains(flag.group)) {
      continue;
    }
    const std::string value = environment(flag.variable());
    if (value.empty()) continue;
    if (flag.value_name.empty()) {
      const bool on = value == "1" || lower_case(value) == "true";
      if (!on && value != "0" && lower_case(value) != "false")
        return fail("{} must be true or false, not '{}'", flag.variable(), value);
      std::visit(Overloaded{[&](bool* target) { *target = on; },
                            [&](std::optional<bool>* target) { *target = on; }, [](auto*) {}},
                 flag.target);
    } else if (auto* const* text = std::get_if<std::string*>(&flag.target)) {
      **text = value;
    } else {
      for (const std::string_view item :
           flag.splits_variable ? split(value, ',') : std::vector<std::string_view>{value})
        std::get<std::vector<std::string>*>(flag.target)->emplace_back(trim(item));
    }
  }
  return {};
}

// Kafka 0.10 took any unique abbreviation. Here a new flag could change what one means, so the
// error spells it out instead.
std::optional<std::string> intended_word(std::string_view word,
                                         const std::vector<std::string_view>& known) {
  std::set<std::string_view> completions;
  for (const std::string_view name : known) {
    if (word.size() > 2 && name.starts_with(word)) completions.insert(name);
  }
  if (!completions.empty()) return fmt::format("{}", fmt::join(completions, "' or '"));
  const auto closest = closest_match(word, known);
  return closest ? std::optional(std::string(*closest)) : std::nullopt;
}

Error usage_error(const CLI::App& app, const std::vector<Command>& commands, std::string message) {
  const auto chosen = app.get_subcommands();
  std::vector<std::string_view> known;
  for (const Command& command : commands) {
    if (chosen.empty()) known.push_back(command.name);
    if (chosen.empty() || command.name != chosen.front()->get_name()) continue;
    for (const Flag& flag : command.flags) known.push_back(flag.name);
    std::ranges::copy(kafka_flag_names(command), std::back_inserter(known));
  }
  const std::string help = fmt::format("see 'topickeeper {}--help'",
                                       chosen.empty() ? "" : chosen.front()->get_name() + " ");
  const std::vector<std::string> unknown_words = app.remaining(true);
  if (unknown_words.empty()) return {std::move(message), help};
  // Print only the name, because the value of a misspelt flag may be a secret.
  const std::string word = unknown_words.front().substr(0, unknown_words.front().find('='));
  const auto guess = intended_word(word, known);
  const char* kind = chosen.empty() ? "command" : "argument";
  return {fmt::format("unknown {} '{}'", word.starts_with('-') ? "flag" : kind, word),
          guess ? fmt::format("did you mean '{}'?", *guess) : help};
}

// The words after the program's name, as the parser knows them.
Result<std::vector<std::string>> words_to_parse(std::vector<std::string> words,
                                                const std::vector<Command>& commands,
                                                const Printer& printer) {
  const Command* command = words.empty() ? nullptr : find_by(commands, words[0], &Command::name);
  if (!command) return words;
  auto translated = translate_arguments(*command, std::span(words).subspan(1));
  if (!translated) return fail(translated.error());
  for (const std::string& warning : translated->warnings) printer.warning(warning);
  translated->words.insert(translated->words.begin(), command->name);
  return std::move(translated->words);
}

Result<Exit> parse_and_run(int argc, const char* const* argv, Context& context) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("Keeps a Kafka cluster's topics equal to YAML in git.", "topickeeper");
  app.set_version_flag("--version", "topickeeper " TOPICKEEPER_VERSION);
  app.require_subcommand(1);
  app.formatter(std::make_shared<HelpFormatter>(app));
  for (const Command& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    parser->formatter(std::make_shared<HelpFormatter>(*parser));
    for (const Flag& flag : command.flags) add_to_parser(*parser, flag);
  }
  const auto words = words_to_parse({argv + 1, argv + argc}, commands, context.printer);
  if (!words) return fail(words.error());
  try {
    app.parse(std::vector(words->rbegin(), words->rend()));  // CLI11 takes them last first
  } catch (const CLI::Success& request) {                    // --help or --version
    std::ostringstream text;
    app.exit(request, text, text);
    context.printer.result(text.str());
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
  const auto read = read_environment(parser, command.flags, context.environment);
  return read.and_then([&] { return command.run(context); });
}

}  // namespace

std::vector<Command> all_commands() {
  return {validate_command(), plan_command(),       apply_command(),     import_command(),
          snapshot_command(), run_command(),        pause_command(),     resume_command(),
          brokers_command(),  check_command(),      inventory_command(), topics_command(),
          configs_command(),  acls_command(),       reassign_command(),  leader_election_command(),
          groups_command(),   produce_command(),    consume_command(),   store_command(),
          schema_command(),   completion_command(), manual_command()};
}

Exit run_command_line(int argc, const char* const* argv, Context& context) {
  Result<Exit> exit = parse_and_run(argc, argv, context);
  // A closed pipe is not a failure: a reader such as `head` has seen enough.
  const std::error_code unwritten = context.printer.result_error();
  if (exit && unwritten && unwritten != std::errc::broken_pipe)
    exit = fail("cannot write to standard output: {}", unwritten.message());
  if (!exit) context.printer.error(exit.error());
  return exit.value_or(Exit::error);
}

}  // namespace topickeeper
