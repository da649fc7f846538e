#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/result.h"

// Finds the cause of a syntax error, such as a tab or an unrendered template. The parser's own
// message usually describes only a symptom.
namespace topickeeper::spec::yaml {

// Stops the parsing of a file. It is thrown because nothing else stops yaml-cpp, and parse()
// catches it.
struct ParseError {
  size_t offset;
  Error error;
};

bool is_conflict_marker(std::string_view line);

// Throws at a merge-conflict marker or a control character.
void reject_conflicts_and_control_characters(std::string_view text);

// Whether the value contains the opening of a Helm or Jinja tag.
bool contains_template(std::string_view value);
Error unrendered_template();

size_t line_start(std::string_view text, size_t offset);

// The offset after the quote that closes the one at `start`, or npos if there is none.
size_t end_of_quoted(std::string_view text, size_t start);

// Finds a tab or a no-break space in the indent of the line that begins at `start`.
std::optional<ParseError> find_bad_indent(std::string_view text, size_t start);

// Finds a template, a bad indent or a copy-and-paste mistake on the lines between two offsets.
std::optional<ParseError> find_cause(std::string_view text, size_t from, size_t to);

}  // namespace topickeeper::spec::yaml
