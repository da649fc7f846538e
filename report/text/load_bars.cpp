#include "report/text/load_bars.h"

#include <algorithm>

#include "base/text.h"

namespace topickeeper {
namespace {

std::string bar(int before, int after, int most, Style style) {
  constexpr int width = 20;
  const auto cells = [&](int count) { return (count * width + most - 1) / most; };
  const int kept = cells(std::min(before, after));
  const int whole = cells(std::max(before, after));
  const std::string change(whole - kept, after > before ? '+' : '-');
  return fmt::format("{:>5} -> {:<5} {}{}{}", before, after, std::string(kept, '#'),
                     after > before ? style.green(change) : style.red(change),
                     std::string(width - whole, ' '));
}

}  // namespace

std::string load_bars(const std::vector<BrokerLoad>& loads, Style style) {
  Load most{1, 1};
  for (const BrokerLoad& load : loads) {
    most.replicas = std::max({most.replicas, load.before.replicas, load.after.replicas});
    most.leaders = std::max({most.leaders, load.before.leaders, load.after.leaders});
  }
  std::string text = style.dim(fmt::format("  {:>6}  {:<12} {:<36} {}", "broker", "rack",
                                           "   replicas", "   leaders")) +
                     "\n";
  for (const auto& [broker, rack, live, before, after] : loads) {
    text += fmt::format("  {:>6}  {:<12} {}  {}", broker, live ? printable(rack) : "(down)",
                        bar(before.replicas, after.replicas, most.replicas, style),
                        bar(before.leaders, after.leaders, most.leaders, style));
    text.erase(text.find_last_not_of(' ') + 1);
    text += "\n";
  }
  return text;
}

}  // namespace topickeeper
