#pragma once

#include <string>
#include <vector>

namespace topickeeper {

using Table = std::vector<std::vector<std::string>>;  // by row; the first has the headings

struct ColumnStyle {
  size_t least_width = 0;
  size_t gap = 2;
};

// Aligns the columns on the left. Cells are escaped, and an empty one shows as "-".
std::string table_text(Table table, ColumnStyle columns = {});

}  // namespace topickeeper
