#include "spec/load.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/parallel.h"
#include "base/text.h"
#include "spec/formats/formats.h"
#include "spec/owners/combine.h"
#include "spec/reading/inheritance.h"
#include "spec/selection.h"
#include "spec/settings/resolve.h"
#include "spec/source/disk_tree.h"
#include "spec/source/search.h"

namespace topickeeper::spec {
namespace {

using PathList = std::vector<std::string>;

struct LoadedFile {
  Declarations declarations{};
  DiagnosticCollector collector{};
};

std::vector<const Settings*> settings_in_force(const LoadRequest& request) {
  const SettingsFile& file = request.settings;
  std::vector<const Settings*> in_force = {&settings_for(file, request.cluster)};
  if (request.check_every_cluster && !request.cluster) {
    for (const auto& named : file.clusters) in_force.push_back(&named.second);
  }
  return in_force;
}

LoadedFile read_manifest_file(SourceFile raw, const LoadRequest& request, const Settings& settings,
                              InheritanceBudget& inheritance) {
  LoadedFile loaded{{.files = {raw.path}}};
  const yaml::Tree tree = yaml::parse(std::move(raw), loaded.collector);
  ReadContext context{
      tree.file,          loaded.collector, settings.extra_configs, settings.access_formats,
      &settings.profiles, &inheritance};
  for (const Node& document : tree.documents)
    read_any_document(document, request.cluster, context, loaded.declarations);
  return loaded;
}

template <typename T>
void append_moved(std::vector<T>& all, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(all));
}

// `budgets` has one item for each file.
std::vector<LoadedFile> read_manifest_files(std::vector<SourceFile> files,
                                            const std::vector<InheritanceBudget*>& budgets,
                                            const LoadRequest& request) {
  Settings merged{.profiles = settings_for(request.settings, request.cluster).profiles};
  for (const Settings* settings : settings_in_force(request)) {
    append_moved(merged.extra_configs, settings->extra_configs);
    append_moved(merged.access_formats, settings->access_formats);
  }
  std::vector<LoadedFile> loaded_files(files.size());
  constexpr size_t min_files_per_thread = 4;
  for_each_index_in_parallel(files.size(), min_files_per_thread, [&](size_t index) {
    loaded_files[index] =
        read_manifest_file(std::move(files[index]), request, merged, *budgets[index]);
  });

  return loaded_files;
}

// Returns nothing if the files hold no manifest. `searched` is used only in that error.
std::optional<Desired> merge_files(std::span<LoadedFile> loaded_files, const LoadRequest& request,
                                   const PathList& searched, InheritanceBudget& inheritance,
                                   ClusterLabels& labels, DiagnosticCollector& collector) {
  Declarations all;
  for (LoadedFile& loaded : loaded_files) {
    all.add(std::move(loaded.declarations));
    collector.merge(std::move(loaded.collector));
  }
  resolve_references(all, inheritance, collector);
  // If there are only entities or skipped documents, that must not be taken for an empty list of
  // topics, which would prune them all.
  const bool has_topics = all.lists_topics || !all.topics.empty();
  if (!has_topics && all.lists_entities) all.never_pruned = {std::string(all_topics_glob)};
  if (has_topics || all.lists_entities ||
      (all.has_supporting_document && request.check_every_cluster)) {
    Desired desired = select_declarations(std::move(all), request, labels, collector);
    check_one_cluster(labels, labels, collector);
    if (!request.selectors.empty()) desired.incomplete = "--selector picks only some of the topics";
    return desired;
  }
  if (!collector.has_errors()) {
    collector.error(
        {},
        {searched.empty() ? "no manifests found"
                          : fmt::format("no manifests found in {}", join_some(searched)),
         "a manifest is a .yaml, .yml or .json file; to declare no topics, write 'topics: []'"});
  }
  return std::nullopt;
}

Desired load_files(std::vector<SourceFile> files, const LoadRequest& request,
                   const PathList& searched, DiagnosticCollector& collector) {
  InheritanceBudget inheritance;
  const std::vector budgets(files.size(), &inheritance);
  std::vector<LoadedFile> loaded = read_manifest_files(std::move(files), budgets, request);
  ClusterLabels labels;
  auto desired = merge_files(loaded, request, searched, inheritance, labels, collector);
  if (desired) check_selection(*desired, request, collector);
  return std::move(desired).value_or(Desired());
}

Result<LoadResult> load_owners(const FileTree& tree, const LoadRequest& request,
                               const Settings& settings) {
  auto owners = find_owner_files(tree, request, settings);
  if (!owners)
    return LoadResult{
        {}, {{.message = printable(owners.error().message), .hint = owners.error().hint}}};
  return tree.read(paths_of(*owners)).map([&](std::vector<SourceFile> files) {
    return combine_owners(load_owner_files(*owners, std::move(files), request), request, settings);
  });
}

Result<Desired> load_paths(const FileTree& tree, const PathList& paths, const LoadRequest& request,
                           DiagnosticCollector& collector) {
  ManifestFiles found = find_manifests(tree, paths, request);
  collector.merge(std::move(found.collector));
  return tree.read(found.paths).map([&](std::vector<SourceFile> files) {
    Desired desired = load_files(std::move(files), request, paths, collector);
    if (found.incomplete) desired.incomplete = std::move(found.incomplete);
    return desired;
  });
}

// `labels` has one item for each set.
void check_sets_are_for_one_cluster(std::span<FileSet> sets,
                                    std::span<const ClusterLabels> labels) {
  const auto is_applied = [](const FileSet& set) {
    return set.is_selected && !set.collector.has_errors();
  };
  ClusterLabels all;
  for (size_t i = 0; i < sets.size(); ++i) {
    if (!is_applied(sets[i])) continue;
    for (const auto& [label, values] : labels[i]) all[label].insert(values.begin(), values.end());
  }
  for (size_t i = 0; i < sets.size(); ++i) {
    if (is_applied(sets[i])) check_one_cluster(labels[i], all, sets[i].collector);
  }
}

// There are several sets only if every cluster is checked and the clusters set their own
// `manifests`.
std::vector<PathList> manifest_sets(const LoadRequest& request) {
  if (!request.paths.empty()) return {request.paths};
  std::vector<PathList> sets;
  for (const Settings* settings : settings_in_force(request)) {
    if (!settings->manifests.empty() && !contains(sets, settings->manifests))
      sets.push_back(settings->manifests);
  }
  return sets;
}

// Both lists are sorted by `key`. Where both have an item, the one already in `all` stays.
template <typename T, typename Key>
void add_missing(std::vector<T>& all, std::vector<T> more, Key key) {
  append_moved(all, std::move(more));
  std::ranges::stable_sort(all, std::less(), key);
  const auto repeats = std::ranges::unique(all, {}, key);
  all.erase(repeats.begin(), repeats.end());
}

void add_missing_declarations(Desired& desired, Desired more) {
  if (!more.incomplete) more.incomplete = desired.incomplete;
  desired.incomplete = more.incomplete;
  if (desired.topics.empty() && desired.entities.empty()) {
    desired = std::move(more);
    return;
  }
  add_missing(desired.topics, std::move(more.topics), &TopicSpec::name);
  add_missing(desired.entities, std::move(more.entities), &EntitySpec::resource);
}

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

Result<LoadResult> load_manifests(const FileTree& tree, const LoadRequest& request) {
  for (const Settings* settings : spec::settings_in_force(request)) {
    if (!settings->owners.empty()) return spec::load_owners(tree, request, *settings);
  }
  spec::DiagnosticCollector collector;
  Desired desired;
  const auto sets = spec::manifest_sets(request);
  if (sets.empty()) {
    if (!request.settings.clusters.empty())
      spec::check_selection({}, request, collector);  // reports a misspelt cluster name
    collector.error({}, {"no manifests were given",
                         "name a file or a folder, or set 'manifests' in topickeeper.yaml"});
  }
  for (const auto& paths : sets) {
    auto more = spec::load_paths(tree, paths, request, collector);
    if (!more) return fail(more.error());
    spec::add_missing_declarations(desired, std::move(*more));
  }
  return LoadResult{std::move(desired), std::move(collector).sorted()};
}

LoadResult load_manifests(const LoadRequest& request) {
  auto loaded = load_manifests(DiskTree(), request);
  if (loaded) return std::move(*loaded);
  return {{}, {{.message = printable(loaded.error().message)}}};
}

LoadResult load_manifests(std::vector<SourceFile> files, const LoadRequest& request) {
  spec::DiagnosticCollector collector;
  Desired desired = spec::load_files(std::move(files), request, {}, collector);
  return {std::move(desired), std::move(collector).sorted()};
}

std::vector<LoadResult> load_file_sets(std::vector<SourceFile> files, std::span<FileSet> sets,
                                       const LoadRequest& request) {
  // Each set has its own budget, so that one owner cannot use up another's.
  std::vector<spec::InheritanceBudget> inheritance(sets.size());
  std::vector<spec::InheritanceBudget*> budgets;
  for (size_t i = 0; i < sets.size(); ++i)
    budgets.insert(budgets.end(), sets[i].count, &inheritance[i]);
  std::vector<spec::LoadedFile> loaded =
      spec::read_manifest_files(std::move(files), budgets, request);
  std::span<spec::LoadedFile> rest = loaded;
  std::vector<LoadResult> results(sets.size());
  std::vector<spec::ClusterLabels> labels(sets.size());
  for (size_t i = 0; i < sets.size(); ++i) {
    results[i].desired = spec::merge_files(rest.first(sets[i].count), request, sets[i].searched,
                                           inheritance[i], labels[i], sets[i].collector)
                             .value_or(Desired());
    rest = rest.subspan(sets[i].count);
  }
  spec::check_sets_are_for_one_cluster(sets, labels);
  for (size_t i = 0; i < sets.size(); ++i)
    results[i].diagnostics = std::move(sets[i].collector).sorted();
  return results;
}

}  // namespace topickeeper
