#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cli/command.h"

// The flags of Kafka's tools that our commands do not declare. They stay out of --help, the
// completions and the manual page.
namespace topickeeper {

struct KafkaFlag {
  enum class Handling {
    replace,  // `text` is the words to use instead; a `*` in it stands for the value
    warn,     // it is left out, and `text` says why that is harmless
    refuse,   // `text` says what to use instead
  };

  std::string_view commands;  // separated by spaces
  // The name alone, or with a pattern for the value: a glob, or `#` for a whole number. With the
  // pattern "prefix*", the value is what follows the prefix.
  std::string_view form;
  Handling handling;
  std::string_view text;
};

// The first row that matches counts.
std::span<const KafkaFlag> kafka_flags();

struct TranslatedArguments {
  std::vector<std::string> words{};
  std::vector<std::string> warnings{};
};

// Rewrites the words that follow the command's name, so that only its declared flags are left.
// Words that it does not know stay as they are, for the parser to reject.
Result<TranslatedArguments> translate_arguments(const Command& command,
                                                std::span<const std::string> words);

// The names that `translate_arguments` accepts for the command, beside the declared ones.
std::vector<std::string_view> kafka_flag_names(const Command& command);

}  // namespace topickeeper
