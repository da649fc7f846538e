#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spec/desired.h"
#include "spec/diagnostic_collector.h"

namespace topickeeper::spec {

struct Profile;

// The values that one map gives for a topic: the defaults, a profile, the topic's own entry, or an
// entry under `clusters` in one of those.
struct Layer {
  std::optional<Located<std::string>> name{};
  const Profile* profile = nullptr;
  std::optional<Presence> presence{};
  std::optional<Located<int>> partitions{};
  std::optional<Located<int>> replication_factor{};
  std::optional<Located<Assignment>> assignment{};
  std::optional<Located<std::vector<BrokerId>>> brokers{};
  ByName<Located<std::optional<std::string>>> config{};  // no value: drop the inherited key
  std::vector<Located<std::string>> ignore_configs{};
  std::vector<RuleWaiver> allow{};
  std::optional<bool> paused{};
  std::string description{};
  ByName<std::string> labels{};
  std::vector<Located<std::string>> only_on{};
};

// What a topic that inherits the layer gets a copy of, as `max_values` counts it.
size_t count_values(const Layer& layer);

// Later layers take precedence over earlier ones. Null layers are skipped.
TopicSpec merge_layers(std::span<const Layer* const> layers, DiagnosticCollector& collector);

}  // namespace topickeeper::spec
