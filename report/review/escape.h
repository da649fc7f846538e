#pragma once

#include <string>
#include <string_view>

// The author of a pull request chooses the names and values in a plan. These functions stop such
// text from being read as markup, a link, a mention or a workflow command.
namespace topickeeper::review {

// One line of valid UTF-8, with invisible characters and workflow commands escaped. It is cut
// short with "..." once it reaches `limit` bytes.
std::string escape_line(std::string_view text, size_t limit = 2000);

// A Markdown code span, inside which links, mentions and markup have no effect.
std::string code_span(std::string_view text);

// Leaves ordinary words as they are, and puts all others in code spans. The result must not be
// placed at the start of a line.
std::string escape_sentence(std::string_view text);

// Text that is safe within HTML elements and attributes.
std::string escape_html(std::string_view text);

// The same as `code_span`, for a place where only HTML works.
std::string html_code(std::string_view text);

}  // namespace topickeeper::review
