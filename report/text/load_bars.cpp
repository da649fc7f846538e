#include "report/text/load_bars.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"

namespace topickeeper {
namespace {

constexpr int bar_width = 20;

// One figure of every broker.
struct BarColumn {
  std::string_view heading;
  std::function<std::optional<double>(const BrokerLoad&, const Load&)> figure;
  std::string (*text)(double figure);
  int text_width = 5;
  double least_full_scale = 0;
};

template <typename Member>
auto figure_in(Member Load::*member) {
  return [member](const BrokerLoad& /*broker*/, const Load& load) -> std::optional<double> {
    const std::optional<int64_t> figure = load.*member;
    return figure ? std::optional(static_cast<double>(*figure)) : std::nullopt;
  };
}

std::optional<double> disk_use_in(const BrokerLoad& broker, const Load& load) {
  return load.bytes ? Disk{*load.bytes, broker.capacity}.use() : std::nullopt;
}

std::string count_label(double count) { return std::to_string(std::llround(count)); }
std::string size_label(double bytes) { return rough_size(std::llround(bytes)); }

double largest_figure(const BarColumn& column, std::span<const BrokerLoad> loads) {
  double largest = 0;
  for (const BrokerLoad& load : loads) {
    largest = std::max({largest, column.figure(load, load.before).value_or(0),
                        column.figure(load, load.after).value_or(0)});
  }
  return largest;
}

int width_of(const BarColumn& column) { return 2 * column.text_width + 5 + bar_width; }

std::string bar_cell(const BarColumn& column, const BrokerLoad& load, double largest, Style style) {
  const auto before = column.figure(load, load.before);
  const auto after = column.figure(load, load.after);
  if (!before || !after)
    return fmt::format("{:{}}", fmt::format("{:>{}}", "unknown", column.text_width),
                       width_of(column));
  const auto cells = [&](double figure) {
    return figure > 0
               ? std::min(static_cast<int>(std::ceil(figure * bar_width / largest)), bar_width)
               : 0;
  };
  const int kept = cells(std::min(*before, *after));
  const int whole = cells(std::max(*before, *after));
  const std::string change(whole - kept, after > before ? '+' : '-');
  return fmt::format("{0:>{2}} -> {1:<{2}} {3}{4}{5}", column.text(*before), column.text(*after),
                     column.text_width, std::string(kept, '#'),
                     after > before ? style.green(change) : style.red(change),
                     std::string(bar_width - whole, ' '));
}

std::string without_padding(std::string line) { return line.erase(line.find_last_not_of(' ') + 1); }

// Empty if no column has anything to show.
std::string bar_table(std::vector<BarColumn> columns, std::span<const BrokerLoad> loads,
                      Style style) {
  const auto largest_in = [&](const BarColumn& column) { return largest_figure(column, loads); };
  std::erase_if(columns, [&](const BarColumn& column) { return largest_in(column) == 0; });
  if (columns.empty()) return "";
  const std::vector<double> largest = transformed(columns, largest_in);

  std::string heading = fmt::format("  {:>6}  {:<12} ", "broker", "rack");
  for (const BarColumn& column : columns)
    heading += fmt::format("   {:{}}", column.heading, width_of(column) - 1);
  std::string text = style.dim(without_padding(heading)) + "\n";
  for (const BrokerLoad& load : loads) {
    std::string row =
        fmt::format("  {:>6}  {:<12} ", load.broker, load.live ? printable(load.rack) : "(down)");
    for (size_t i = 0; i < columns.size(); ++i)
      row += bar_cell(columns[i], load, std::max(largest[i], columns[i].least_full_scale), style) +
             "  ";
    text += without_padding(row) + "\n";
  }
  return text;
}

}  // namespace

std::string load_bars(std::span<const BrokerLoad> loads, Style style) {
  constexpr int size_width = 9;
  const std::vector<std::vector<BarColumn>> tables = {
      {{"replicas", figure_in(&Load::replicas), count_label},
       {"preferred leaders", figure_in(&Load::leaders), count_label}},
      {{"bytes on disk", figure_in(&Load::bytes), size_label, size_width},
       {"disk use", disk_use_in, rough_percentage, 5, 1}},
      {{"bytes in a second", figure_in(&Load::bytes_in), size_label, size_width},
       {"bytes out a second", figure_in(&Load::bytes_out), size_label, size_width}},
  };
  std::string text;
  for (const auto& columns : tables) {
    const std::string table = bar_table(columns, loads, style);
    text += (text.empty() || table.empty() ? "" : "\n") + table;
  }
  return text;
}

}  // namespace topickeeper
