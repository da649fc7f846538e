#include "spec/yaml/syntax_errors.h"

#include <algorithm>

#include "base/text.h"

namespace topickeeper::spec::yaml {
namespace {

constexpr size_t no_match = std::string_view::npos;

std::string_view line_at(std::string_view text, size_t start) {
  return text.substr(start, text.find('\n', start) - start);
}

size_t template_start(std::string_view text) {
  return std::min({text.find("{{"), text.find("{%"), text.find("{#")});
}

size_t find_template_in_line(std::string_view line) {
  if (trim(line).starts_with('#')) return no_match;
  return template_start(line.substr(0, std::min(line.find(" #"), line.find("description:"))));
}

}  // namespace

bool is_conflict_marker(std::string_view line) {
  const std::string_view word = line.substr(0, line.find(' '));
  return word == "<<<<<<<" || word == "|||||||" || word == "=======" || word == ">>>>>>>";
}

void reject_conflicts_and_control_characters(std::string_view text) {
  for (size_t start = 0; start < text.size();) {
    const std::string_view line = line_at(text, start);
    if (is_conflict_marker(line))
      throw ParseError{start, {"the file has a merge conflict marker", "resolve the conflict"}};
    for (size_t at = 0; at < line.size(); ++at) {
      if (static_cast<unsigned char>(line[at]) >= ' ' || line[at] == '\t') continue;
      throw ParseError{start + at,
                       {fmt::format("control character 0x{:02x} is not allowed", int{line[at]}),
                        "remove it, or check that this is a text file"}};
    }
    start += line.size() + 1;
  }
}

bool contains_template(std::string_view value) { return template_start(value) != no_match; }

Error unrendered_template() {
  return {"this is an unrendered Helm or Jinja template",
          "render it first, as in: helm template . | topickeeper plan -"};
}

size_t line_start(std::string_view text, size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

size_t end_of_quoted(std::string_view text, size_t start) {
  const char quote = text[start];
  for (size_t at = start + 1; at < text.size(); ++at) {
    if (quote == '"' ? text[at] == '\\' : text.substr(at).starts_with("''")) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return no_match;
}

std::optional<ParseError> find_bad_indent(std::string_view text, size_t start) {
  const size_t at = text.find_first_not_of(' ', start);
  if (at == no_match) return std::nullopt;
  if (text.substr(at).starts_with("\u00a0")) {
    return ParseError{at,
                      {"this line is indented with a no-break space", "indent with plain spaces"}};
  }
  if (text[at] != '\t') return std::nullopt;
  const std::string_view content = trim(line_at(text, at));
  if (content.empty() || content.starts_with('#')) return std::nullopt;
  return ParseError{at,
                    {"this line is indented with a tab", "YAML allows only spaces in an indent"}};
}

std::optional<ParseError> find_cause(std::string_view text, size_t from, size_t to) {
  for (size_t start = line_start(text, std::min(from, to)); start <= to && start < text.size();) {
    const std::string_view line = line_at(text, start);
    if (const size_t at = find_template_in_line(line); at != no_match)
      return ParseError{start + at, unrendered_template()};
    if (auto indent = find_bad_indent(text, start)) return indent;
    if (const size_t colon = line.find(':');
        colon != no_match && line.substr(colon + 1).starts_with("\u00a0")) {
      return ParseError{start + colon + 1,
                        {"a no-break space follows this ':'", "retype it as a plain space"}};
    }
    if (line.starts_with("```"))
      return ParseError{start, {"this is a Markdown code fence", "remove the lines of backticks"}};
    start += line.size() + 1;
  }
  return std::nullopt;
}

}  // namespace topickeeper::spec::yaml
