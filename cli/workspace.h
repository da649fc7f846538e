#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "spec/load.h"
#include "spec/settings/settings.h"

namespace topickeeper {

// The flags that choose the settings and the manifests.
struct WorkspaceFlags {
  std::string settings_file;
  std::string cluster;
  std::vector<std::string> paths;
  std::vector<std::string> selectors;

  void declare_settings(Flags& flags);
  void declare_paths(Flags& flags);  // with the selector
  void declare_selector(Flags& flags);
};

// What the files on disk say, for the chosen cluster.
struct Workspace {
  LoadRequest request{};
  Settings settings{};
  Diagnostics diagnostics{};
  std::vector<std::string>
      settings_folders{};  // where the file was looked for; none if it was named

  // Whether there is a selector, or the paths are other than the manifests that the settings list.
  bool is_partial() const;
};

// Reads the settings: --settings, else the current folder's, else those of the only folder named.
Workspace open_workspace(const WorkspaceFlags& flags);

// Reads the manifests, adding to the workspace's diagnostics.
Desired load_desired(Workspace& workspace);

// The settings, for a command that reads no manifests.
Result<Settings> settings_alone(const WorkspaceFlags& flags);

}  // namespace topickeeper
