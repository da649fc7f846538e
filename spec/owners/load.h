#pragma once

#include <string>
#include <vector>

#include "spec/load.h"
#include "spec/source/search.h"

// With `owners`, each owner's manifests are found and read apart from the others', so that a
// mistake in them cannot stop another owner's. Owners that are not selected are read too, because a
// run has to know what they declare.
namespace topickeeper {

struct OwnerFiles {
  bool is_selected = true;
  std::vector<std::string> searched{};
  ManifestFiles found{};
};

// The owners that the flags and the paths of the request select, with the paths to read for each.
// Fails if a path holds no owner's manifests.
Result<ByName<OwnerFiles>> select_owner_paths(const FileTree& tree, const LoadRequest& request,
                                              const Settings& settings);

// The same, with the files that are at those paths.
Result<ByName<OwnerFiles>> find_owner_files(const FileTree& tree, const LoadRequest& request,
                                            const Settings& settings);

// The files of every owner, in the order that `load_owner_files` needs.
std::vector<std::string> paths_of(const ByName<OwnerFiles>& owners);

struct OwnerManifests : LoadResult {
  bool is_selected = true;
};

// The `desired` of an owner whose manifests have errors is empty.
ByName<OwnerManifests> load_owner_files(const ByName<OwnerFiles>& owners,
                                        std::vector<SourceFile> files, const LoadRequest& request);

}  // namespace topickeeper
