#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spec/cluster_index.h"
#include "spec/load.h"
#include "spec/reading/declarations.h"
#include "spec/selection.h"

// The two steps of a load: reading files into declarations, and selecting one cluster's.
namespace topickeeper::spec {

// Consecutive files that are read apart from the others, such as one owner's.
struct FileSet {
  size_t count = 0;
  std::vector<std::string> searched{};  // where they were found
  DiagnosticCollector collector{};
  std::optional<std::string> incomplete{};  // as in `Desired`
};

struct DeclaredSet {
  // One of these is set, unless the files hold no manifest or pass a limit.
  std::optional<Declarations> declarations{};
  std::shared_ptr<const ClusterIndex> every_cluster{};

  DiagnosticCollector collector{};
  std::optional<std::string> incomplete{};
  Usage usage{};
  ClusterLabels labels{};  // filled by `select_from`
};

// The settings of the request's cluster, or of all if it checks every cluster.
std::vector<const Settings*> settings_in_force(const LoadRequest& request);

class FileSetReader {
 public:
  enum class Clusters { requested, every };

  // `request` must outlive it.
  explicit FileSetReader(const LoadRequest& request, Clusters clusters = Clusters::requested);

  // Returns one result for each set. Each set has its own limits. If together they pass the limits
  // for all owners, every result has that error.
  std::vector<DeclaredSet> read(std::vector<SourceFile> files, std::span<const FileSet> sets) const;

 private:
  const LoadRequest& request_;
  Clusters clusters_;
  Settings settings_;  // only those that say how a file is read
};

// Takes the set's declarations, and adds the problems to the set's collector and not to the result.
// The caller has to call `check_selection`.
LoadResult select_from(DeclaredSet& set, const LoadRequest& request);

}  // namespace topickeeper::spec
