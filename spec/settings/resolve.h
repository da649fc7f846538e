#pragma once

#include <optional>
#include <string>

#include "base/lookup.h"
#include "spec/settings/settings.h"

// Works out the settings in force. Errors and warnings are added to `diagnostics`; the warnings
// name keys, but never their values.
namespace topickeeper {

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
