#include "reconciler/source/revision_files.h"

#include <filesystem>

#include "base/os/git.h"
#include "base/text.h"
#include "spec/owners/combine.h"
#include "spec/source/search.h"

namespace topickeeper::source {

namespace {

// It is the operator who decides for whom a repository may act.
std::optional<Error> check_owner_choice(const SourceOptions& options, RevisionFiles& listing) {
  const Settings& settings = listing.settings();
  if (settings.owners.empty() && options.needs_owners)
    return {{"the settings have no 'owners'", "--all-owners and a repeated --owner need them"}};
  if (settings.owners.empty() || options.all_owners) return std::nullopt;
  if (!settings.selected_owners) return needs_owner_flag();
  for (const std::string& name : *settings.selected_owners) {
    if (settings.owners.contains(name)) continue;
    const std::string problem = fmt::format("the settings have no owner '{}'", name);
    if (settings.run_owner().empty()) return {{problem}};
    listing.warn(problem);
  }
  return std::nullopt;
}

}  // namespace

RevisionFiles start_listing(SettingsFile own, const SourceOptions& options) {
  RevisionFiles listing{
      {.settings = std::move(own), .cluster = options.cluster, .selectors = options.selectors}};
  if (options.apply_flags) options.apply_flags(listing.settings());
  return listing;
}

Result<void> add_repository_settings(const FileTree& tree, const std::string& path,
                                     RevisionFiles& listing) {
  return read_settings_file(tree, path, listing.diagnostics).map([&](SourceFile saved) {
    LoadRequest& request = listing.request;
    listing.settings_text += saved.text;
    request.settings = merge_repository_settings(std::move(request.settings), std::move(saved),
                                                 request.cluster, listing.diagnostics);
  });
}

void list_manifests(const FileTree& tree, const SourceOptions& options, RevisionFiles& listing) {
  const LoadRequest& request = listing.request;
  const auto report = [&](const Error& error) {
    listing.diagnostics.push_back({.message = error.message, .hint = error.hint});
  };
  if (const auto problem = check_owner_choice(options, listing)) return report(*problem);
  if (!listing.settings().owners.empty()) {
    auto owners = find_owner_files(tree, request, listing.settings());
    if (!owners) return report(owners.error());
    listing.owners = std::move(*owners);
    listing.files = paths_of(listing.owners);
    return;
  }
  ManifestFiles found = find_manifests(
      tree, request.paths.empty() ? listing.settings().manifests : request.paths, request);
  std::ranges::move(std::move(found.collector).sorted(), std::back_inserter(listing.diagnostics));
  listing.files = std::move(found.paths);
  listing.incomplete = std::move(found.incomplete);
}

Result<void> RevisionMaker::keep_last_good(ByName<OwnerManifests>& manifests, Revision& revision) {
  for (auto& [owner, loaded] : manifests) {
    const GoodManifests* good = find_in(last_good_, owner);
    if (good && has_errors(loaded.diagnostics)) loaded.usage = good->usage;
  }
  if (auto within = check_owners_together(manifests); !within) return within;
  std::erase_if(last_good_, [&](const auto& kept) { return !manifests.contains(kept.first); });
  for (auto& [owner, loaded] : manifests) {
    GoodManifests& good = last_good_[owner];
    if (has_errors(loaded.diagnostics)) {
      loaded.desired = good.desired;
      revision.earlier[owner] = good.revision;
    } else {
      good = {{revision.id, revision.author}, loaded.desired, loaded.usage};
    }
  }
  return {};
}

RevisionResult RevisionMaker::make(RevisionName name, std::string title,
                                   std::vector<SourceFile> files, const RevisionFiles& listing) {
  if (has_errors(listing.diagnostics))
    return fail_in_revision(name.id, first_error(listing.diagnostics));
  const LoadRequest& request = listing.request;
  Revision revision{.id = std::move(name.id),
                    .title = std::move(title),
                    .settings = settings_for(request.settings, request.cluster),
                    .author = std::move(name.author)};
  LoadResult loaded;
  if (listing.owners.empty()) {
    loaded = load_manifests(std::move(files), request);
  } else {
    ByName<OwnerManifests> manifests = select_owner_manifests(
        listing.owners,
        spec::FileSetReader(request).read(std::move(files), file_sets_of(listing.owners)), request);
    if (const auto kept = keep_last_good(manifests, revision); !kept)
      return fail_in_revision(revision.id, kept.error());
    loaded = combine_owners(std::move(manifests), request, revision.settings);
  }
  if (has_errors(loaded.diagnostics))
    return fail_in_revision(revision.id, first_error(loaded.diagnostics));
  revision.desired = std::move(loaded.desired);
  if (listing.incomplete) revision.desired.incomplete = listing.incomplete;
  for (const Diagnostic& found : listing.diagnostics)
    revision.warnings.push_back(printable(one_line(found)));
  return std::make_shared<const Revision>(std::move(revision));
}

tl::unexpected<Error> fail_in_revision(const std::string& id, const Error& problem) {
  return fail("{}: {}", id, problem.message);
}

}  // namespace topickeeper::source
