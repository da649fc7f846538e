#include "spec/owners/load.h"

#include "base/lookup.h"
#include "base/os/files.h"
#include "spec/source/file_names.h"
#include "spec/source/globs.h"

namespace topickeeper {
namespace {

// The part of an owner's path or glob that lies at or below `given`.
std::vector<std::string> owned_within(const FileTree& tree, const std::string& own,
                                      const std::string& given, const Settings& settings) {
  if (is_within(own, given)) return {own};
  if (is_within(given, own) || spec::is_covered_by_any({&own, 1}, given)) return {given};
  if (!spec::is_glob(own) || !spec::path_globs_overlap(own, given)) return {};
  const auto expanded = spec::expand_glob(tree, own);
  if (!expanded) return {own};  // The search reports why.
  std::vector<std::string> paths;
  for (const std::string& path : expanded->matches) {
    const bool is_searched =
        spec::has_manifest_extension(path) || tree.look_up(path).kind != FileTree::Kind::file;
    if (is_searched && spec::is_covered_by_any({&given, 1}, path) &&
        !spec::is_covered_by_any(settings.exclude, path))
      paths.push_back(path);
  }
  return paths;
}

}  // namespace

Result<ByName<OwnerFiles>> select_owner_paths(const FileTree& tree, const LoadRequest& request,
                                              const Settings& settings) {
  ByName<OwnerFiles> owners;
  std::set<std::string> unused(request.paths.begin(), request.paths.end());
  for (const auto& [name, owner] : settings.owners) {
    std::vector<std::string> named;
    for (const std::string& given : request.paths) {
      for (const std::string& own : owner.manifests) {
        const std::vector<std::string> paths = owned_within(tree, own, given, settings);
        named.insert(named.end(), paths.begin(), paths.end());
        if (!paths.empty()) unused.erase(given);
      }
    }
    const bool is_selected = settings.acts_for(name) && (request.paths.empty() || !named.empty());
    owners[name] = {is_selected, is_selected && !named.empty() ? named : owner.manifests};
  }
  if (unused.empty()) return owners;
  return fail(Error{fmt::format("{} is not among the manifests of any owner", *unused.begin()),
                    "list it under an owner's manifests in topickeeper.yaml"});
}

Result<ByName<OwnerFiles>> find_owner_files(const FileTree& tree, const LoadRequest& request,
                                            const Settings& settings) {
  auto owners = select_owner_paths(tree, request, settings);
  if (!owners) return owners;
  for (auto& [name, files] : *owners) {
    files.found = search_manifests(tree, files.searched, request);
    const std::vector<std::string>& all = settings.owners.at(name).manifests;
    if (!files.found.incomplete && files.searched != all)
      files.found.incomplete = why_paths_are_partial(tree, files.searched, all);
  }
  return owners;
}

std::vector<std::string> paths_of(const ByName<OwnerFiles>& owners) {
  std::vector<std::string> paths;
  for (const auto& [name, files] : owners)
    std::ranges::copy(files.found.paths, std::back_inserter(paths));
  return paths;
}

ByName<OwnerManifests> load_owner_files(const ByName<OwnerFiles>& owners,
                                        std::vector<SourceFile> files, const LoadRequest& request) {
  std::vector<FileSet> sets;
  for (const auto& [name, own] : owners)
    sets.push_back({own.found.paths.size(), own.searched, own.found.collector, own.is_selected});
  std::vector<LoadResult> results = load_file_sets(std::move(files), sets, request);

  ByName<OwnerManifests> loaded;
  for (const auto& [name, own] : owners) {
    LoadResult& result = results[loaded.size()];
    if (own.found.incomplete) result.desired.incomplete = own.found.incomplete;
    if (has_errors(result.diagnostics)) result.desired = {};
    loaded[name] = {std::move(result), own.is_selected};
  }
  return loaded;
}

}  // namespace topickeeper
