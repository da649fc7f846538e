#pragma once

#include <string>
#include <vector>

namespace topickeeper::review {

struct Section {
  enum class Form { list, folded_list, folded_diff };

  std::string title{};
  std::vector<std::string> entries{};  // each is whole lines, and is kept or dropped as one
  Form form = Form::list;
};

// `head`, then as much of `sections` as fits in `limit` bytes. The last entries are dropped first.
std::string fitted(std::string head, const std::vector<Section>& sections, size_t limit);

}  // namespace topickeeper::review
