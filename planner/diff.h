#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/lookup.h"
#include "cluster/writes.h"
#include "planner/plan.h"
#include "spec/desired.h"
#include "spec/settings/settings.h"

namespace topickeeper {

// For messages: "'orders'", or "quota of user alice".
std::string subject_of(const ResourceKey& resource);

struct TopicDiff {
  const TopicSpec* spec = nullptr;
  const TopicState* live = nullptr;
  bool grows = false;
  bool moves = false;  // its existing replicas are not as declared

  // The values after the change. For a new topic they are empty if nothing states them.
  std::optional<int> partitions{};
  std::optional<int> replication_factor{};

  int live_partitions() const { return live ? count_of(live->assignment) : 0; }
  bool shrinks() const { return partitions && *partitions < live_partitions(); }

  // How many replicas each existing partition would have.
  std::vector<int> replica_counts() const;

  // The manifest line that best explains a change.
  Location where_partitions() const;
  Location where_replicas() const;
};

// How one declared resource differs from the live one, before rules and placement are applied.
struct ResourceDiff {
  ResourceKey resource;
  const Location& where;
  Presence presence;
  const DesiredConfig& declared;
  std::span<const RuleWaiver> allow;
  TopicDiff topic{};

  std::optional<ChangeKind> kind{};  // empty if it is already as declared
  std::optional<Error> unreadable{};
  std::vector<ConfigChange> config_changes{};
  ConfigMap config_before{};  // both are left empty if nothing changes
  ConfigMap config_after{};
  std::string_view owner{};  // that declares it; may be empty
  const EntitySpec* entity = nullptr;

  bool creates() const { return kind == ChangeKind::create; }
  bool deletes() const { return kind == ChangeKind::remove; }
  bool changes_config(std::string_view key) const;
  Location where_config(std::string_view key) const;

  std::string subject() const { return subject_of(resource); }
};

// The overrides that a resource should have: the declared ones, and the live ones that are kept.
// `ignored` holds globs of keys to keep, in addition to those that the resource lists.
ConfigMap wanted_config(const DesiredConfig& desired, const ConfigMap& live,
                        std::span<const std::string> ignored);

// Whether any existing partition has other brokers or another replication factor than declared.
bool replicas_differ(const TopicSpec& spec, const Assignment& live);

// "partitions 3 -> 6, retention.ms 5 -> 7".
std::string describe_drift(const ResourceDiff& diff);

}  // namespace topickeeper
