#include "spec/settings/resolve.h"

#include "base/text.h"

namespace topickeeper {
namespace {

void warn_about_settings(const SettingsFile& file, std::string message, Diagnostics& diagnostics) {
  diagnostics.push_back({Severity::warning, whole_file(file.path), std::move(message)});
}

void warn_if_unlisted(const SettingsFile& file, const std::optional<std::string>& cluster,
                      Diagnostics& diagnostics) {
  if (!cluster) return warn_if_clusters_are_unused(file, diagnostics);
  if (file.clusters.empty() || file.clusters.contains(*cluster)) return;
  warn_about_settings(file,
                      fmt::format("'clusters' has no '{}', so only the top-level keys are used",
                                  printable(*cluster)),
                      diagnostics);
}

}  // namespace

void warn_if_clusters_are_unused(const SettingsFile& file, Diagnostics& diagnostics) {
  if (file.clusters.empty()) return;
  warn_about_settings(
      file,
      "no --cluster is given, so nothing under 'clusters' is used, not even 'protect' or 'paused'",
      diagnostics);
}

SettingsFile merge_repository_settings(SettingsFile own, SourceFile repository,
                                       const std::optional<std::string>& cluster,
                                       Diagnostics& diagnostics) {
  Settings settings = settings_for(own, cluster);
  // Parsing it on top of the daemon's values merges `defaults` by key.
  const SettingsFile file = parse_settings(std::move(repository), settings, diagnostics);
  warn_if_unlisted(own, cluster, diagnostics);
  warn_if_unlisted(file, cluster, diagnostics);
  const Settings& from_repository = settings_for(file, cluster);
  for (const SettingsKey& key : settings_keys()) {
    if (!from_repository.keys_set.contains(key.name) || key.merge(from_repository, settings))
      continue;
    warn_about_settings(
        file,
        fmt::format("'{}' is not used: the daemon keeps its own, which {}", key.name,
                    key.trust == Trust::may_tighten ? "is stricter" : "a repository cannot change"),
        diagnostics);
  }
  bool& is_complete = settings.declared_drain.is_complete;
  is_complete = (own.path.empty() || is_complete) && from_repository.declared_drain.is_complete;
  own.path = file.path;
  // Only the names of the other clusters are needed.
  for (const auto& named : file.clusters) own.clusters.try_emplace(named.first);
  settings_for(own, cluster) = std::move(settings);
  return own;
}

SettingsFile reload_own_settings(const SettingsFile& at_start, SourceFile now,
                                 const std::optional<std::string>& cluster,
                                 Diagnostics& diagnostics) {
  SettingsFile file = parse_settings(std::move(now), {}, diagnostics);
  for (const SettingsKey& key : settings_keys()) {
    if (key.trust != Trust::may_not_set) continue;
    if (!key.restore(settings_for(at_start, cluster), settings_for(file, cluster))) continue;
    warn_about_settings(
        file, fmt::format("'{}' has changed; restart the daemon to use it", key.name), diagnostics);
  }
  return file;
}

}  // namespace topickeeper
