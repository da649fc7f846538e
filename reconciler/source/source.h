#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/lookup.h"
#include "cluster/coordination.h"
#include "spec/desired.h"
#include "spec/settings/settings.h"

namespace topickeeper {

struct RevisionName {
  std::string id{};
  std::string author{};  // empty unless it is a commit
};

// The manifests at one commit, or one state of a folder, read whole and without errors. With
// `owners`, an owner whose manifests have errors keeps those of its last good revision.
struct Revision {
  std::string id{};     // the commit, or a digest of the folder's content
  std::string title{};  // the commit's subject
  Desired desired{};
  // The daemon's settings, merged with those that the repository is trusted to set. See
  // spec/settings/resolve.h.
  Settings settings{};
  std::vector<std::string> warnings{};  // for the log and the status; never holds a secret
  std::string author{};
  ByName<RevisionName> earlier{};  // for each such owner; the id is empty if it has no good one

  RevisionName name_for(const std::string& owner) const {
    return value_in(earlier, owner).value_or(RevisionName{id, author});
  }
};

struct SourceState {
  // Null at first. The pointer changes only when there is a new revision.
  std::shared_ptr<const Revision> last_good{};
  // Why the newest revision cannot be used. It never holds a secret.
  std::optional<std::string> problem{};
  std::string rejected_commit{};  // set if the problem lies in a commit
};

struct SourceOptions {
  std::string git_url{};             // or else `paths`
  std::string branch{};              // or a tag; empty for the remote's default
  std::string path{};                // within the repository
  std::vector<std::string> paths{};  // files and folders; if none, `manifests` from the settings
  SettingsFile settings{};           // the daemon's own, as read at start
  std::optional<std::string> cluster{};
  std::vector<std::string> selectors{};
  // The flags mean nothing without `owners`, so a revision that has none cannot be used.
  bool needs_owners = false;
  bool all_owners = false;
  Duration interval{};
  Duration timeout{};
  // Overrides the daemon's settings with its flags. Called on the source's thread.
  std::function<void(Settings&)> apply_flags{};
};

// Follows git or a folder on a thread of its own, and calls `WakeCallback` when its state changes.
class RevisionSource : public virtual Port {
 public:
  virtual SourceState current() const = 0;
  // Asks for an early check, as after a webhook. A burst of calls leads to one check.
  virtual void check_soon() = 0;
};

inline Error needs_owner_flag() {
  return {"the settings have 'owners', so run needs --owner or --all-owners",
          "name the owners that the repository may act for"};
}

// Fails only on options that can never work.
Result<std::unique_ptr<RevisionSource>> follow_source(SourceOptions options, WakeCallback wake);

}  // namespace topickeeper
