#include "kafka/auth/jaas.h"

#include <array>
#include <optional>
#include <vector>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::kafka::auth {
namespace {

// Splits text as the StreamTokenizer in Kafka's JaasConfig does.
class JaasScanner {
 public:
  explicit JaasScanner(std::string_view text) : rest_(text) {}

  bool at_end() {
    skip_blanks_and_comments();
    return rest_.empty();
  }

  bool take(char mark) {
    if (at_end() || rest_[0] != mark) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // A bare or a quoted word.
  std::optional<std::string> take_word(std::string_view ends_at = " \t\r\n\f=;\"'/") {
    if (take('"')) return take_quoted('"');
    if (take('\'')) return take_quoted('\'');
    const std::string word(rest_.substr(0, rest_.find_first_of(ends_at)));
    rest_.remove_prefix(word.size());
    if (word.empty()) return std::nullopt;
    return word;
  }

 private:
  void skip_past(std::string_view end) {
    const size_t found = rest_.find(end, 2);
    rest_.remove_prefix(found == std::string_view::npos ? rest_.size() : found + end.size());
  }

  void skip_blanks_and_comments() {
    for (rest_ = trim(rest_); rest_.starts_with("//") || rest_.starts_with("/*");
         rest_ = trim(rest_)) {
      skip_past(rest_[1] == '/' ? "\n" : "*/");
    }
  }

  std::optional<std::string> take_quoted(char quote) {
    std::string word;
    while (!rest_.empty()) {
      const char c = take_character();
      if (c == quote) return word;
      word += c == '\\' && !rest_.empty() ? take_escaped() : c;
    }
    return std::nullopt;
  }

  char take_character() {
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }

  char take_escaped() {
    const auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
    const char first = take_character();
    if (!is_octal(first)) {
      const size_t control = std::string_view("abfnrtv").find(first);
      return control == std::string_view::npos ? first : "\a\b\f\n\r\t\v"[control];
    }
    int code = first - '0';
    for (int more = first <= '3' ? 2 : 1; more > 0 && !rest_.empty() && is_octal(rest_[0]);
         --more) {
      code = code * 8 + (take_character() - '0');
    }
    return static_cast<char>(code);
  }

  std::string_view rest_;
};

Result<LoginModule> take_login_module(JaasScanner& scanner) {
  constexpr std::array<std::string_view, 4> flags{"required", "requisite", "sufficient",
                                                  "optional"};
  const auto class_name = scanner.take_word();
  const auto flag = scanner.take_word();
  if (!class_name || !flag || !contains(flags, lower_case(*flag)))
    return fail("must start with a login module's class and the word required");
  LoginModule login{.class_name = *class_name};
  for (int number = 1; !scanner.take(';'); ++number) {
    if (scanner.at_end()) return fail("must end with a semicolon");
    const auto key = scanner.take_word();
    const auto value = key && scanner.take('=') ? scanner.take_word() : std::nullopt;
    if (!value) return fail("has an option (number {}) that is not key=\"value\"", number);
    login.options[*key] = *value;
  }
  return login;
}

}  // namespace

Result<LoginModule> parse_jaas(std::string_view text) {
  JaasScanner scanner(text);
  auto login = take_login_module(scanner);
  if (login && !scanner.at_end())
    return fail("must hold one login module, but goes on after the semicolon");
  return login;
}

Result<LoginModule> parse_jaas_section(std::string_view text, std::string_view name) {
  JaasScanner scanner(text);
  std::vector<LoginModule> found;
  for (int number = 1; !scanner.at_end(); ++number) {
    const auto section = scanner.take_word(" \t\r\n\f{/");
    if (!section || !scanner.take('{')) return fail("section {} must start with NAME {{", number);
    while (!scanner.take('}')) {
      if (scanner.at_end()) return fail("section {} must end with }};", number);
      auto login = take_login_module(scanner);
      if (!login) return fail("a login module in section {} {}", number, login.error().message);
      if (*section == name) found.push_back(std::move(*login));
    }
    if (!scanner.take(';')) return fail("section {} must end with }};", number);
  }
  if (found.size() == 1) return found.front();
  return fail("there must be a section {} with one login module", name);
}

}  // namespace topickeeper::kafka::auth
