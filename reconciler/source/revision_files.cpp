#include "reconciler/source/revision_files.h"

#include <filesystem>

#include "base/os/git.h"
#include "base/text.h"
#include "spec/source/search.h"

namespace topickeeper::source {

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

void list_manifests(const FileTree& tree, RevisionFiles& listing) {
  const LoadRequest& request = listing.request;
  ManifestFiles found = find_manifests(
      tree, request.paths.empty() ? listing.settings().manifests : request.paths, request);
  std::ranges::move(std::move(found.collector).sorted(), std::back_inserter(listing.diagnostics));
  listing.files = std::move(found.paths);
  listing.incomplete = std::move(found.incomplete);
}

RevisionResult make_revision(std::string id, std::string title, std::vector<SourceFile> files,
                             const RevisionFiles& listing) {
  if (has_errors(listing.diagnostics))
    return fail_in_revision(id, first_error(listing.diagnostics));
  const LoadRequest& request = listing.request;
  LoadResult loaded = load_manifests(std::move(files), request);
  if (has_errors(loaded.diagnostics)) return fail_in_revision(id, first_error(loaded.diagnostics));
  Revision revision{std::move(id), std::move(title), std::move(loaded.desired),
                    settings_for(request.settings, request.cluster)};
  if (listing.incomplete) revision.desired.incomplete = listing.incomplete;
  for (const Diagnostic& found : listing.diagnostics)
    revision.warnings.push_back(printable(one_line(found)));
  return std::make_shared<const Revision>(std::move(revision));
}

bool is_within(const std::string& path, const std::string& folder) {
  const auto normal = [](const std::string& name) {
    return (std::filesystem::path(".") / name / "").lexically_normal();
  };
  const std::string relative = normal(path).lexically_relative(normal(folder));
  return !relative.empty() && path_within_tree(relative);
}

std::string one_line(const Diagnostic& diagnostic) {
  std::string line = diagnostic.where.path().empty() ? "" : to_string(diagnostic.where) + ": ";
  line += diagnostic.message;
  return diagnostic.hint.empty() ? line : line + "; " + diagnostic.hint;
}

Error first_error(const Diagnostics& diagnostics) {
  std::string line =
      one_line(*std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity));
  const auto others = std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) - 1;
  if (others > 0) line += fmt::format(" (and {})", counted(others, "more error"));
  return {line};
}

tl::unexpected<Error> fail_in_revision(const std::string& id, const Error& problem) {
  return fail("{}: {}", id, problem.message);
}

}  // namespace topickeeper::source
