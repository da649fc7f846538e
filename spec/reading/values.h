#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/result.h"
#include "cluster/model.h"
#include "spec/diagnostic_collector.h"
#include "spec/reading/budget.h"
#include "spec/yaml/tree.h"

// Readers for simple values. For an invalid value, each reports an error and returns nothing.
namespace topickeeper::spec {

using yaml::Kind;
using yaml::Node;

struct Profile;

struct ReadContext {
  std::shared_ptr<const SourceFile> file;
  DiagnosticCollector& collector;
  std::span<const std::string> extra_configs{};   // globs
  std::span<const std::string> access_formats{};  // see `Settings`
  const ByName<std::shared_ptr<const Profile>>* profiles = nullptr;
  LoadBudget* budget = nullptr;      // set for manifests
  bool keeps_every_cluster = false;  // the declarations are for a ClusterIndex
  std::set<std::string, std::less<>> vendor_config_keys{};  // already warned about

  Location at(const Node& node) const {
    return {file, node.position().line, node.position().column};
  }
  void error(const Node& node, Error problem) const {
    collector.error(at(node), std::move(problem));
  }

  void spend(Counted what, size_t amount, const Node& node) const {
    budget->spend(what, amount, at(node));
  }

  // Reports the error, for a reader that then returns nothing.
  std::nullopt_t reject(const Node& node, Error problem) const {
    error(node, std::move(problem));
    return std::nullopt;
  }

  // Returns the value, or reports the error at `node`.
  template <typename T>
  std::optional<T> accept(const Node& node, Result<T> result) const {
    if (result) return std::move(*result);
    return reject(node, std::move(result.error()));
  }
};

// `expected` completes "expected ...", as in "a list of topics".
bool expect(const Node& node, Kind kind, std::string_view expected, ReadContext& context);

// Reads a scalar. An unrendered template in it is an error.
std::optional<std::string_view> read_text(const Node& node, std::string_view expected,
                                          ReadContext& context);

// The same, but `null` and `~` are read as ordinary text.
std::optional<std::string_view> read_name(const Node& node, std::string_view expected,
                                          ReadContext& context);

std::optional<bool> read_boolean(const Node& node, ReadContext& context);

std::optional<int> read_number(const Node& node, std::string_view what, int min, int max,
                               ReadContext& context);

// Returns a list's items. A single scalar is treated as a list of one.
std::span<const Node> read_list(const Node& node, std::string_view expected, ReadContext& context);

std::vector<Located<std::string>> read_names(const Node& node, std::string_view expected,
                                             ReadContext& context);

// The entries of a map of clusters, owners or profiles. There are none if it passes `max_names`.
std::span<const yaml::Entry> read_named_entries(const Node& map, std::string_view plural,
                                                ReadContext& context);

std::vector<std::string> read_globs(const Node& node, ReadContext& context);

// A scalar, or the items of a list joined with commas.
std::optional<std::string> read_config_text(const Node& node, ReadContext& context);

// Parses the raw bytes of a file that holds one document, and passes it to `read` unless the file
// is empty.
void read_document(SourceFile raw, Diagnostics& diagnostics,
                   const std::function<void(const Node&, ReadContext&)>& read);

// The same for the file at `path`, which must exist and not be empty.
void read_document_file(const std::string& path, Diagnostics& diagnostics,
                        const std::function<void(const Node&, ReadContext&)>& read);

}  // namespace topickeeper::spec
