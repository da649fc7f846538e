#include "cli/kafka_flags.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

std::string_view flag_name_of(const KafkaFlag& row) {
  return row.form.substr(0, row.form.find(' '));
}

// Empty if the row is for the name alone.
std::string_view value_pattern_of(const KafkaFlag& row) {
  return trim(row.form.substr(flag_name_of(row).size()));
}

std::vector<KafkaFlag> rows_for(const Command& command) {
  std::vector<KafkaFlag> rows;
  for (const KafkaFlag& row : kafka_flags()) {
    if (contains(split(row.commands, ' '), command.name)) rows.push_back(row);
  }
  return rows;
}

struct GivenFlag {
  std::string name{};
  std::optional<std::string> value{};
  bool is_attached = false;  // as in --name=value; otherwise the value is the next word
};

bool matches_row(const GivenFlag& given, const KafkaFlag& row) {
  if (given.name != flag_name_of(row)) return false;
  const std::string_view pattern = value_pattern_of(row);
  if (pattern.empty()) return !given.is_attached || row.handling == KafkaFlag::Handling::refuse;
  if (!given.value) return false;
  return pattern == "#" ? parse_integer(*given.value).has_value()
                        : matches_glob(pattern, *given.value);
}

class ArgumentTranslator {
 public:
  ArgumentTranslator(const Command& command, std::span<const std::string> words)
      : command_(command), rows_(rows_for(command)), rest_(words) {}

  Result<TranslatedArguments> translate() && {
    while (!rest_.empty() && rest_.front() != "--") {
      if (auto translated = translate_word(take()); !translated) return fail(translated.error());
    }
    result_.words.insert(result_.words.end(), rest_.begin(), rest_.end());
    return std::move(result_);
  }

 private:
  const std::string& take() { return std::exchange(rest_, rest_.subspan(1)).front(); }

  const Flag* declared(const std::string& name) const {
    return find_by(command_.flags, name, &Flag::name);
  }

  // The name of the flag that the word gives, if the command knows it.
  std::optional<std::string> known_flag_in(const std::string& word) const {
    if (!word.starts_with('-')) return std::nullopt;
    std::string name = word.substr(0, word.find('='));
    // Kafka's tools also take a single dash.
    if (!name.starts_with("--") && !rows_.empty()) name.insert(0, "-");
    if (declared(name) || name == "--help" || find_by(rows_, name, flag_name_of)) return name;
    return std::nullopt;
  }

  GivenFlag with_value(std::string name, const std::string& word) const {
    if (const size_t equals = word.find('='); equals != std::string::npos)
      return {std::move(name), word.substr(equals + 1), true};
    if (rest_.empty() || rest_.front().starts_with("--") || known_flag_in(rest_.front()))
      return {std::move(name)};
    return {std::move(name), rest_.front()};
  }

  Result<void> translate_word(const std::string& word) {
    auto name = known_flag_in(word);
    if (!name) {
      result_.words.push_back(word);
      return {};
    }
    const GivenFlag given = with_value(std::move(*name), word);
    const auto row = std::ranges::find_if(
        rows_, [&](const KafkaFlag& candidate) { return matches_row(given, candidate); });
    if (row != rows_.end()) return apply_row(*row, given);
    const Flag* flag = declared(given.name);
    if (!flag && given.name != "--help")
      return fail("{} {}", given.name, given.value ? "takes no value" : "needs a value");
    const bool takes_value = flag && !flag->value_name.empty();
    if (given.is_attached && !takes_value) {
      result_.words.push_back(given.name + "=" + *given.value);
      return {};
    }
    // The parser would read "--name=" as "--name", and take the next flag for its value.
    result_.words.push_back(given.name);
    if (given.is_attached) {
      result_.words.push_back(*given.value);
    } else if (takes_value && !rest_.empty()) {
      result_.words.push_back(take());
    }
    return {};
  }

  Result<void> apply_row(const KafkaFlag& row, const GivenFlag& given) {
    const std::string_view pattern = value_pattern_of(row);
    // Messages never quote the given value, which may be secret.
    if (row.handling == KafkaFlag::Handling::refuse) {
      const bool takes_others =
          pattern.empty() && std::ranges::count(rows_, given.name, flag_name_of) > 1;
      return fail(
          {fmt::format("{}{} is not supported", takes_others ? "this value of " : "", row.form),
           std::string(row.text)});
    }
    if (!pattern.empty() && !given.is_attached) take();
    if (row.handling == KafkaFlag::Handling::warn) {
      result_.warnings.push_back(fmt::format("{} has no effect: {}", given.name, row.text));
    } else if (!row.text.empty()) {
      const size_t matched_from = pattern.ends_with('*') ? pattern.size() - 1 : 0;
      for (const std::string_view piece : split(row.text, ' ')) {
        std::string& word = result_.words.emplace_back(piece);
        if (const size_t star = word.find('*'); star != std::string::npos)
          word.replace(star, 1, given.value->substr(matched_from));
      }
    }
    return {};
  }

  const Command& command_;
  std::vector<KafkaFlag> rows_;
  std::span<const std::string> rest_;
  TranslatedArguments result_;
};

}  // namespace

Result<TranslatedArguments> translate_arguments(const Command& command,
                                                std::span<const std::string> words) {
  return ArgumentTranslator(command, words).translate();
}

std::vector<std::string_view> kafka_flag_names(const Command& command) {
  std::vector<std::string_view> names;
  for (const KafkaFlag& row : rows_for(command)) {
    if (row.handling != KafkaFlag::Handling::refuse) names.push_back(flag_name_of(row));
  }
  return names;
}

}  // namespace topickeeper
