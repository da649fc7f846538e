#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/result.h"

// Names why a file is not the YAML it was meant to be, where a parser would name a symptom.
namespace topickeeper::spec::yaml {

// Ends the reading of a file. An exception, since nothing else stops yaml-cpp; parse() catches it.
struct Unreadable {
  size_t offset;
  Error error;
};

bool is_conflict_marker(std::string_view line);

// Throws at a merge-conflict marker or a control character.
void reject_damaged_text(std::string_view text);

// Whether it holds the opening of a Helm or Jinja tag.
bool holds_template(std::string_view value);
Error unrendered_template();

// The start of the line that `offset` is on.
size_t line_start(std::string_view text, size_t offset);

// A tab or a no-break space in the indent of the line that begins at `start`.
std::optional<Unreadable> find_bad_indent(std::string_view text, size_t start);

// A template, a bad indent or a leftover of pasting on the lines from one offset to another.
std::optional<Unreadable> find_cause(std::string_view text, size_t from, size_t to);

}  // namespace topickeeper::spec::yaml
