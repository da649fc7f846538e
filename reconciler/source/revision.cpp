#include "reconciler/source/revision.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::source {

const Settings& chosen_settings(const SettingsFile& file,
                                const std::optional<std::string>& cluster) {
  const Settings* entry = cluster ? find_in(file.clusters, *cluster) : nullptr;
  return entry ? *entry : file.common;
}

Result<LoadRequest> request_with(std::optional<SourceFile> saved, const SourceOptions& options) {
  Settings settings = chosen_settings(options.settings, options.cluster);
  LoadRequest request{
      .settings = options.settings, .cluster = options.cluster, .selectors = options.selectors};
  request.settings.path.clear();
  if (!saved) return request;

  // Reading the file over the daemon's values leaves those that it does not set.
  Settings beneath = settings;
  beneath.manifests.clear();
  Diagnostics diagnostics;
  const SettingsFile file = parse_settings(std::move(*saved), beneath, diagnostics);
  if (has_errors(diagnostics)) return fail(summary_of(diagnostics));

  const Settings& theirs = chosen_settings(file, options.cluster);
  if (!theirs.manifests.empty()) settings.manifests = theirs.manifests;
  settings.defaults = theirs.defaults;
  settings.ignore_configs = theirs.ignore_configs;
  settings.extra_configs = theirs.extra_configs;
  settings.drain.insert(theirs.drain.begin(), theirs.drain.end());
  settings.paused = settings.paused || theirs.paused;

  request.paths = theirs.manifests;
  request.settings.path = file.path;
  request.settings.common = settings;
  // Of the other clusters only the names matter.
  for (auto& named : request.settings.clusters) named.second = settings;
  for (const auto& named : file.clusters) request.settings.clusters.emplace(named.first, settings);
  return request;
}

Error summary_of(const Diagnostics& diagnostics) {
  const Diagnostic& first = *std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  std::string line = first.where.file ? to_string(first.where) + ": " : "";
  line += first.message;
  if (!first.hint.empty()) line += "; " + first.hint;
  const auto others = std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) - 1;
  if (others > 0) line += fmt::format(" (and {})", counted(others, "more error"));
  return {line};
}

tl::unexpected<Error> fail_at(const std::string& id, const Error& problem) {
  return fail("{}: {}", id, problem.message);
}

Reading make_revision(std::string id, std::string title, Loaded loaded, const LoadRequest& request,
                      bool partial) {
  if (has_errors(loaded.diagnostics)) return fail_at(id, summary_of(loaded.diagnostics));
  return std::make_shared<const Revision>(
      Revision{std::move(id),
               std::move(title),
               std::move(loaded.desired),
               chosen_settings(request.settings, request.cluster),
               {},
               partial});
}

}  // namespace topickeeper::source
