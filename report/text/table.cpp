#include "report/text/table.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace topickeeper {

std::string table_text(Table table, ColumnStyle columns) {
  std::vector<size_t> widths(table.front().size(), columns.least_width);
  for (auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = row[i].empty() ? "-" : printable(row[i]);
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text;
  for (const auto& row : table) {
    for (size_t i = 0; i + 1 < row.size(); ++i)
      text += fmt::format("{:{}}", row[i], widths[i] + columns.gap);
    text += row.back() + "\n";
  }
  return text;
}

}  // namespace topickeeper
