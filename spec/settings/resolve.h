#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/lookup.h"
#include "spec/settings/settings.h"

// Works out the settings in force. Errors and warnings are added to `diagnostics`; the warnings
// name keys, but never their values.
namespace topickeeper {

// How far the daemon trusts a repository with a key of its settings file.
enum class Trust {
  may_set,      // the repository's value is used
  may_tighten,  // both values apply, so a commit can only make it stricter
  may_not_set,  // the daemon's value is used, with a warning if the two differ
};

struct TrustRule {
  Trust trust;
  // Merges a value that the repository sets. Returns false if the daemon's own value overrides it.
  bool (*merge)(const Settings& repository, Settings& settings);
  // Restores the value from `earlier`. Returns true if it had changed.
  bool (*restore)(const Settings& earlier, Settings& settings) = nullptr;
};

struct SettingsKey : TrustRule {
  std::string_view name;
};

// Every key except `version` and `clusters`, which are not settings themselves.
std::vector<SettingsKey> settings_keys();

// The cluster's entry, or the top-level settings if there is none.
template <typename File>  // a SettingsFile, const or not
auto& settings_for(File& file, const std::optional<std::string>& cluster) {
  auto* entry = cluster ? find_in(file.clusters, *cluster) : nullptr;
  return entry ? *entry : file.common;
}

// Merges the repository's settings for `cluster` into the daemon's own, as each key's Trust
// permits. The result has the path of the repository's file, and the cluster names of both files.
SettingsFile merge_repository_settings(SettingsFile own, SourceFile repository,
                                       const std::optional<std::string>& cluster,
                                       Diagnostics& diagnostics);

// Parses the daemon's own file again. Keys that a repository may not set keep their values from
// `at_start`.
SettingsFile reload_own_settings(const SettingsFile& at_start, SourceFile now,
                                 const std::optional<std::string>& cluster,
                                 Diagnostics& diagnostics);

// Call this when a run connects to a cluster without --cluster.
void warn_if_clusters_are_unused(const SettingsFile& file, Diagnostics& diagnostics);

}  // namespace topickeeper
