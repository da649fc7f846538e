#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "spec/diagnostic_collector.h"

// YAML and JSON as one small read-only tree, with aliases and merge keys already resolved.
namespace topickeeper::spec::yaml {

enum class Kind : uint8_t { null, scalar, list, map };

struct Position {
  int line = 0;
  int column = 0;
};

struct Entry;

// Valid only while its Tree lives. Scalars have no type: the code that reads one decides it.
class Node {
 public:
  Node(Kind kind, Position position, const void* data, size_t size)
      : data_(data), size_(static_cast<uint32_t>(size)), position_(position), kind_(kind) {}

  Kind kind() const { return kind_; }
  Position position() const { return position_; }

  // Each is empty for a node of another kind. A null's text is its source text: "null", "~" or "".
  std::string_view text() const;
  std::span<const Node> items() const;
  std::span<const Entry> entries() const;  // own keys, then merged ones; no duplicates

  // The value under `key`, or null.
  const Node* find(std::string_view key) const;

 private:
  const void* data_;
  uint32_t size_;
  Position position_;
  Kind kind_;
};

struct Entry {
  Node key;
  Node value;
};

struct Tree {
  std::shared_ptr<const SourceFile> file;
  std::vector<Node> documents{};  // without the empty ones
  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
};

// Parses a file's raw bytes. After a syntax error, only the documents before it are kept.
Tree parse(SourceFile raw, DiagnosticCollector& collector);

}  // namespace topickeeper::spec::yaml
