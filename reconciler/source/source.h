#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "cluster/coordination.h"
#include "spec/desired.h"
#include "spec/settings/settings.h"

namespace topickeeper {

// The manifests at one commit, or one state of a folder, read whole and without errors.
struct Revision {
  std::string id{};     // the commit, or a digest of the folder's content
  std::string title{};  // the commit's subject
  Desired desired{};
  // The daemon's own, and the repository's as far as each key is trusted: see
  // spec/settings/trust.h.
  Settings settings{};
  std::vector<std::string> warnings{};  // for the log and the status; never holds a secret
};

struct SourceState {
  std::shared_ptr<const Revision>
      good{};             // the same pointer until there is a new one; null at first
  std::string problem{};  // why the newest is not in force; never holds a secret
};

struct SourceOptions {
  std::string git_url{};             // or else `paths`
  std::string branch{};              // or a tag; empty for the remote's default
  std::string path{};                // within the repository
  std::vector<std::string> paths{};  // files and folders; if none, `manifests` from the settings
  SettingsFile settings{};           // the daemon's own, as read at start
  std::optional<std::string> cluster{};
  std::vector<std::string> selectors{};
  Duration interval{};
  Duration timeout{};
  // Lays the daemon's flags over its own settings. Called on the source's thread.
  std::function<void(Settings&)> apply_flags{};
};

// Follows git or a folder on a thread of its own, and calls `WakeCallback` when its state changes.
class RevisionSource : public virtual Port {
 public:
  virtual SourceState current() const = 0;
  // Looks again soon, as after a webhook. Bursts are merged.
  virtual void check_soon() = 0;
};

// Fails only on options that can never work.
Result<std::unique_ptr<RevisionSource>> follow_source(SourceOptions options, WakeCallback wake);

}  // namespace topickeeper
