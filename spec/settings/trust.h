#pragma once

#include <string_view>
#include <utility>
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

// The trust rules for the table of keys in settings.cpp.
namespace topickeeper::spec {

using Merge = bool (*)(const Settings& repository, Settings& settings);

template <auto Member>
constexpr TrustRule may_set() {
  return {Trust::may_set, [](const Settings& repository, Settings& settings) {
            settings.*Member = repository.*Member;
            return true;
          }};
}

constexpr TrustRule may_set(Merge merge) { return {Trust::may_set, merge}; }
constexpr TrustRule may_tighten(Merge merge) { return {Trust::may_tighten, merge}; }

template <auto Member>
constexpr TrustRule may_not_set() {
  return {Trust::may_not_set,
          [](const Settings& repository, Settings& settings) {
            return repository.*Member == settings.*Member;
          },
          [](const Settings& earlier, Settings& settings) {
            return std::exchange(settings.*Member, earlier.*Member) != earlier.*Member;
          }};
}

bool add_protected_topics(const Settings& repository, Settings& settings);
bool add_cluster_ids(const Settings& repository, Settings& settings);
bool add_policies(const Settings& repository, Settings& settings);
bool add_kafka_version(const Settings& repository, Settings& settings);
bool keep_longer_delete_wait(const Settings& repository, Settings& settings);
bool add_drain(const Settings& repository, Settings& settings);
bool add_pause(const Settings& repository, Settings& settings);

}  // namespace topickeeper::spec
