#pragma once

#include <optional>
#include <string>

#include "reconciler/source/origin.h"
#include "spec/load.h"

// What git and folders share in making a Revision.
namespace topickeeper::source {

inline const std::string settings_name = "topickeeper.yaml";

// The settings for the request's cluster.
const Settings& chosen_settings(const SettingsFile& file,
                                const std::optional<std::string>& cluster);

// The daemon's settings, with the keys that a source may set taken from its settings file.
// `paths` holds that file's `manifests`, unchecked, and is empty if it sets none.
Result<LoadRequest> request_with(std::optional<SourceFile> saved, const SourceOptions& options);

// The first error, on one line.
Error summary_of(const Diagnostics& diagnostics);

// The problem, as one of the revision `id`.
tl::unexpected<Error> fail_at(const std::string& id, const Error& problem);

Reading make_revision(std::string id, std::string title, Loaded loaded, const LoadRequest& request,
                      bool partial = false);

}  // namespace topickeeper::source
