#pragma once

#include <string_view>
#include <vector>

#include "spec/settings/settings.h"

// How far the daemon trusts a repository with each key of its settings file.
namespace topickeeper {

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

}  // namespace topickeeper
