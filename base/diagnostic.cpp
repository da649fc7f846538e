#include "base/diagnostic.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace topickeeper {

Location whole_file(std::string path) {
  return {std::make_shared<SourceFile>(SourceFile{std::move(path), ""})};
}

std::string to_string(const Location& where) {
  if (where.line == 0) return std::string(where.path());
  return fmt::format("{}:{}:{}", where.path(), where.line, where.column);
}

std::string_view source_line(const Location& where) {
  if (!where.file || where.line == 0) return {};
  std::string_view rest = where.file->text;
  for (int line = 1; line < where.line; ++line) {
    const size_t end = rest.find('\n');
    if (end == std::string_view::npos) return {};
    rest.remove_prefix(end + 1);
  }
  return rest.substr(0, rest.find('\n'));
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
