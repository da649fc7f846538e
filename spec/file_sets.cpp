#include "spec/file_sets.h"

#include <deque>
#include <set>

#include "base/parallel.h"
#include "base/text.h"
#include "spec/formats/formats.h"
#include "spec/selection.h"
#include "spec/settings/resolve.h"

namespace topickeeper::spec {
namespace {

struct LoadedFile {
  Declarations declarations{};
  DiagnosticCollector collector{};
};

Settings reading_settings(const LoadRequest& request) {
  Settings merged{.profiles = settings_for(request.settings, request.cluster).profiles};
  std::set<std::string> extra_configs;
  std::set<std::string> access_formats;
  for (const Settings* settings : settings_in_force(request)) {
    extra_configs.insert(settings->extra_configs.begin(), settings->extra_configs.end());
    access_formats.insert(settings->access_formats.begin(), settings->access_formats.end());
  }
  merged.extra_configs.assign(extra_configs.begin(), extra_configs.end());
  merged.access_formats.assign(access_formats.begin(), access_formats.end());
  return merged;
}

void read_manifest_file(SourceFile raw, const LoadRequest& request, const Settings& settings,
                        bool keeps_every_cluster, LoadedFile& loaded) {
  loaded.declarations.files = {raw.path};
  const yaml::Tree tree = yaml::parse(std::move(raw), loaded.collector);
  ReadContext context{tree.file,
                      loaded.collector,
                      settings.extra_configs,
                      settings.access_formats,
                      &settings.profiles,
                      loaded.declarations.budget,
                      keeps_every_cluster};
  for (const Node& document : tree.documents)
    context.spend(Counted::values, count_values(document), document);
  const auto cluster = context.keeps_every_cluster ? std::nullopt : request.cluster;
  for (const Node& document : tree.documents)
    read_any_document(document, cluster, context, loaded.declarations);
}

bool holds_manifest(const Declarations& all, const LoadRequest& request) {
  return all.lists_topics || !all.topics.empty() || all.lists_entities ||
         (all.has_supporting_document && request.check_every_cluster);
}

DeclaredSet merge_files(std::span<LoadedFile> files, const FileSet& set, LoadBudget& budget,
                        const LoadRequest& request) {
  DeclaredSet merged{.collector = set.collector, .incomplete = set.incomplete};
  DiagnosticCollector& collector = merged.collector;
  for (LoadedFile& file : files) collector.merge(std::move(file.collector));
  Declarations all{&budget};
  budget.run([&] {
    for (LoadedFile& file : files) all.add(std::move(file.declarations));
    resolve_references(all, collector);
  });
  all.budget = nullptr;
  merged.usage = budget.usage();
  if (const auto exceeded = budget.exceeded()) {
    collector.error(exceeded->where, {exceeded->message, exceeded->hint});
  } else if (holds_manifest(all, request)) {
    // If there are only entities or skipped documents, that must not be taken for an empty list of
    // topics, which would prune them all.
    if (!all.lists_topics && all.topics.empty() && all.lists_entities)
      all.never_pruned = {std::string(all_topics_glob)};
    merged.declarations = std::move(all);
  } else if (!collector.has_errors()) {
    collector.error(
        {},
        {set.searched.empty() ? "no manifests found"
                              : fmt::format("no manifests found in {}", join_some(set.searched)),
         "a manifest is a .yaml, .yml or .json file; to declare no topics, write 'topics: []'"});
  }
  return merged;
}

}  // namespace

std::vector<const Settings*> settings_in_force(const LoadRequest& request) {
  const SettingsFile& file = request.settings;
  std::vector<const Settings*> in_force = {&settings_for(file, request.cluster)};
  if (request.check_every_cluster && !request.cluster) {
    for (const auto& named : file.clusters) in_force.push_back(&named.second);
  }
  return in_force;
}

FileSetReader::FileSetReader(const LoadRequest& request, Clusters clusters)
    : request_(request), clusters_(clusters), settings_(reading_settings(request)) {}

std::vector<DeclaredSet> FileSetReader::read(std::vector<SourceFile> files,
                                             std::span<const FileSet> sets) const {
  LoadBudget all_owners = LoadBudget::for_all_owners();
  std::deque<LoadBudget> budgets;
  std::vector<LoadedFile> loaded;
  loaded.reserve(files.size());
  for (const FileSet& set : sets)
    loaded.insert(loaded.end(), set.count, LoadedFile{{&budgets.emplace_back(&all_owners)}});

  const bool keeps_every_cluster = clusters_ == Clusters::every;
  constexpr size_t min_files_per_thread = 4;
  for_each_index_in_parallel(files.size(), min_files_per_thread, [&](size_t index) {
    loaded[index].declarations.budget->run([&] {
      read_manifest_file(std::move(files[index]), request_, settings_, keeps_every_cluster,
                         loaded[index]);
    });
  });

  std::span<LoadedFile> rest = loaded;
  std::vector<DeclaredSet> results;
  results.reserve(sets.size());
  for (const FileSet& set : sets) {
    DeclaredSet merged = merge_files(rest.first(set.count), set, budgets[results.size()], request_);
    if (keeps_every_cluster && merged.declarations) {
      check_cluster_names(merged.declarations->clusters, request_, merged.collector);
      merged.every_cluster = std::make_shared<ClusterIndex>(std::move(*merged.declarations));
      merged.declarations.reset();
    }
    results.push_back(std::move(merged));
    rest = rest.subspan(set.count);
  }
  return results;
}

LoadResult select_from(DeclaredSet& set, const LoadRequest& request) {
  LoadResult result{.usage = set.usage};
  if (set.every_cluster) set.declarations = set.every_cluster->on(*request.cluster);
  if (set.declarations) {
    result.desired =
        select_declarations(std::move(*set.declarations), request, set.labels, set.collector);
    check_one_cluster(set.labels, set.labels, set.collector);
    result.usage.at(static_cast<size_t>(Counted::replicas)) =
        check_total_replicas(result.desired, request, set.collector);
    if (!request.selectors.empty())
      result.desired.incomplete = "--selector picks only some of the topics";
  }
  if (set.incomplete) result.desired.incomplete = set.incomplete;
  return result;
}

}  // namespace topickeeper::spec
