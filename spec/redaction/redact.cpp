#include "spec/redaction/redact.h"

#include <algorithm>
#include <cctype>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/redaction/known_keys.h"
#include "spec/source/file_names.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {
namespace {

constexpr size_t end_of_line = std::string_view::npos;

bool is_blank_at(std::string_view line, size_t at) {
  return at >= line.size() || line[at] == ' ' || line[at] == '\t';
}

// Also skips no-break spaces, so that the diagnostic about one can show its line.
size_t skip_blanks(std::string_view line, size_t at) {
  constexpr std::string_view no_break_space = "\u00a0";
  while (at < line.size()) {
    const bool no_break = line.substr(at).starts_with(no_break_space);
    if (!no_break && !is_blank_at(line, at)) break;
    at += no_break ? no_break_space.size() : 1;
  }
  return at;
}

size_t end_of_plain(std::string_view line, size_t start, bool in_brackets) {
  int open_templates = 0;
  for (size_t at = start; at < line.size(); ++at) {
    const char c = line[at];
    if (c == '#' && at > start && is_blank_at(line, at - 1)) return at;
    if (c == ':' && (at + 1 == line.size() || skip_blanks(line, at + 1) > at + 1)) return at;
    if (c == '{') ++open_templates;
    if (c == '}' && open_templates-- > 0) continue;
    if (in_brackets && (c == ',' || c == ']' || c == '}')) return at;
  }
  return line.size();
}

// A value such as "password=x" or "user:x@host" is really a key and its value.
bool is_harmless_value(std::string_view value, ValueClass value_class) {
  if (value_class == ValueClass::text) return true;
  const size_t separator = value.find_first_of(value_class == ValueClass::address ? "=@" : "=@:");
  if (separator == std::string_view::npos)
    return value_class != ValueClass::section && value_class != ValueClass::document;
  const std::string_view key = value.substr(0, separator);
  if (value.find_first_not_of("0123456789:, ") == std::string_view::npos) return true;
  return value_class != ValueClass::document && is_known_key(key) &&
         value.find_first_of("=@:", separator + 1) == std::string_view::npos;
}

bool is_marker_or_template(std::string_view line) {
  return yaml::is_conflict_marker(line) || line.starts_with("```") ||
         (yaml::contains_template(line.substr(0, 2)) && line.find_first_of("=:\"") == end_of_line);
}

// Tracks the nesting of a YAML or JSON text line by line, even if it has syntax errors.
class LineScanner {
 public:
  struct Line {
    uint32_t shown = 0;  // how many of its bytes may be shown
    Quotable quotable = Quotable::nothing;
  };

  explicit LineScanner(bool is_settings_file) : is_settings_file_(is_settings_file) {}

  void add(std::string_view line) {
    const bool is_marker =
        (line.starts_with("---") || line.starts_with("...")) && is_blank_at(line, 3);
    if (is_marker) end_document();
    lines_.emplace_back();
    const size_t start = skip_blanks(line, is_marker ? 3 : 0);
    if (start == line.size() || line[start] == '#') return;
    if (block_indent_ && start > *block_indent_) return;
    block_indent_.reset();
    lines_.back() = {static_cast<uint32_t>(line.size()), Quotable::anything};
    if (is_marker_or_template(line.substr(start))) return;
    if (brackets_ == 0) close_blocks(start, line[start] == '-' && is_blank_at(line, start + 1));
    for (size_t at = start; at < line.size();) at = skip_blanks(line, read_token(line, at));
  }

  std::vector<Line> finish() && {
    end_document();
    return std::move(lines_);
  }

 private:
  struct Scope {
    char opener;  // ':' for a key's value, '-' for a list's item, or a bracket
    size_t column;
    size_t line;
    ValueClass value_class;
  };

  ValueClass value_class() const {
    return scopes_.empty() ? ValueClass::document : scopes_.back().value_class;
  }

  void open(char opener, size_t column, ValueClass value_class) {
    scopes_.push_back({opener, column, lines_.size(), value_class});
    value_line_.reset();
  }

  // The keys in a list of topics are fields, whereas the keys of a map of topics are names.
  void open_list(char opener, size_t column) {
    const ValueClass outer = value_class();
    const bool has_fields = outer == ValueClass::names || outer == ValueClass::section;
    open(opener, column, has_fields ? ValueClass::fields : outer);
  }

  // A list may have the same indent as its key.
  void close_blocks(size_t indent, bool is_item) {
    while (!scopes_.empty() && scopes_.back().column >= indent) {
      if (scopes_.back().column == indent && is_item && scopes_.back().opener == ':') break;
      scopes_.pop_back();
    }
  }

  void close_entry() {
    while (scopes_.back().opener != '[' && scopes_.back().opener != '{') scopes_.pop_back();
    value_line_.reset();
  }

