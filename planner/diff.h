#pragma once

#include <optional>
#include <vector>

#include "cluster/state.h"
#include "cluster/writes.h"
#include "spec/desired.h"
#include "spec/settings/settings.h"

namespace topickeeper {

// How one declared topic differs from the live one, before any rule or placement.
struct TopicDiff {
  const TopicSpec& spec;
  const TopicState* live = nullptr;

  bool creates = false;
  bool deletes = false;
  bool grows = false;
  bool moves = false;  // its existing replicas are not as declared
  std::vector<ConfigChange> config_changes{};

  // As they would be afterwards. A count is empty if nobody states it for a new topic.
  std::optional<int> partitions{};
  std::optional<int> replication_factor{};
  ConfigMap config{};  // left empty if nothing changes

  int live_partitions() const;
  // How many replicas each existing partition would have.
  std::vector<int> replica_counts() const;
  bool shrinks() const;
  bool changes_anything() const;

  // The manifest line that best explains a change.
  Location where_partitions() const;
  Location where_replicas() const;
  Location where_config(std::string_view key) const;
};

// The overrides that any resource should have: those declared, and the live ones that are kept.
ConfigMap wanted_config(const DesiredConfig& desired, const ConfigMap& live,
                        const Settings& settings);

// Whether existing partitions are not where, or as many times, as declared.
bool replicas_differ(const TopicSpec& spec, const Assignment& live);

TopicDiff diff_topic(const TopicSpec& spec, const State& state, const Settings& settings);

// "partitions 3 -> 6, retention.ms 5 -> 7".
std::string describe_drift(const TopicDiff& diff);

}  // namespace topickeeper
