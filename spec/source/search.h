#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/diagnostic_collector.h"
#include "spec/load_request.h"
#include "spec/source/file_tree.h"

// Finds the settings and the manifests in a tree. Every command uses this, on disk and in git.
namespace topickeeper {

// The settings file in the first of the folders that has one. Empty if none does.
std::string find_settings_file(const FileTree& tree, const std::vector<std::string>& folders);

// Warns if the folder has both topickeeper.yaml and topickeeper.yml.
Result<SourceFile> read_settings_file(const FileTree& tree, const std::string& path,
                                      Diagnostics& diagnostics);

// Reads and parses it. A file that cannot be read is an error among the diagnostics.
SettingsFile load_settings(const FileTree& tree, const std::string& path, Diagnostics& diagnostics);

struct ManifestFiles {
  std::vector<std::string> paths{};         // sorted, each file once, and no settings file
  std::optional<std::string> incomplete{};  // as in `Desired`
  spec::DiagnosticCollector collector{};
  size_t bytes = 0;  // of `paths`, apart from pipes
};

// Fails if this many files, of this size in all, pass `factor` times the limits.
Result<void> check_manifest_files(size_t count, size_t bytes, int factor = 1);

// Finds the manifest files at or below `paths`. Anything that cannot be searched is an error or
// makes the result incomplete, since its topics would otherwise look undeclared. Warns about any
// settings file in or above `paths` that the request does not use.
ManifestFiles find_manifests(const FileTree& tree, const std::vector<std::string>& paths,
                             const LoadRequest& request);

// The same, without comparing the paths of the request with `manifests` in the settings.
ManifestFiles search_manifests(const FileTree& tree, const std::vector<std::string>& paths,
                               const LoadRequest& request);

// The value for `Desired::incomplete` if a run reads `paths` instead of `manifests`. Nothing if
// they are the same, or if either is empty.
std::optional<std::string> why_paths_are_partial(const FileTree& tree,
                                                 const std::vector<std::string>& paths,
                                                 const std::vector<std::string>& manifests);

}  // namespace topickeeper
