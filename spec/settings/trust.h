#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "spec/settings/settings.h"

// How far the daemon trusts a repository with each key of its settings file.
namespace topickeeper {

enum class Trust {
  taken,     // it uses the repository's value
  both,      // it obeys the repository's and its own, so a commit can only tighten it
  own_only,  // it uses its own, and warns if the repository's differs
};

struct TrustRule {
  Trust trust;
  // Brings in a value that the repository sets. False if the daemon's own overrules it.
  bool (*merge)(const Settings& repository, Settings& settings);
  // Sets the value back to that in `earlier`. False if it was the same.
  bool (*restore)(const Settings& earlier, Settings& settings) = nullptr;
};

struct SettingsKey : TrustRule {
  std::string_view name;
};

// Every key but `version` and `clusters`, which only give the file its shape.
std::vector<SettingsKey> settings_keys();

}  // namespace topickeeper

// The rules that the table of keys chooses from.
namespace topickeeper::spec {

using Merge = bool (*)(const Settings& repository, Settings& settings);

template <auto Member>
constexpr TrustRule taken() {
  return {Trust::taken, [](const Settings& repository, Settings& settings) {
            settings.*Member = repository.*Member;
            return true;
          }};
}

constexpr TrustRule taken(Merge merge) { return {Trust::taken, merge}; }
constexpr TrustRule both(Merge merge) { return {Trust::both, merge}; }

template <auto Member>
constexpr TrustRule own_only() {
  return {Trust::own_only,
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
