#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace topickeeper {
namespace {

// The number of edits between two words. Swapping two adjacent letters counts as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replace});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
    older.swap(previous);
    previous.swap(row);
  }
  return previous[b.size()];
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::string join(std::span<const int> numbers, std::string_view separator) {
  return fmt::to_string(fmt::join(numbers, separator));
}

std::string join_some(std::span<const std::string> pieces, size_t most) {
  if (pieces.size() <= most) return join(pieces, ", ");
  return fmt::format("{} and {} more", join(pieces.first(most), ", "), pieces.size() - most);
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lowered;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return number;
}

bool matches_glob(std::string_view glob, std::string_view text) {
  // Only the latest star is ever retried, which keeps the worst case quadratic.
  size_t at = 0;
  size_t star = std::string_view::npos;
  size_t retry = 0;
  for (size_t next = 0; next < text.size();) {
    if (at < glob.size() && glob[at] == '*') {
      star = at++;
      retry = next;
    } else if (at < glob.size() && (glob[at] == '?' || glob[at] == text[next])) {
      ++at;
      ++next;
    } else if (star != std::string_view::npos) {
      at = star + 1;
      next = ++retry;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', at) == std::string_view::npos;
}

bool matches_any_glob(std::span<const std::string> globs, std::string_view text) {
  return std::ranges::any_of(globs,
                             [&](const std::string& glob) { return matches_glob(glob, text); });
}

std::optional<std::string_view> closest_match(std::string_view word,
                                              std::span<const std::string_view> candidates) {
  std::optional<std::string_view> best;
  size_t distance_limit = std::clamp<size_t>(word.size() / 3, 1, 3) + 1;
  const std::string lowered = lower_case(word);
  for (const std::string_view candidate : candidates) {
    if (word.size() >= candidate.size() + distance_limit) continue;
    const size_t distance = edit_distance(lowered, lower_case(candidate));
    if (distance < distance_limit) {
      best = candidate;
      distance_limit = distance;
    }
  }
  return best;
}

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string printable(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte == '\n') {
      escaped += "\\n";
    } else if (byte < ' ' || byte == 0x7f) {
      escaped += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // the C1 controls, in UTF-8
      escaped += fmt::format("\\u{:04x}", next);
      ++i;
    } else {
      escaped += text[i];
    }
  }
  return escaped;
}

std::string suggest(std::string_view word, std::span<const std::string_view> candidates) {
  if (const auto guess = closest_match(word, candidates))
    return fmt::format("did you mean '{}'?", *guess);
  return fmt::format("choose from {}", fmt::join(candidates, ", "));
}

}  // namespace topickeeper
