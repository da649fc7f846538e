#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topickeeper {

// Drops spaces and control characters from both ends, as Java's String.trim does.
std::string_view trim(std::string_view text);

// Keeps empty pieces, so splitting "" gives one empty piece.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> pieces, std::string_view separator);
std::string join(std::span<const int> numbers, std::string_view separator);

// "a, b, c and 7 more".
std::string join_some(std::span<const std::string> pieces, size_t most = 5);

// "1 topic", "2 topics".
std::string counted(int64_t count, std::string_view noun);

std::string lower_case(std::string_view text);

// An optional minus sign and decimal digits, and nothing else.
std::optional<int64_t> parse_integer(std::string_view text);

// `*` matches any run of characters and `?` any one.
bool matches_glob(std::string_view glob, std::string_view text);
bool matches_any_glob(std::span<const std::string> globs, std::string_view text);

// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string_view> closest_match(std::string_view word,
                                              std::span<const std::string_view> candidates);

// Returns a hint: "did you mean 'x'?" if a candidate is close, or else the list of candidates.
std::string suggest(std::string_view word, std::span<const std::string_view> candidates);

// 16 random hexadecimal digits.
std::string random_id();

// Escapes control characters, so that untrusted text cannot start a line or control a terminal.
std::string printable(std::string_view text);

}  // namespace topickeeper
