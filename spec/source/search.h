#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/diagnostic_collector.h"
#include "spec/load.h"
#include "spec/source/file_tree.h"

// Finds the settings and the manifests in a tree. Every command uses this, on disk and in git.
namespace topickeeper {

// The settings file in the first of the folders that has one. Empty if none does.
std::string find_settings_file(const FileTree& tree, const std::vector<std::string>& folders);

// Warns if the other spelling of its name is there too.
Result<SourceFile> read_settings_file(const FileTree& tree, const std::string& path,
                                      Diagnostics& diagnostics);

// Reads and parses it. A file that cannot be read is an error among the diagnostics.
SettingsFile load_settings(const FileTree& tree, const std::string& path, Diagnostics& diagnostics);

struct ManifestFiles {
  std::vector<std::string> paths{};         // sorted, each file once, and no settings file
  std::optional<std::string> incomplete{};  // as in `Desired`
  spec::DiagnosticCollector collector{};
};

// The manifest files that `paths` name or hold. Whatever cannot be searched is an error or makes
// the result incomplete, since its topics would otherwise look undeclared. A settings file in or
// above them that the request does not use draws a warning.
ManifestFiles find_manifests(const FileTree& tree, const std::vector<std::string>& paths,
                             const LoadRequest& request);

// Why a run that is given `paths` may lack some of `manifests`. Empty if they are the same, or if
// either is empty. Completes "nothing is pruned, since ...".
std::optional<std::string> why_paths_are_partial(const FileTree& tree,
                                                 const std::vector<std::string>& paths,
                                                 const std::vector<std::string>& manifests);

}  // namespace topickeeper
