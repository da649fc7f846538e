#include "spec/load.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "base/text.h"
#include "spec/file_sets.h"
#include "spec/owners/combine.h"
#include "spec/selection.h"
#include "spec/settings/resolve.h"
#include "spec/source/disk_tree.h"
#include "spec/source/search.h"

namespace topickeeper::spec {

struct ReadManifests {
  std::vector<DeclaredSet> sets{};  // one, or one for each owner
  ByName<OwnerFiles> owners{};
  std::optional<Error> problem{};  // with the owners' paths
};

namespace {

using PathList = std::vector<std::string>;

Result<ReadManifests> read_owners_manifests(const FileTree& tree, const LoadRequest& request,
                                            const Settings& settings, const FileSetReader& reader) {
  auto owners = find_owner_files(tree, request, settings);
  if (!owners) return ReadManifests{.problem = owners.error()};
  auto files = tree.read(paths_of(*owners));
  if (!files) return fail(files.error());
  return ReadManifests{reader.read(std::move(*files), file_sets_of(*owners)), std::move(*owners)};
}

LoadResult select_for_owners(std::vector<DeclaredSet> sets, const ReadManifests& read,
                             const LoadRequest& request, const Settings& settings) {
  const auto refuse = [](const Error& problem) {
    return LoadResult{{}, {{.message = printable(problem.message), .hint = problem.hint}}};
  };
  if (read.problem) return refuse(*read.problem);
  ByName<OwnerManifests> manifests = select_owner_manifests(read.owners, std::move(sets), request);
  if (const auto within = check_owners_together(manifests); !within) return refuse(within.error());
  return combine_owners(std::move(manifests), request, settings);
}

Result<ReadManifests> read_manifests_at(const FileTree& tree, const PathList& paths,
                                        const LoadRequest& request, const FileSetReader& reader) {
  ManifestFiles found = find_manifests(tree, paths, request);
  const FileSet set{found.paths.size(), paths, std::move(found.collector), found.incomplete};
  return tree.read(found.paths).map([&](std::vector<SourceFile> files) {
    return ReadManifests{reader.read(std::move(files), {&set, 1})};
  });
}

Desired select_and_check(DeclaredSet set, const LoadRequest& request,
                         DiagnosticCollector& collector) {
  Desired desired = select_from(set, request).desired;
  if (set.declarations) check_selection(desired, request, set.collector);
  collector.merge(std::move(set.collector));
  return desired;
}

LoadResult select_only_set(DeclaredSet set, const LoadRequest& request) {
  DiagnosticCollector collector;
  Desired desired = select_and_check(std::move(set), request, collector);
  return {std::move(desired), std::move(collector).sorted()};
}

// There are several sets only if every cluster is checked and the clusters set their own
// `manifests`.
std::vector<PathList> manifest_sets(const LoadRequest& request) {
  if (!request.paths.empty()) return {request.paths};
  std::vector<PathList> sets;
  std::set<PathList> seen;
  for (const Settings* settings : settings_in_force(request)) {
    if (!settings->manifests.empty() && seen.insert(settings->manifests).second)
      sets.push_back(settings->manifests);
  }
  return sets;
}

// What any of several sets declares. Where two declare a resource, the first counts.
class DesiredUnion {
 public:
  void add(Desired more) {
    if (!more.incomplete) more.incomplete = all_.incomplete;
    if (all_.topics.empty() && all_.entities.empty()) {
      all_ = std::move(more);
      return;
    }
    all_.incomplete = more.incomplete;
    if (keys_.empty()) all_.for_each([&](const auto& spec) { keys_.insert(key_of(spec)); });
    add_missing(more.topics, all_.topics);
    add_missing(more.entities, all_.entities);
  }

  Desired result() && {
    if (!keys_.empty()) {
      std::ranges::sort(all_.topics, {}, &TopicSpec::name);
      std::ranges::sort(all_.entities, std::less(), &EntitySpec::resource);
    }
    return std::move(all_);
  }

 private:
  template <typename Spec>
  void add_missing(std::vector<Spec>& more, std::vector<Spec>& all) {
    for (Spec& spec : more) {
      if (keys_.insert(key_of(spec)).second) all.push_back(std::move(spec));
    }
  }

  Desired all_;
  std::set<ResourceKey> keys_;  // empty until a second set is added
};

// Equal for the clusters that read the same files in the same way.
std::string reading_key(const LoadRequest& request, const Settings& settings) {
  std::string key = fmt::format("{} {} {} {} {}", request.paths, settings.manifests,
                                settings.exclude, settings.extra_configs, settings.access_formats);
  for (const auto& [name, owner] : settings.owners)
    key += fmt::format(" {}", std::pair(name, owner.manifests));
  return key;
}

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

Result<LoadResult> load_manifests(const FileTree& tree, const LoadRequest& request) {
  const spec::FileSetReader reader(request);
  for (const Settings* settings : spec::settings_in_force(request)) {
    if (settings->owners.empty()) continue;
    auto read = spec::read_owners_manifests(tree, request, *settings, reader);
    if (!read) return fail(read.error());
    return spec::select_for_owners(std::move(read->sets), *read, request, *settings);
  }
  spec::DiagnosticCollector collector;
  spec::DesiredUnion desired;
  const auto sets = spec::manifest_sets(request);
  if (sets.empty()) {
    if (!request.settings.clusters.empty())
      spec::check_selection({}, request, collector);  // reports a misspelt cluster name
    collector.error({}, {"no manifests were given",
                         "name a file or a folder, or set 'manifests' in topickeeper.yaml"});
  }
  for (const auto& paths : sets) {
    auto read = spec::read_manifests_at(tree, paths, request, reader);
    if (!read) return fail(read.error());
    desired.add(spec::select_and_check(std::move(read->sets.front()), request, collector));
  }
  return LoadResult{std::move(desired).result(), std::move(collector).sorted()};
}

LoadResult load_manifests(const LoadRequest& request) {
  auto loaded = load_manifests(DiskTree(), request);
  if (loaded) return std::move(*loaded);
  return {{}, {{.message = printable(loaded.error().message)}}};
}

LoadResult load_manifests(std::vector<SourceFile> files, const LoadRequest& request) {
  const spec::FileSet set{files.size()};
  auto sets = spec::FileSetReader(request).read(std::move(files), {&set, 1});
  return spec::select_only_set(std::move(sets.front()), request);
}

Result<LoadResult> ClusterLoader::load(const FileTree& tree, const LoadRequest& request) {
  constexpr size_t max_kept = 8;
  const Settings& settings = settings_for(request.settings, request.cluster);
  const auto& paths = request.paths.empty() ? settings.manifests : request.paths;
  if (kept_ > max_kept) *this = {};
  const auto [entry, is_first] = read_.try_emplace(spec::reading_key(request, settings));
  if (is_first || !request.cluster || (paths.empty() && settings.owners.empty()))
    return load_manifests(tree, request);
  if (!entry->second) {
    const spec::FileSetReader reader(request, spec::FileSetReader::Clusters::every);
    auto read = settings.owners.empty()
                    ? spec::read_manifests_at(tree, paths, request, reader)
                    : spec::read_owners_manifests(tree, request, settings, reader);
    if (!read) return fail(read.error());
    entry->second = std::make_shared<const spec::ReadManifests>(std::move(*read));
    ++kept_;
  }
  const spec::ReadManifests& read = *entry->second;
  if (settings.owners.empty()) return spec::select_only_set(read.sets.front(), request);
  return spec::select_for_owners(read.sets, read, request, settings);
}

}  // namespace topickeeper
