#pragma once

#include <optional>
#include <string>

#include "spec/yaml/readers.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec::yaml::testing {

inline std::string spelled_out(const Node& node) {
  std::string text = fmt::format("({} {}:{} <{}>", static_cast<int>(node.kind()),
                                 node.position().line, node.position().column, node.text());
  for (const Node& item : node.items()) text += spelled_out(item);
  for (const auto& [key, value] : node.entries()) text += spelled_out(key) + spelled_out(value);
  return text + ")";
}

// Every node that `read` finds in the text, with its place. Nothing if it gives up.
template <typename Read>
std::optional<std::string> nodes_read_by(Read read, const std::string& text) {
  Tree tree{std::make_shared<SourceFile>(SourceFile{"t.yaml", text})};
  DiagnosticCollector collector;
  Builder builder(tree, collector);
  try {
    if (!read(tree.file->text, builder)) return std::nullopt;
  } catch (const Unreadable&) {
    return std::nullopt;
  }
  std::string nodes = collector.has_errors() ? "with errors: " : "";
  for (const Node& document : tree.documents) nodes += spelled_out(document);
  return nodes;
}

inline std::optional<std::string> read_as_plain(const std::string& text) {
  return nodes_read_by(read_plain_yaml, text);
}

inline std::optional<std::string> read_by_yaml_cpp(const std::string& text) {
  return nodes_read_by(
      [](std::string_view all, Builder& builder) {
        read_yaml(all, builder);
        return true;
      },
      text);
}

}  // namespace topickeeper::spec::yaml::testing
