#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>

#include <utf8.h>

#include "spec/yaml/builder.h"

namespace topickeeper::spec::yaml {
namespace {

// Each step returns false where the text stops being JSON. The builder bounds the recursion.
class JsonReader {
 public:
  JsonReader(std::string_view text, Builder& builder) : text_(text), builder_(builder) {}

  // Several documents may follow each other, as jq writes them.
  bool documents() {
    while (peek() == '{' || peek() == '[') {
      if (!value()) return false;
    }
    return at_ == text_.size();
  }

 private:
  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(char expected) {
    if (peek() != expected) return false;
    ++at_;
    return true;
  }

  bool value() {
    if (peek() == '{') return collection(Kind::map, '}');
    if (peek() == '[') return collection(Kind::list, ']');
    return peek() == '"' ? string() : literal();
  }

  bool collection(Kind kind, char closer) {
    builder_.open(kind, at_++);
    while (!take(closer)) {
      if (kind == Kind::map && (peek() != '"' || !string() || !take(':'))) return false;
      if (!value() || (!take(',') && peek() != closer)) return false;
    }
    builder_.close();
    return true;
  }

  bool literal() {
    const std::string_view word = text_.substr(at_, text_.find_first_of(" \t\n,]}", at_) - at_);
    const bool number =
        !word.empty() && word.find_first_not_of("0123456789+-.eE") == std::string_view::npos;
    if (!number && word != "true" && word != "false" && word != "null") return false;
    // A null has no text here, because in JSON a name would have had quotes.
    const bool is_null = word == "null";
    builder_.scalar(is_null ? Kind::null : Kind::scalar, at_, is_null ? "" : word);
    at_ += word.size();
    return true;
  }

  bool string() {
    const size_t start = at_++;
    std::string content;
    while (at_ < text_.size() && text_[at_] != '\n') {
      const char c = text_[at_++];
      if (c == '"') {
        builder_.scalar(Kind::scalar, start, content);
        return true;
      }
      if (c != '\\') {
        content += c;
      } else if (!escape(content)) {
        return false;
      }
    }
    return false;
  }

  bool escape(std::string& content) {
    constexpr std::string_view letters = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    if (at_ == text_.size()) return false;
    if (const size_t known = letters.find(text_[at_]); known != std::string_view::npos) {
      content += meanings[known];
      ++at_;
      return true;
    }
    --at_;
    // A character outside the Basic Multilingual Plane takes two escapes, so decode a run at once.
    std::u16string units;
    while (const auto unit = code_unit()) units += *unit;
    try {
      content += utf8::utf16to8(units);
    } catch (const utf8::exception&) {
      return false;
    }
    return !units.empty();
  }

  std::optional<char16_t> code_unit() {
    const std::string_view written = text_.substr(at_, 6);
    if (written.size() < 6 || !written.starts_with("\\u")) return std::nullopt;
    uint16_t unit = 0;
    const char* end = written.data() + written.size();
    if (std::from_chars(written.data() + 2, end, unit, 16).ptr != end) return std::nullopt;
    at_ += written.size();
    return unit;
  }

  std::string_view text_;
  Builder& builder_;
  size_t at_ = 0;
};

}  // namespace

bool read_json(std::string_view text, Builder& builder) {
  return JsonReader(text, builder).documents();
}

}  // namespace topickeeper::spec::yaml
