#include "spec/workspace.h"

#include <algorithm>
#include <iterator>

#include <fmt/ranges.h>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/owners/load.h"
#include "spec/settings/resolve.h"
#include "spec/source/disk_tree.h"
#include "spec/source/search.h"

namespace topickeeper {
namespace {

Result<void> check_cluster_name(const LoadRequest& request) {
  const auto& clusters = request.settings.clusters;
  if (!request.cluster || clusters.contains(*request.cluster)) return {};
  std::vector<std::string> names;
  names.reserve(clusters.size());
  for (const auto& [name, settings] : clusters) names.push_back(name);
  return fail(Error{fmt::format("unknown cluster '{}'", *request.cluster),
                    "the settings name " + (names.empty() ? "none" : join(names, ", "))});
}

}  // namespace

bool Workspace::is_partial() const {
  return !request.selectors.empty() ||
         why_paths_are_partial(DiskTree(), request.paths, settings.manifests);
}

void Workspace::choose_cluster(const std::string& name) {
  request.cluster = name;
  request.check_every_cluster = false;
  settings = settings_for(request.settings, request.cluster);
}

Result<void> Workspace::select_owners(const std::set<std::string>& names) {
  if (names.empty() || settings.owners.empty()) return {};
  for (const std::string& name : names) {
    if (settings.owners.contains(name)) continue;
    const auto known = keys_of(settings.owners);
    return fail(Error{fmt::format("unknown owner '{}'", name),
                      suggest(name, std::vector<std::string_view>(known.begin(), known.end()))});
  }
  settings.selected_owners = settings_for(request.settings, request.cluster).selected_owners =
      names;
  if (request.paths.empty()) return {};
  // A path that belongs to no owner at all is reported by the load.
  const auto owners = select_owner_paths(DiskTree(), request, settings);
  if (!owners ||
      std::ranges::any_of(*owners, [](const auto& owner) { return owner.second.is_selected; }))
    return {};
  return fail("{} is not among the manifests of {}", request.paths.front(),
              fmt::join(names, " or "));
}

Workspace open_workspace(const WorkspaceRequest& request) {
  Workspace workspace;
  LoadRequest& load = workspace.request;
  load.paths = request.paths;
  load.selectors = request.selectors;
  if (!request.cluster.empty()) load.cluster = request.cluster;
  const DiskTree tree;
  std::string path = request.settings_file;
  if (path.empty()) {
    workspace.settings_folders = {""};
    if (request.paths.size() == 1) workspace.settings_folders.push_back(request.paths.front());
    path = find_settings_file(tree, workspace.settings_folders);
  }
  if (!path.empty()) load.settings = load_settings(tree, path, workspace.diagnostics);
  workspace.settings = settings_for(load.settings, load.cluster);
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

Desired load_no_manifests(Workspace& workspace) {
  const LoadRequest& request = workspace.request;
  if (!request.cluster) warn_if_clusters_are_unused(request.settings, workspace.diagnostics);
  if (const auto known = check_cluster_name(request); !known)
    workspace.diagnostics.push_back({.message = known.error().message, .hint = known.error().hint});
  return {.incomplete = "this run reads no manifests"};
}

Result<Settings> load_cluster_settings(const WorkspaceRequest& request, Diagnostics& diagnostics) {
  Workspace workspace = open_workspace(request);
  std::ranges::move(workspace.diagnostics, std::back_inserter(diagnostics));
  if (request.cluster.empty()) warn_if_clusters_are_unused(workspace.request.settings, diagnostics);
  if (has_errors(diagnostics)) return fail("the settings have errors");
  return check_cluster_name(workspace.request).map([&] { return workspace.settings; });
}

}  // namespace topickeeper
