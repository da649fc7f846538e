#include "base/diagnostic.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"

namespace topickeeper {
namespace {

// Precondition: `at` is before the end of `text`.
void skip_character(std::string_view text, TextPosition& at) {
  const bool ends_line = text[at.offset++] == '\n';
  while (at.offset < text.size() && (text[at.offset] & 0xc0) == 0x80) ++at.offset;
  at.line += ends_line;
  at.column = ends_line ? 1 : at.column + 1;
}

std::pair<int, int> line_and_column(const TextPosition& at) { return {at.line, at.column}; }

}  // namespace

void index_text(SourceFile& file) {
  constexpr uint32_t bytes_between_samples = 512;
  file.index.clear();
  uint32_t next = bytes_between_samples;
  for (TextPosition at; next < file.text.size(); next = at.offset + bytes_between_samples) {
    while (at.offset < next) skip_character(file.text, at);
    file.index.push_back(at);
  }
}

Location whole_file(std::string path) {
  return {std::make_shared<SourceFile>(SourceFile{std::move(path), ""})};
}

std::string to_string(const Location& where) {
  if (where.line == 0) return std::string(where.path());
  return fmt::format("{}:{}:{}", where.path(), where.line, where.column);
}

std::string_view source_line(const Location& where, int first_column, int max_columns) {
  if (!where.file || where.line == 0) return {};
  const std::string_view text = where.file->text;
  const std::vector<TextPosition>& index = where.file->index;
  const std::pair wanted(where.line, first_column);
  const auto after = std::ranges::upper_bound(index, wanted, {}, line_and_column);
  TextPosition at = after == index.begin() ? TextPosition() : *std::prev(after);
  while (at.offset < text.size() && line_and_column(at) < wanted) skip_character(text, at);
  if (line_and_column(at) != wanted) return {};
  const size_t start = at.offset;
  while (at.offset < text.size() && text[at.offset] != '\n' &&
         at.column - first_column < max_columns)
    skip_character(text, at);
  return text.substr(start, at.offset - start);
}

std::string_view to_string(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::any_of(
      diagnostics, [](const Diagnostic& found) { return found.severity == Severity::error; });
}

std::string one_line(const Diagnostic& diagnostic) {
  std::string line = diagnostic.where.path().empty() ? "" : to_string(diagnostic.where) + ": ";
  line += diagnostic.message;
  return diagnostic.hint.empty() ? line : line + "; " + diagnostic.hint;
}

Error first_error(const Diagnostics& diagnostics) {
  std::string line =
      one_line(*std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity));
  const auto others = std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) - 1;
  if (others > 0) line += fmt::format(" (and {})", counted(others, "more error"));
  return {line};
}

}  // namespace topickeeper
