#include "cli/workspace.h"

#include <algorithm>

#include "base/text.h"
#include "cli/terminal.h"
#include "spec/settings/resolve.h"
#include "spec/source/disk_tree.h"
#include "spec/source/search.h"

namespace topickeeper {

void WorkspaceFlags::declare_settings(Flags& flags) {
  flags.push_back(
      {"--settings", "FILE", "Settings file (default: topickeeper.yaml)", &settings_file, true});
  flags.push_back(
      {"--cluster", "NAME", "The cluster's name in the settings and manifests", &cluster, true});
}

void WorkspaceFlags::declare_paths(Flags& flags) {
  flags.push_back(
      {"paths", "PATH", "Manifest files, folders or - (default: from the settings)", &paths});
  declare_selector(flags);
}

void WorkspaceFlags::declare_selector(Flags& flags) {
  flags.push_back({"--selector", "LABEL=VALUE", "Read only the topics with this label (repeatable)",
                   &selectors, true});
}

bool Workspace::is_partial() const {
  return !request.selectors.empty() ||
         why_paths_are_partial(DiskTree(), request.paths, settings.manifests);
}

Workspace open_workspace(const WorkspaceFlags& flags) {
  Workspace workspace;
  LoadRequest& request = workspace.request;
  request.paths = flags.paths;
  request.selectors = flags.selectors;
  if (!flags.cluster.empty()) request.cluster = flags.cluster;
  const DiskTree tree;
  std::string path = flags.settings_file;
  if (path.empty()) {
    workspace.settings_folders = {""};
    if (flags.paths.size() == 1) workspace.settings_folders.push_back(flags.paths.front());
    path = find_settings_file(tree, workspace.settings_folders);
  }
  if (!path.empty()) request.settings = load_settings(tree, path, workspace.diagnostics);
  workspace.settings = settings_for(request.settings, request.cluster);
  return workspace;
}

Desired load_desired(Workspace& workspace) {
  const LoadRequest& request = workspace.request;
  if (!request.cluster && !request.check_every_cluster)
    warn_if_clusters_are_unused(request.settings, workspace.diagnostics);
  LoadResult loaded = load_manifests(request);
  std::ranges::move(loaded.diagnostics, std::back_inserter(workspace.diagnostics));
  return std::move(loaded.desired);
}

Result<Settings> settings_alone(const WorkspaceFlags& flags) {
  Workspace workspace = open_workspace(flags);
  if (flags.cluster.empty())
    warn_if_clusters_are_unused(workspace.request.settings, workspace.diagnostics);
  print_diagnostics(workspace.diagnostics);
  if (has_errors(workspace.diagnostics)) return fail("the settings have errors");
  const auto& clusters = workspace.request.settings.clusters;
  if (flags.cluster.empty() || clusters.contains(flags.cluster)) return workspace.settings;
  std::vector<std::string> names;
  for (const auto& [name, settings] : clusters) names.push_back(name);
  return fail(Error{fmt::format("unknown cluster '{}'", flags.cluster),
                    "the settings name " + (names.empty() ? "none" : join(names, ", "))});
}

}  // namespace topickeeper
