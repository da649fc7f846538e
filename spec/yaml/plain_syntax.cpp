#include "spec/yaml/readers.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec::yaml {
namespace {

// Each reading function returns false at the first thing that is not plain.
class PlainReader {
 public:
  PlainReader(std::string_view text, Builder& builder) : text_(text), builder_(builder) {}

  bool documents() {
    if (!find_content()) return false;
    while (at_ < text_.size()) {
      if (indent_ == no_content) {
        at_ += document_marker.size();
        if (!next_line()) return false;
      }
      if (indent_ != 0 || !block() || indent_ != no_content) return false;
    }
    return true;
  }

 private:
  static constexpr int no_content = -1;  // at the end, or at a document marker
  static constexpr std::string_view document_marker = "---";
  // yaml-cpp has limits on both, far above this.
  static constexpr size_t longest_scalar_or_brackets = 1000;

  enum class Within { block, brackets };

  struct Scalar {
    size_t offset = 0;
    std::string_view text{};
  };

  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }
  bool at_item() const { return peek() == '-' && peek(1) == ' '; }
  bool at_colon() const { return peek() == ':' && (peek(1) == ' ' || peek(1) == '\n'); }
  bool at_line_end() const {
    return peek() == '\n' || (peek() == '#' && at_ > 0 && text_[at_ - 1] == ' ');
  }
  void skip_spaces() {
    while (peek() == ' ') ++at_;
  }

  // Passes over the comment and the line break that follow.
  bool end_line() {
    for (; peek() != '\n'; ++at_) {
      if (static_cast<unsigned char>(peek()) < ' ') return false;
    }
    ++at_;
    return true;
  }

  // From the start of a line to the next thing that is neither blank nor a comment.
  bool find_content() {
    indent_ = no_content;
    while (at_ < text_.size()) {
      line_ = at_;
      skip_spaces();
      if (peek() != '\n' && peek() != '#') {
        if (!text_.substr(line_).starts_with(document_marker)) indent_ = column();
        break;
      }
      if (!end_line()) return false;
    }
    return true;
  }

  bool next_line() {
    skip_spaces();
    return at_line_end() && end_line() && find_content();
  }

  int column() const { return static_cast<int>(at_ - line_); }

  static bool starts_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || c == '_';
  }

  // Whether the character `ahead` carries on a scalar that has no quotes.
  bool continues_word(size_t ahead, Within within) const {
    const char c = peek(ahead);
    if (starts_word(c) || c == '.' || c == '-' || c == '/' || c == '+' || c == '=') return true;
    return within == Within::block && (c == ',' || (c == ':' && starts_word(peek(ahead + 1))));
  }

  bool scalar(Within within, Scalar& read) {
    const char first = peek();
    read.offset = at_;
    if (first == '"' || first == '\'') {
      for (++at_; peek() != first; ++at_) {
        if (peek() < ' ' || peek() > '~' || peek() == '\\') return false;
      }
      read.text = text_.substr(read.offset + 1, at_++ - read.offset - 1);
    } else {
      if (!starts_word(first) && (first != '-' || !starts_word(peek(1)))) return false;
      while (continues_word(0, within) || (peek() == ' ' && starts_word(peek(1)))) ++at_;
      read.text = text_.substr(read.offset, at_ - read.offset);
      if (read.text == "null" || read.text == "Null" || read.text == "NULL") return false;
    }
    return read.text.size() <= longest_scalar_or_brackets;
  }

  bool key(Within within) {
    Scalar read;
    if (!scalar(within, read) || !at_colon()) return false;
    builder_.scalar(Kind::scalar, read.offset, read.text);
    ++at_;
    skip_spaces();
    return true;
  }

  bool at_key() {
    Scalar read;
    const bool found = scalar(Within::block, read) && at_colon();
    at_ = read.offset;
    return found;
  }

  // A scalar, or brackets that close on this line.
  bool inline_value(Within within) {
    if (peek() == '[' || peek() == '{') return brackets();
    Scalar read;
    if (!scalar(within, read)) return false;
    builder_.scalar(Kind::scalar, read.offset, read.text);
    return true;
  }

  bool brackets() {
    const size_t start = at_;
    const bool is_map = peek() == '{';
    const char closing = is_map ? '}' : ']';
    builder_.open(is_map ? Kind::map : Kind::list, at_++);
    skip_spaces();
    for (bool more = peek() != closing; more;) {
      if ((is_map && !key(Within::brackets)) || !inline_value(Within::brackets)) return false;
      skip_spaces();
      more = peek() == ',';
      if (more) ++at_;
      skip_spaces();
    }
    if (peek() != closing || ++at_ - start > longest_scalar_or_brackets) return false;
    builder_.close();
    return true;
  }

  // A list or a map that starts here, up to the first line that is not part of it.
  bool block() {
    const int indent = column();
    const bool is_list = at_item();
    builder_.open(is_list ? Kind::list : Kind::map, at_);
    do {
      if (!(is_list ? item() : entry(indent))) return false;
    } while (indent_ == indent && (!is_list || at_item()));
    builder_.close();
    return indent_ <= indent;
  }

  bool item() {
    ++at_;
    skip_spaces();
    return at_key() ? block() : inline_value(Within::block) && next_line();
  }

  bool entry(int indent) {
    if (!key(Within::block)) return false;
    if (!at_line_end()) return inline_value(Within::block) && next_line();
    return next_line() && (indent_ > indent || (indent_ == indent && at_item())) && block();
  }

  std::string_view text_;
  Builder& builder_;
  size_t at_ = 0;
  size_t line_ = 0;          // where the current line starts
  int indent_ = no_content;  // of the line that `find_content` reached
};

}  // namespace

bool read_plain_yaml(std::string_view text, Builder& builder) {
  try {
    return PlainReader(text, builder).documents();
  } catch (const Unreadable&) {
    return false;
  }
}

}  // namespace topickeeper::spec::yaml
