#pragma once

#include <string>
#include <vector>

#include "spec/load.h"
#include "spec/settings/settings.h"

namespace topickeeper {

// Which settings and manifests to read. A field that is empty was not given.
struct WorkspaceRequest {
  std::string settings_file{};
  std::string cluster{};
  std::vector<std::string> paths{};
  std::vector<std::string> selectors{};
};

// The files on disk that a command works with, and their settings for the chosen cluster.
struct Workspace {
  LoadRequest request{};
  Settings settings{};
  Diagnostics diagnostics{};
  // Where the settings file was searched for. Empty if the request named the file.
  std::vector<std::string> settings_folders{};

  // True if there is a selector, or if the paths differ from the manifests that the settings list.
  bool is_partial() const;

  // Changes to another cluster, without reading the settings again.
  void choose_cluster(const std::string& name);

  // Makes the run act only for these of `owners`. Fails if one is unknown. Without `owners` in the
  // settings, or without names, it does nothing.
  Result<void> select_owners(const std::set<std::string>& names);
};

// Reads the settings file that the request names. Without one, it looks in the current folder, and
// then in the request's path if there is exactly one.
Workspace open_workspace(const WorkspaceRequest& request);

// Reads the manifests, and adds their problems to the workspace's diagnostics.
Desired load_desired(Workspace& workspace);

// Stands in for `load_desired` in a run that only moves replicas. Nothing is declared, and nothing
// counts as no longer declared.
Desired load_no_manifests(Workspace& workspace);

// For a command that reads no manifests. Fails if the settings have errors or lack the cluster.
Result<Settings> load_cluster_settings(const WorkspaceRequest& request, Diagnostics& diagnostics);

}  // namespace topickeeper
