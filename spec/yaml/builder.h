#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "spec/diagnostic_collector.h"
#include "spec/yaml/tree.h"

namespace topickeeper::spec::yaml {

// Turns byte offsets into lines and columns. It continues from the previous offset, so increasing
// offsets take linear time in total.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  Position position_of(size_t offset);

 private:
  std::string_view text_;
  size_t offset_ = 0;
  Position position_{1, 1};
};

// Builds a Tree from a parser's events. Enforces the limits, resolves aliases and merge keys, and
// reports duplicate keys. Throws ParseError, as do the two readers below.
class Builder {
 public:
  using Anchor = size_t;  // 0 for none

  Builder(Tree& tree, DiagnosticCollector& collector)
      : tree_(tree), collector_(collector), line_counter_(tree.file->text) {}

  void scalar(Kind kind, size_t offset, std::string_view text, Anchor anchor = 0);
  void empty(size_t offset, Anchor anchor);
  void merge_key(size_t offset);
  void alias(size_t offset, Anchor anchor);
  void open(Kind kind, size_t offset, Anchor anchor = 0);
  void close();

  bool expects_key() const;

 private:
  // A finished node, with its size and depth once its aliases are expanded.
  struct SizedNode {
    Node node;
    size_t values;
    int depth;
  };

  struct OpenCollection {
    Kind kind;
    Position position;
    Anchor anchor;
    size_t first_child;
    size_t values_before;
    int depth_inside = 0;
  };

  void check_limits(size_t values, int depth, size_t offset);
  void add(const SizedNode& finished, Anchor anchor);
  std::vector<Entry> entries_from(std::span<const Node> keys_and_values);
  void report(const Node& node, Error error);

  template <typename T>
  const T* copy_to_tree(std::span<const T> values);

  Tree& tree_;
  DiagnosticCollector& collector_;
  LineCounter line_counter_;
  std::vector<OpenCollection> open_;
  std::vector<Node> children_;  // of all open collections
  std::vector<std::optional<SizedNode>> anchors_;
  size_t values_ = 0;
};

// Returns false if the text is not JSON, and then the builder must be discarded. yaml-cpp could
// read most JSON, but it rejects surrogate pairs and holds every token of the file in memory.
bool read_json(std::string_view text, Builder& builder);

void read_yaml(std::string_view text, Builder& builder);

}  // namespace topickeeper::spec::yaml
