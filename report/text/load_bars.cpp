#include "report/text/load_bars.h"

#include <algorithm>

#include "base/text.h"

namespace topickeeper {
namespace {

std::string load_bar(int before, int after, int largest, Style style) {
  constexpr int width = 20;
  const auto cells = [&](int count) { return (count * width + largest - 1) / largest; };
  const int kept = cells(std::min(before, after));
  const int whole = cells(std::max(before, after));
  const std::string change(whole - kept, after > before ? '+' : '-');
  return fmt::format("{:>5} -> {:<5} {}{}{}", before, after, std::string(kept, '#'),
                     after > before ? style.green(change) : style.red(change),
                     std::string(width - whole, ' '));
}

}  // namespace

std::string load_bars(const std::vector<BrokerLoad>& loads, Style style) {
  Load largest{1, 1};
  for (const BrokerLoad& load : loads) {
    largest.replicas = std::max({largest.replicas, load.before.replicas, load.after.replicas});
    largest.leaders = std::max({largest.leaders, load.before.leaders, load.after.leaders});
  }
  std::string text = style.dim(fmt::format("  {:>6}  {:<12} {:<36} {}", "broker", "rack",
                                           "   replicas", "   leaders")) +
                     "\n";
  for (const auto& [broker, rack, live, before, after] : loads) {
    text += fmt::format("  {:>6}  {:<12} {}  {}", broker, live ? printable(rack) : "(down)",
                        load_bar(before.replicas, after.replicas, largest.replicas, style),
                        load_bar(before.leaders, after.leaders, largest.leaders, style));
    text.erase(text.find_last_not_of(' ') + 1);
    text += "\n";
  }
  return text;
}

}  // namespace topickeeper
