#pragma once

#include <span>

#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {

// A topic, or the config of any other resource, from one change until the next.
struct Version {
  Instant since{};
  std::optional<TopicState> state{};  // nothing while it does not exist
  int partitions_online = 0;
};

// All that has ever been true of a cluster. Lagging reads come from here, and so do verdicts.
class History {
 public:
  // Call it after every change.
  void record(const FakeCluster& cluster, Instant now);
  void record_change_of(ResourceKey record) { changes_.push_back(std::move(record)); }

  // The versions that were in force at `time` or later, oldest first. Never empty.
  std::span<const Version> from(const ResourceKey& resource, Instant time) const;
  // The last version of all those up to and including `time`.
  const Version& at(const ResourceKey& resource, Instant time) const;

  const std::map<ResourceKey, std::vector<Version>>& versions() const { return versions_; }
  // What has changed, in order.
  const std::vector<ResourceKey>& changes() const { return changes_; }

 private:
  void add(const ResourceKey& resource, Version version);

  std::map<ResourceKey, std::vector<Version>> versions_;
  std::vector<ResourceKey> changes_;
};

}  // namespace topickeeper::testing
