#pragma once

#include <string>
#include <vector>

#include "reconciler/source/revision_reader.h"
#include "spec/load.h"
#include "spec/owners/load.h"
#include "spec/settings/resolve.h"

namespace topickeeper::source {

// Everything about a revision except the content of its manifests.
struct RevisionFiles {
  LoadRequest request{};
  Diagnostics diagnostics{};    // about the settings and the search
  std::string settings_text{};  // of each settings file that was read
  std::vector<std::string> files{};
  std::optional<std::string> incomplete{};  // as in `Desired`
  ByName<OwnerFiles> owners{};              // whose files are in `files`

  Settings& settings() { return settings_for(request.settings, request.cluster); }
  void warn(std::string text) { diagnostics.push_back({Severity::warning, {}, std::move(text)}); }
};

RevisionFiles start_listing(SettingsFile own, const SourceOptions& options);

// Fails only if the file cannot be read.
Result<void> add_repository_settings(const FileTree& tree, const std::string& path,
                                     RevisionFiles& listing);

// Searches the owners' manifests, or else the request's paths, or else the settings' `manifests`.
void list_manifests(const FileTree& tree, const SourceOptions& options, RevisionFiles& listing);

// Makes revisions, and remembers each owner's last good manifests.
class RevisionMaker {
 public:
  RevisionResult make(RevisionName name, std::string title, std::vector<SourceFile> files,
                      const RevisionFiles& listing);

 private:
  struct GoodManifests {
    RevisionName revision{};
    Desired desired{};
    spec::Usage usage{};
  };

  // Fails, and remembers nothing, if the result passes the limits for all owners.
  Result<void> keep_last_good(ByName<OwnerManifests>& manifests, Revision& revision);

  ByName<GoodManifests> last_good_;
};

tl::unexpected<Error> fail_in_revision(const std::string& id, const Error& problem);

}  // namespace topickeeper::source
