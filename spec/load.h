#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "spec/desired.h"
#include "spec/diagnostic_collector.h"
#include "spec/load_request.h"
#include "spec/source/file_tree.h"

namespace topickeeper {

struct LoadResult {
  Desired desired{};          // must not be applied if `diagnostics` has errors
  Diagnostics diagnostics{};  // sorted by file and position
};

// Finds and reads the manifests. Mistakes in them, and finding none, are reported as diagnostics.
// The call fails only if the tree cannot be read.
Result<LoadResult> load_manifests(const FileTree& tree, const LoadRequest& request);

// The same for the files on disk.
LoadResult load_manifests(const LoadRequest& request);

// The same for files that are already in memory, as raw bytes. It ignores `request.paths`.
LoadResult load_manifests(std::vector<SourceFile> files, const LoadRequest& request);

// Consecutive files that are read apart from the others.
struct FileSet {
  size_t count = 0;
  std::vector<std::string> searched{};  // where they were found
  spec::DiagnosticCollector collector{};
  bool is_selected = true;  // the selected sets must not be labelled for different clusters
};

// Returns one result for each set. The caller has to call `check_selection`.
std::vector<LoadResult> load_file_sets(std::vector<SourceFile> files, std::span<FileSet> sets,
                                       const LoadRequest& request);

}  // namespace topickeeper
