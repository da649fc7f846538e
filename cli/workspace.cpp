#include "cli/workspace.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/terminal.h"

namespace topickeeper {
namespace {

std::string find_settings(const WorkspaceFlags& flags) {
  if (!flags.settings_file.empty()) return flags.settings_file;
  std::vector<std::filesystem::path> folders = {""};
  if (flags.paths.size() == 1) folders.emplace_back(flags.paths.front());
  std::error_code ignored;
  for (const std::filesystem::path& folder : folders) {
    for (const char* name : {"topickeeper.yaml", "topickeeper.yml"}) {
      if (std::filesystem::exists(folder / name, ignored)) return folder / name;
    }
  }
  return "";
}

}  // namespace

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
  if (!request.selectors.empty()) return true;
  const auto resolved = [](const std::vector<std::string>& paths) {
    std::set<std::filesystem::path> set;
    std::error_code ignored;
    for (const std::string& path : paths) set.insert(std::filesystem::canonical(path, ignored));
    return set;
  };
  return !request.paths.empty() && !settings.manifests.empty() &&
         resolved(request.paths) != resolved(settings.manifests);
}

Workspace open_workspace(const WorkspaceFlags& flags) {
  Workspace workspace;
  LoadRequest& request = workspace.request;
  request.paths = flags.paths;
  request.selectors = flags.selectors;
  if (const std::string path = find_settings(flags); !path.empty()) {
    request.settings = load_settings(path, workspace.diagnostics);
  }
  if (!flags.cluster.empty()) request.cluster = flags.cluster;
  const Settings* own = find_in(request.settings.clusters, flags.cluster);
  workspace.settings = own ? *own : request.settings.common;
  return workspace;
}

Desired load_desired(Workspace& workspace) {
  Loaded loaded = load_manifests(workspace.request);
  std::ranges::move(loaded.diagnostics, std::back_inserter(workspace.diagnostics));
  return std::move(loaded.desired);
}

Result<Settings> settings_alone(const WorkspaceFlags& flags) {
  const Workspace workspace = open_workspace(flags);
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
