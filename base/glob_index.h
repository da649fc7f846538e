#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topickeeper {

// Finds which of many globs match a name, without trying each. Globs are as for `matches_glob`.
// Results are positions in the list that the index was made from, in ascending order.
class GlobIndex {
 public:
  explicit GlobIndex(std::span<const std::string> globs = {});

  std::vector<size_t> matching(std::string_view name) const;

  // The globs that agree with `prefix` up to the first wildcard of either.
  std::vector<size_t> agreeing_with(std::string_view prefix) const;

 private:
  struct Glob {
    std::string text;
    size_t position;
  };

  // A node of the trie that the sorted list forms: the globs that share `depth` characters.
  struct Node {
    size_t first;
    size_t end;
    size_t depth;
  };

  Node child(Node node, char next) const;
  void add_with_star(Node node, std::vector<Node>& nodes) const;

  std::vector<Glob> sorted_;
};

}  // namespace topickeeper
