#include "spec/owners/load.h"

#include <map>
#include <set>

#include "base/lookup.h"
#include "base/os/files.h"
#include "spec/limits.h"
#include "spec/source/file_names.h"
#include "spec/source/globs.h"

namespace topickeeper {
namespace {

// The paths that a command names, indexed so that an owner need not look at all of them.
class GivenPaths {
 public:
  explicit GivenPaths(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) positions_.emplace(root_of(path), positions_.size());
  }

  // The positions of those that are above, at or below the root of one of `manifests`.
  std::set<size_t> near(const std::vector<std::string>& manifests) const {
    std::set<size_t> found;
    if (positions_.empty()) return found;
    for (const std::string& own : manifests) {
      const std::string root = root_of(own);
      for (auto at = positions_.lower_bound(root);
           at != positions_.end() && at->first.starts_with(root); ++at)
        found.insert(at->second);
      for (size_t slash = 0; slash != std::string::npos; slash = root.find('/', slash + 1)) {
        for (auto [at, end] = positions_.equal_range(root.substr(0, slash + 1)); at != end; ++at)
          found.insert(at->second);
      }
    }
    return found;
  }

 private:
  static std::string root_of(const std::string& path) {
    return as_whole_folder(spec::glob_root(as_whole_folder(path)));
  }

  std::multimap<std::string, size_t> positions_;
};

void check_sets_are_for_one_cluster(const std::vector<spec::DeclaredSet*>& sets) {
  spec::ClusterLabels all;
  for (const spec::DeclaredSet* set : sets) {
    for (const auto& [label, values] : set->labels) all[label].insert(values.begin(), values.end());
  }
  for (spec::DeclaredSet* set : sets) spec::check_one_cluster(set->labels, all, set->collector);
}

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
  const GivenPaths given_paths(request.paths);
  for (const auto& [name, owner] : settings.owners) {
    std::vector<std::string> named;
    for (const size_t position : given_paths.near(owner.manifests)) {
      const std::string& given = request.paths[position];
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
  size_t count = 0;
  size_t bytes = 0;
  for (auto& [name, files] : *owners) {
    files.found = search_manifests(tree, files.searched, request);
    count += files.found.paths.size();
    bytes += files.found.bytes;
    if (const auto within = check_manifest_files(count, bytes, spec::all_owners_factor); !within)
      return fail(within.error());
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

std::vector<spec::FileSet> file_sets_of(const ByName<OwnerFiles>& owners) {
  std::vector<spec::FileSet> sets;
  for (const auto& [name, own] : owners)
    sets.push_back(
        {own.found.paths.size(), own.searched, own.found.collector, own.found.incomplete});
  return sets;
}

ByName<OwnerManifests> select_owner_manifests(const ByName<OwnerFiles>& owners,
                                              std::vector<spec::DeclaredSet> sets,
                                              const LoadRequest& request) {
  ByName<OwnerManifests> loaded;
  std::vector<spec::DeclaredSet*> applied;
  for (const auto& [name, own] : owners) {
    spec::DeclaredSet& set = sets[loaded.size()];
    loaded[name] = {spec::select_from(set, request), own.is_selected};
    if (own.is_selected && !set.collector.has_errors()) applied.push_back(&set);
  }
  check_sets_are_for_one_cluster(applied);
  auto set = sets.begin();
  for (auto& [name, own] : loaded) {
    own.diagnostics = std::move((set++)->collector).sorted();
    if (has_errors(own.diagnostics)) own = {{{}, std::move(own.diagnostics)}, own.is_selected};
  }
  return loaded;
}

Result<void> check_owners_together(const ByName<OwnerManifests>& manifests) {
  spec::LoadBudget together = spec::LoadBudget::for_all_owners();
  for (const auto& [name, own] : manifests) together.add(own.usage);
  if (const auto exceeded = together.exceeded())
    return fail(Error{exceeded->message, exceeded->hint});
  return {};
}

}  // namespace topickeeper
