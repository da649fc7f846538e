#include "cluster/resources/entity_format.h"

#include <charconv>
#include <cmath>

#include "base/text.h"

namespace topickeeper::entity_format {

std::optional<double> quota_number(std::string_view text) {
  text = trim(text);
  double number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string quota_text(double number) {
  std::array<char, 400> digits{};  // enough for any double
  char* first = digits.data();
  return {first, std::to_chars(first, first + digits.size(), number, std::chars_format::fixed).ptr};
}

}  // namespace topickeeper::entity_format
