#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/command.h"

namespace topickeeper {
namespace {

std::string choice_words(const Flag& flag) {
  return fmt::format("{}", fmt::join(flag.choices, " "));
}

struct ValueActions {
  std::string choices;
  std::string files;
  std::string folders;
  std::string nothing;
};

std::string action_for(const Flag& flag, const ValueActions& actions) {
  if (!flag.choices.empty()) return actions.choices;
  if (flag.value_name == "FILE" || flag.value_name == "PATH") return actions.files;
  return flag.value_name == "DIR" ? actions.folders : actions.nothing;
}

std::string backslash_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// Quotes one word for bash or zsh. They have no escape inside single quotes, so a quote in the
// text closes them and opens them again.
std::string sh_quoted(std::string_view text) {
  return fmt::format("'{}'", fmt::join(split(text, '\''), R"('\'')"));
}

std::string fish_quoted(std::string_view text) { return "'" + backslash_escaped(text, "'") + "'"; }

constexpr std::string_view bash_template = R"bash(# bash completion for topickeeper

_topickeeper() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  # bash splits --flag=value and HOST:PORT into three words each.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${{COMP_WORDS[COMP_CWORD - 2]}}
    [[ $before == --* ]] || return 0
  elif [[ $word == : || $before == : ]]; then
    return 0
  fi

  if ((COMP_CWORD == 1)); then
    words={names}
    [[ $word != -* ]] || words='--help --version'
  else
    case ${{COMP_WORDS[1]}} in
{cases}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}

complete -F _topickeeper topickeeper
)bash";

// Paths are left to readline, which knows how to quote them.
std::string bash_action(const Flag& flag) {
  return action_for(flag, {.choices = "words=" + sh_quoted(choice_words(flag)),
                           .files = "compopt -o default",
                           .folders = "compopt -o dirnames",
                           .nothing = ":"});
}

std::string bash_case(const Command& command) {
  std::string names = "--help";
  std::string values;
  const Flag* positional = nullptr;
  for (const Flag& flag : command.flags) {
    if (flag.is_positional()) {
      positional = &flag;
      continue;
    }
    names += " " + flag.name;
    if (!flag.value_name.empty())
      values += fmt::format("          {}) {} ;;\n", flag.name, bash_action(flag));
  }
  std::string otherwise = "words=" + sh_quoted(names);
  if (positional) {
    otherwise = fmt::format("if [[ $word == -* ]]; then {}; else {}; fi", otherwise,
                            bash_action(*positional));
  }
  return fmt::format(
      "      {})\n        case $before in\n{}          *) {} ;;\n        esac\n        ;;\n",
      command.name, values, otherwise);
}

std::string bash_completion(std::span<const Command> commands) {
  const std::vector<std::string> names = transformed(commands, &Command::name);
  const std::string cases = join(transformed(commands, bash_case), "");
  return fmt::format(bash_template, fmt::arg("names", sh_quoted(join(names, " "))),
                     fmt::arg("cases", cases));
}

constexpr std::string_view zsh_template = R"zsh(#compdef topickeeper

_topickeeper() {{
  local -a subcommands=(
{summaries}  )
  if ((CURRENT == 2)); then
    if [[ $PREFIX == -* ]]; then
      _arguments '--help[Show the commands]' '--version[Show the version]'
    else
      _describe command subcommands
    fi
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{cases}  esac
}}

# The file is either loaded from fpath, as the body of the function, or sourced.
if [[ $funcstack[1] == _topickeeper ]]; then
  _topickeeper "$@"
else
  compdef _topickeeper topickeeper
fi
)zsh";

std::string zsh_action(const Flag& flag) {
  return action_for(flag, {.choices = "(" + choice_words(flag) + ")",
                           .files = "_files",
                           .folders = "_files -/",
                           .nothing = " "});
}

// In the notation of _arguments: *--allow=[help]:RULE:(data-loss min-isr)
std::string zsh_specification(const Flag& flag) {
  std::string specification = flag.is_repeatable() ? "*" : "";
  const bool takes_value = !flag.value_name.empty();
  if (!flag.is_positional()) {
    specification += fmt::format("{}{}[{}]", flag.name, takes_value ? "=" : "",
                                 backslash_escaped(flag.help, "[]:"));
  }
  if (takes_value)
    specification +=
        fmt::format(":{}:{}", backslash_escaped(flag.value_name, ":"), zsh_action(flag));
  return specification;
}

std::string zsh_completion(std::span<const Command> commands) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands) {
    summaries +=
        "    " + sh_quoted(command.name + ":" + backslash_escaped(command.summary, "")) + "\n";
    cases += "    " + command.name + ")\n      _arguments '--help[Show the flags]'";
    for (const Flag& flag : command.flags)
      cases += " \\\n        " + sh_quoted(zsh_specification(flag));
    cases += "\n      ;;\n";
  }
  return fmt::format(zsh_template, fmt::arg("summaries", summaries), fmt::arg("cases", cases));
}

constexpr std::string_view fish_preamble = R"fish(# fish completion for topickeeper

# Whether the command so far is the one named; with no name, whether there is none yet.
function __topickeeper_in
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end

complete -c topickeeper -f
complete -c topickeeper -l help -d 'Show help'
complete -c topickeeper -n __topickeeper_in -l version -d 'Show the version'
)fish";

std::string fish_action(const Flag& flag) {
  return action_for(flag, {.choices = " -f -a " + fish_quoted(choice_words(flag)),
                           .files = " -F",
                           .folders = " -f -a '(__fish_complete_directories)'",
                           .nothing = " -f"});
}

std::string fish_completion(std::span<const Command> commands) {
  std::string script(fish_preamble);
  for (const Command& command : commands) {
    script += fmt::format("\ncomplete -c topickeeper -n __topickeeper_in -a {} -d {}\n",
                          command.name, fish_quoted(command.summary));
    for (const Flag& flag : command.flags) {
      script += fmt::format("complete -c topickeeper -n '__topickeeper_in {}'", command.name);
      if (!flag.is_positional())
        script += " -l " + flag.name.substr(2) + (flag.value_name.empty() ? "" : " -r");
      if (!flag.value_name.empty()) script += fish_action(flag);
      script += " -d " + fish_quoted(flag.help) + "\n";
    }
  }
  return script;
}

struct Shell {
  std::string_view name;
  std::string (*completion)(std::span<const Command>);
};

constexpr std::array<Shell, 3> shells = {
    {{"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}}};

Result<Exit> run_completion(Context& context, const std::string& name) {
  if (name.empty()) return fail("completion needs a shell: bash, zsh or fish");
  const Shell* shell = find_by(shells, name, &Shell::name);
  if (!shell) return fail("the shell must be bash, zsh or fish, not '{}'", printable(name));
  context.printer.result(shell->completion(all_commands()));
  return Exit::ok;
}

}  // namespace

Command completion_command() {
  const auto name = std::make_shared<std::string>();
  Flag flag{"shell", "SHELL", "bash, zsh or fish", name.get()};
  flag.choices = transformed(shells, &Shell::name);
  return {"completion", "Print a shell's completion script", {flag}, [name](Context& context) {
            return run_completion(context, *name);
          }};
}

}  // namespace topickeeper
