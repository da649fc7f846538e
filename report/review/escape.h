#pragma once

#include <string>
#include <string_view>

// Whoever opens a pull request chooses its names and values, so they must stay text.
namespace topickeeper::review {

// One line of valid UTF-8 in which nothing is invisible and a runner finds no workflow command.
// Cut, with "...", once it passes `most` bytes.
std::string inert_line(std::string_view text, size_t most = 2000);

// A Markdown code span, where there are no links, mentions or markup.
std::string code(std::string_view text);

// A sentence as Markdown: ordinary words as they are, and all else in code spans.
// It must not start a line.
std::string prose(std::string_view text);

}  // namespace topickeeper::review
