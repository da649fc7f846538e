#include "spec/redaction/messages.h"

#include <algorithm>
#include <cctype>

#include "base/lookup.h"
#include "spec/redaction/known_keys.h"

namespace topickeeper::spec {
namespace {

bool is_letter_or_digit(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

bool may_quote(std::string_view text, Quotable quotable) {
  const bool is_punctuation = text.size() <= 2 && std::ranges::none_of(text, is_letter_or_digit);
  const bool is_name = std::ranges::all_of(
      text, [](char c) { return is_letter_or_digit(c) || contains(std::string_view("._-"), c); });
  return is_punctuation || is_known_key(text) || (quotable == Quotable::names && is_name);
}

// An apostrophe within a word is not a quote.
size_t find_opening_quote(std::string_view message, size_t from) {
  size_t at = message.find('\'', from);
  while (at != std::string_view::npos && at > 0 && is_letter_or_digit(message[at - 1]))
    at = message.find('\'', at + 1);
  return at;
}

}  // namespace

void redact_message(Diagnostic& diagnostic) {
  const Location& where = diagnostic.where;
  if (!where.file || where.line < 1 || where.line > std::ssize(where.file->quotable)) return;
  const Quotable quotable = where.file->quotable[where.line - 1];
  if (quotable == Quotable::anything) return;
  std::string& message = diagnostic.message;
  for (size_t open = find_opening_quote(message, 0); open != std::string::npos;) {
    const size_t close = message.find('\'', open + 1);
    if (close == std::string::npos) return;
    const bool ends_here =
        close + 1 == message.size() || contains(std::string_view(" ,;"), message[close + 1]);
    if (!ends_here || !may_quote(message.substr(open + 1, close - open - 1), quotable)) {
      // The text may itself contain quotes, so redact up to the last one.
      message.replace(open + 1, message.rfind('\'') - open - 1, "...");
      return;
    }
    open = find_opening_quote(message, close + 1);
  }
}

}  // namespace topickeeper::spec
