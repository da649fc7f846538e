#pragma once

#include <string>
#include <vector>

#include "spec/file_sets.h"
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

// The files of every owner, in the order that `file_sets_of` describes.
std::vector<std::string> paths_of(const ByName<OwnerFiles>& owners);

struct OwnerManifests : LoadResult {
  bool is_selected = true;
};

std::vector<spec::FileSet> file_sets_of(const ByName<OwnerFiles>& owners);

// `sets` has what was read for each owner. The `desired` of one whose manifests have errors is
// empty.
ByName<OwnerManifests> select_owner_manifests(const ByName<OwnerFiles>& owners,
                                              std::vector<spec::DeclaredSet> sets,
                                              const LoadRequest& request);

// Fails if together they pass the limits for all owners.
Result<void> check_owners_together(const ByName<OwnerManifests>& manifests);

}  // namespace topickeeper
