#pragma once

#include <string>
#include <vector>

// Lays out the parts of a comment within a limit on its size.
namespace topickeeper::review {

struct Section {
  enum class Form { list, folded_list, folded_diff };
  std::string title{};
  std::vector<std::string> entries{};  // each ends in a newline, and is kept or dropped whole
  Form form = Form::list;
};

// `head`, then as much of `sections` as fits in `limit` bytes. The last entries are dropped first.
std::string fit_sections(std::string head, const std::vector<Section>& sections, size_t limit);

}  // namespace topickeeper::review
