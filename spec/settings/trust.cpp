#include "spec/settings/trust.h"

#include <algorithm>

namespace topickeeper::spec {
namespace {

void add_new_names(const std::vector<std::string>& more, std::vector<std::string>& names) {
  std::set<std::string> known(names.begin(), names.end());
  for (const std::string& name : more) {
    if (known.insert(name).second) names.push_back(name);
  }
}

}  // namespace

bool add_protected_topics(const Settings& repository, Settings& settings) {
  add_new_names(repository.protect, settings.protect);
  return true;
}

bool add_cluster_ids(const Settings& repository, Settings& settings) {
  add_new_names(repository.cluster_ids, settings.cluster_ids);
  return true;
}

bool add_policies(const Settings& repository, Settings& settings) {
  std::ranges::copy(repository.policies, std::back_inserter(settings.policies));
  return true;
}

bool add_kafka_version(const Settings& repository, Settings& settings) {
  settings.repository_kafka_version = repository.kafka_version;
  return true;
}

bool keep_longer_delete_wait(const Settings& repository, Settings& settings) {
  settings.delete_after = std::max(settings.delete_after, repository.delete_after);
  return settings.delete_after == repository.delete_after;
}

bool add_drain(const Settings& repository, Settings& settings) {
  settings.drain.insert(repository.drain.begin(), repository.drain.end());
  return true;
}

bool add_pause(const Settings& repository, Settings& settings) {
  settings.paused = settings.paused || repository.paused;
  return true;
}

}  // namespace topickeeper::spec
