#pragma once

#include "spec/settings/settings.h"

namespace topickeeper {

struct LoadRequest {
  // Files, folders or "-". If empty, `manifests` from the settings.
  std::vector<std::string> paths{};
  SettingsFile settings{};
  std::optional<std::string> cluster{};
  // With no `cluster`, validate for every cluster instead of requiring one. The result then has no
  // per-cluster values. Supporting documents, such as topicctl's cluster file, are accepted even if
  // there are no topics.
  bool check_every_cluster = false;
  // LABEL=VALUE. Only the topics and entities that have all of them are loaded.
  std::vector<std::string> selectors{};
  // A daemon's own settings file, if it is in the same tree. It is not reported as unused.
  std::string own_settings_path{};
};

}  // namespace topickeeper