  void hide_line(Quotable quotable) {
    lines_.back() = {0, std::min(lines_.back().quotable, quotable)};
  }

  void limit_to_names(size_t line) {
    lines_[line].quotable = std::min(lines_[line].quotable, Quotable::names);
  }

  // Returns where the token ends.
  size_t read_token(std::string_view line, size_t at) {
    const char c = line[at];
    if (c == '#') {
      if (line.find_first_of("=@:", at) != end_of_line)
        lines_.back().shown = std::min<uint32_t>(lines_.back().shown, at);
      return line.size();
    }
    if (value_class() == ValueClass::unknown) hide_line(Quotable::names);
    if (c == '&' || c == '!') return std::min(line.find_first_of(" \t", at), line.size());
    if (c == '[' || (c == '{' && !yaml::contains_template(line.substr(at, 2)))) {
      ++brackets_;
      c == '[' ? open_list(c, at) : open(c, at, value_class());
    } else if (brackets_ > 0 && (c == ',' || c == ']' || c == '}')) {
      close_entry();
      if (c == ',') return at + 1;
      scopes_.pop_back();
      --brackets_;
    } else if (brackets_ == 0 && c == '-' && is_blank_at(line, at + 1)) {
      open_list(c, at);
    } else {
      return read_scalar(line, at);
    }
    return at + 1;
  }

  size_t read_scalar(std::string_view line, size_t start) {
    const bool quoted = line[start] == '"' || line[start] == '\'';
    const size_t end =
        quoted ? yaml::end_of_quoted(line, start) : end_of_plain(line, start, brackets_ > 0);
    const bool is_block = brackets_ == 0 && (line[start] == '|' || line[start] == '>');
    // The value continues on later lines, but a diagnostic about it points at this one.
    if (end == end_of_line || is_block) limit_to_names(lines_.size() - 1);
    if (is_block && !scopes_.empty()) block_indent_ = scopes_.back().column;
    if (end == end_of_line) {
      read_value(line.substr(start + 1));
      return line.size();
    }
    const std::string_view text =
        quoted ? line.substr(start + 1, end - start - 2) : trim(line.substr(start, end - start));
    const size_t next = skip_blanks(line, end);
    if (next < line.size() && line[next] == ':') {
      read_key(text, start);
      return next + 1;
    }
    if (!scopes_.empty() && scopes_.back().opener == '{' && !contains(text, '=')) {
      read_key(text, start);
    } else if (quoted || !text.starts_with('*')) {
      read_value(text);
    }
    return end;
  }

  void read_key(std::string_view key, size_t column) {
    const ValueClass child_class = keys_.classify(key, value_class());
    if (child_class == ValueClass::unknown) hide_line(Quotable::names);
    // `version` does not identify a manifest, since many other files have that key.
    if (child_class != ValueClass::unknown && value_class() == ValueClass::document &&
        key != "version" && (scopes_.empty() || scopes_.front().opener == '{')) {
      has_known_key_ = true;
    }
    open(':', column, child_class);
  }

  void read_value(std::string_view value) {
    ValueClass child_class = value_class();
    const bool beside_its_key = !scopes_.empty() && scopes_.back().line == lines_.size();
    if (child_class == ValueClass::text && !beside_its_key) child_class = ValueClass::fields;
    if (!value_line_) value_line_ = lines_.size() - 1;
    if (child_class != ValueClass::unknown && is_harmless_value(value, child_class)) return;
    hide_line(child_class == ValueClass::document ? Quotable::nothing : Quotable::names);
    limit_to_names(*value_line_);
  }

  void end_document() {
    if (!has_known_key_ && !is_settings_file_)
      std::fill(lines_.begin() + static_cast<ptrdiff_t>(document_start_), lines_.end(), Line());
    document_start_ = lines_.size();
    has_known_key_ = false;
    scopes_.clear();
    brackets_ = 0;
    block_indent_.reset();
    value_line_.reset();
  }

  bool is_settings_file_;
  KeyClassifier keys_;
  std::vector<Line> lines_;
  size_t document_start_ = 0;
  bool has_known_key_ = false;  // at the top level of this document
  std::vector<Scope> scopes_;
  size_t brackets_ = 0;
  std::optional<size_t> block_indent_;  // of the key of a `|` or `>` text that is being skipped
  std::optional<size_t> value_line_;    // where the latest value began
};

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

void redact_unknown_lines(SourceFile& file) {
  LineScanner scanner(has_settings_name(file.path));
  const std::vector<std::string_view> lines = split(file.text, '\n');
  for (const std::string_view line : lines) scanner.add(line);
  std::string shown;
  file.quotable.clear();
  for (const LineScanner::Line& line : std::move(scanner).finish()) {
    shown.append(lines[file.quotable.size()].substr(0, line.shown)).append("\n");
    file.quotable.push_back(line.quotable);
  }
  file.text = std::move(shown);
}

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
