#include "base/glob_index.h"

#include <algorithm>
#include <utility>

namespace topickeeper {

GlobIndex::GlobIndex(std::span<const std::string> globs) {
  sorted_.reserve(globs.size());
  for (std::string text : globs) {
    const auto both_stars = [](char a, char b) { return a == '*' && b == '*'; };
    text.erase(std::unique(text.begin(), text.end(), both_stars), text.end());
    sorted_.push_back({std::move(text), sorted_.size()});
  }
  std::ranges::sort(sorted_, {}, &Glob::text);
}

GlobIndex::Node GlobIndex::child(Node node, char next) const {
  const auto character = [&](const Glob& glob) {
    return node.depth < glob.text.size() ? static_cast<unsigned char>(glob.text[node.depth]) : -1;
  };
  const auto globs = std::span(sorted_).subspan(node.first, node.end - node.first);
  const auto found =
      std::ranges::equal_range(globs, int{static_cast<unsigned char>(next)}, {}, character);
  const size_t first = node.first + static_cast<size_t>(found.begin() - globs.begin());
  return {first, first + found.size(), node.depth + 1};
}

// A star may match nothing, so whoever reaches a node also reaches the star after it.
void GlobIndex::add_with_star(Node node, std::vector<Node>& nodes) const {
  for (; node.first != node.end; node = child(node, '*')) nodes.push_back(node);
}

std::vector<size_t> GlobIndex::matching(std::string_view name) const {
  std::vector<Node> reached;
  std::vector<Node> next;
  add_with_star({0, sorted_.size(), 0}, reached);
  const auto identity = [](const Node& node) { return std::pair(node.first, node.depth); };
  for (const char c : name) {
    next.clear();
    for (const Node& node : reached) {
      if (node.depth > 0 && sorted_[node.first].text[node.depth - 1] == '*') next.push_back(node);
      add_with_star(child(node, c), next);
      add_with_star(child(node, '?'), next);
    }
    std::ranges::sort(next, {}, identity);
    next.erase(std::ranges::unique(next, {}, identity).begin(), next.end());
    reached.swap(next);
  }
  std::vector<size_t> positions;
  for (const auto& [first, end, depth] : reached) {
    for (size_t i = first; i < end && sorted_[i].text.size() == depth; ++i)
      positions.push_back(sorted_[i].position);
  }
  std::ranges::sort(positions);
  return positions;
}

std::vector<size_t> GlobIndex::agreeing_with(std::string_view prefix) const {
  std::vector<size_t> positions;
  const auto add_all = [&](Node node) {
    for (size_t i = node.first; i < node.end; ++i) positions.push_back(sorted_[i].position);
  };
  Node node{0, sorted_.size(), 0};
  for (const char c : prefix.substr(0, prefix.find_first_of("*?"))) {
    add_all(child(node, '*'));
    add_all(child(node, '?'));
    node = child(node, c);
  }
  add_all(node);
  std::ranges::sort(positions);
  return positions;
}

}  // namespace topickeeper
