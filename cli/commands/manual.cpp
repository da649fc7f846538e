#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/command.h"
#include "manual_template.h"

namespace topickeeper {
namespace {

// Escapes hyphens and quotes so that they can be pasted into a shell, and a leading dot so that
// roff does not read the line as a request.
std::string roff_text(std::string_view text) {
  std::string escaped = text.starts_with('.') ? R"(\&)" : "";
  for (const char c : text) {
    if (c == '\\') {
      escaped += R"(\e)";
    } else if (c == '\'') {
      escaped += R"(\(aq)";
    } else if (c == '-') {
      escaped += R"(\-)";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

// Breaks a long line at spaces, which roff joins again.
std::string roff_lines(std::string_view text) {
  constexpr size_t width = 60;  // leaves room for the escapes
  const size_t space = text.size() > width ? text.rfind(' ', width) : std::string_view::npos;
  if (space == std::string_view::npos) return roff_text(text);
  return roff_text(text.substr(0, space)) + "\n" + roff_lines(text.substr(space + 1));
}

std::string manual_entry(const Flag& flag) {
  std::vector<std::string> heading;
  if (!flag.is_positional()) heading.push_back(R"(\fB)" + roff_text(flag.name) + R"(\fR)");
  if (!flag.value_name.empty()) heading.push_back(R"(\fI)" + roff_text(flag.value_name) + R"(\fR)");
  std::string entry = fmt::format(".TP\n{}\n{}.\n", join(heading, " "), roff_lines(flag.help));
  const auto is_in_help = [&](std::string_view choice) {
    return flag.help.find(choice) != std::string::npos || flag.value_name == choice;
  };
  if (!std::ranges::all_of(flag.choices, is_in_help))
    entry += roff_text(fmt::format("One of {}.\n", fmt::join(flag.choices, ",\n")));
  return entry;
}

std::string manual_section(const Command& command) {
  std::string section = fmt::format(".SS {}\n{}.\n", command.name, roff_lines(command.summary));
  Flags flags = command.flags;
  std::ranges::stable_partition(flags, &Flag::is_positional);
  for (const Flag& flag : flags) section += manual_entry(flag);
  return section;
}

std::string manual_variables(std::span<const Command> commands) {
  std::map<std::string, std::vector<std::string>> readers;
  for (const Command& command : commands) {
    for (const Flag& flag : command.flags) {
      if (flag.from_environment) readers[flag.variable()].push_back(command.name);
    }
  }
  std::string entries;
  for (const auto& [variable, names] : readers)
    entries += fmt::format(".TP\n.B {}\n{}\n", variable, join(names, ",\n"));
  return entries;
}

// The prose is in manual.1.in, which CMake embeds as `manual_template`.
Result<Exit> run_manual(Context& context) {
  const std::vector<Command> commands = all_commands();
  const std::string sections = join(transformed(commands, manual_section), "");
  std::string page(manual_template);
  const auto fill = [&](std::string_view placeholder, std::string_view text) {
    page.replace(page.find(placeholder), placeholder.size(), text);
  };
  fill("%VERSION%", TOPICKEEPER_VERSION);
  fill("%COMMANDS%\n", sections);
  fill("%VARIABLES%\n", manual_variables(commands));
  context.printer.result(page);
  return Exit::ok;
}

}  // namespace

Command manual_command() { return {"manual", "Print the manual page, as roff", {}, run_manual}; }

}  // namespace topickeeper
