#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "spec/desired.h"
#include "spec/load_request.h"
#include "spec/reading/budget.h"
#include "spec/source/file_tree.h"

namespace topickeeper {

struct LoadResult {
  Desired desired{};          // must not be applied if `diagnostics` has errors
  Diagnostics diagnostics{};  // sorted by file and position
  spec::Usage usage{};
};

// Finds and reads the manifests. Mistakes in them, and finding none, are reported as diagnostics.
// The call fails only if the tree cannot be read.
Result<LoadResult> load_manifests(const FileTree& tree, const LoadRequest& request);

// The same for the files on disk.
LoadResult load_manifests(const LoadRequest& request);

// The same for files that are already in memory, as raw bytes. It ignores `request.paths`.
LoadResult load_manifests(std::vector<SourceFile> files, const LoadRequest& request);

namespace spec {
struct ReadManifests;
}

// Loads one cluster after another, and does not read the files again for each.
class ClusterLoader {
 public:
  // As `load_manifests`. Only the cluster, and the paths that follow from it, may differ between
  // requests, and the files must stay the same.
  Result<LoadResult> load(const FileTree& tree, const LoadRequest& request);

 private:
  // By the settings that decide what is read. Null until a second cluster has the same.
  ByName<std::shared_ptr<const spec::ReadManifests>> read_;
  size_t kept_ = 0;
};

}  // namespace topickeeper
