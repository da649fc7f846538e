#pragma once

#include <optional>
#include <string>

#include "spec/settings/settings.h"

// Works out the settings in force. Errors and warnings are added to `diagnostics`; the warnings
// name keys, but never their values.
namespace topickeeper {

// The cluster's entry, or the top-level settings if there is none.
const Settings& settings_for(const SettingsFile& file, const std::optional<std::string>& cluster);
Settings& settings_for(SettingsFile& file, const std::optional<std::string>& cluster);

// The daemon's own settings for `cluster`, with the repository's as far as each key is trusted. The
// result has the repository's path, and names the clusters of both files.
SettingsFile merge_repository_settings(SettingsFile own, SourceFile repository,
                                       const std::optional<std::string>& cluster,
                                       Diagnostics& diagnostics);

// The daemon's own file as it is now. The keys that only it may set stay as they were at start.
SettingsFile reload_own_settings(const SettingsFile& at_start, SourceFile now,
                                 const std::optional<std::string>& cluster,
                                 Diagnostics& diagnostics);

// For a run that reaches a cluster without naming it.
void warn_if_clusters_are_unused(const SettingsFile& file, Diagnostics& diagnostics);

}  // namespace topickeeper
