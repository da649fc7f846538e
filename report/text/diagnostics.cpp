#include "report/text/diagnostics.h"

#include <algorithm>

#include "base/text.h"

namespace topickeeper {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

size_t offset_of_character(std::string_view text, int index) {
  size_t offset = 0;
  for (; offset < text.size(); ++offset) {
    if (starts_character(text[offset]) && index-- <= 0) break;
  }
  return offset;
}

// Shows a window around the column, since generated JSON is often one long line.
std::string excerpt(const Location& where, Style style) {
  constexpr int margin = 80;
  const int skipped = std::max(where.column - 1 - margin, 0);
  const std::string_view line = source_line(where, skipped + 1, 2 * margin);
  if (trim(line).empty()) return "";
  const std::string before =
      printable(line.substr(0, offset_of_character(line, where.column - 1 - skipped)));
  const std::string indent(std::ranges::count_if(before, starts_character), ' ');
  return fmt::format("{} {}\n{} {}{}\n", style.dim(fmt::format("{:>5} |", where.line)),
                     printable(line), style.dim("      |"), indent, style.green("^"));
}

std::string located_message(const Location& where, const std::string& label,
                            std::string_view message, std::string_view hint, Style style) {
  std::string text = where.file ? style.bold(printable(to_string(where)) + ":") + " " : "";
  text += fmt::format("{} {}\n{}", label, printable(message), excerpt(where, style));
  if (!hint.empty()) text += fmt::format("  {} {}\n", style.cyan("hint:"), printable(hint));
  return text;
}

}  // namespace

std::string diagnostics_text(const Diagnostics& diagnostics, Style style) {
  std::string text;
  for (const auto& [severity, where, message, hint] : diagnostics) {
    const std::string label = fmt::format("{}:", to_string(severity));
    text +=
        located_message(where, severity == Severity::error ? style.red(label) : style.yellow(label),
                        message, hint, style);
  }
  return text;
}

std::string refusal_text(const Refusal& refusal, Style style) {
  return located_message(refusal.where, style.red("refused:"),
                         fmt::format("{} [{}]", refusal.message, to_string(refusal.rule)),
                         refusal.hint, style);
}

std::string error_text(const Error& error, Style style) {
  return located_message({}, style.red("error:"), error.message, error.hint, style);
}

}  // namespace topickeeper
