#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/result.h"
#include "cluster/model.h"
#include "spec/diagnostic_collector.h"
#include "spec/yaml/tree.h"

// Plain values from the tree. Each function reports what is wrong and then returns nothing.
namespace topickeeper::spec {

using yaml::Kind;
using yaml::Node;

// The file being read, and where its problems go.
struct Source {
  std::shared_ptr<const SourceFile> file;
  DiagnosticCollector& collector;
  std::span<const std::string> extra_configs{};  // globs
  ByName<bool> judged_config_keys{};             // unknown ones, and whether each may be used

  Location at(const Node& node) const {
    return {file, node.position().line, node.position().column};
  }
  void error(const Node& node, Error problem) const {
    collector.error(at(node), std::move(problem));
  }

  template <typename T>
  std::optional<T> accept(const Node& node, Result<T> result) const {
    if (result) return std::move(*result);
    error(node, std::move(result.error()));
    return std::nullopt;
  }
};

// `expected` completes "expected ...", as in "a list of topics".
bool expect(const Node& node, Kind kind, std::string_view expected, Source& source);

// Text that is meant to be used, so an unrendered template in it is an error.
std::optional<std::string_view> read_text(const Node& node, std::string_view expected,
                                          Source& source);

// The same, but `null` and `~` are words like any other.
std::optional<std::string_view> read_name(const Node& node, std::string_view expected,
                                          Source& source);

std::optional<bool> read_boolean(const Node& node, Source& source);

std::optional<int> read_number(const Node& node, std::string_view what, int least, int most,
                               Source& source);

// A list's items; a lone scalar is a list of one.
std::span<const Node> read_list(const Node& node, std::string_view expected, Source& source);

std::vector<Located<std::string>> read_names(const Node& node, std::string_view expected,
                                             Source& source);

// A scalar, or the items of a list joined with commas.
std::optional<std::string> read_config_text(const Node& node, Source& source);

// "did you mean 'x'?", or else the candidates.
std::string suggest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace topickeeper::spec
