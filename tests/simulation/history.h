#pragma once

#include <span>

#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {

// The state of a topic, or the config of another resource, from one change until the next.
struct ResourceVersion {
  Instant since{};
  std::optional<TopicState> state{};  // empty while it does not exist
  int partitions_online = 0;
};

// Every state that the cluster has been in. Stale reads and the invariant checks both use it.
class History {
 public:
  // Call it after every change.
  void update(const FakeCluster& cluster, Instant now);
  void add_store_change(ResourceKey key) { changes_.push_back(std::move(key)); }

  // The versions that were current at `time` or later, oldest first. Never empty.
  std::span<const ResourceVersion> from(const ResourceKey& resource, Instant time) const;
  // The newest version at `time`.
  const ResourceVersion& at(const ResourceKey& resource, Instant time) const;

  const std::map<ResourceKey, std::vector<ResourceVersion>>& versions() const { return versions_; }
  // The resources that have changed, in order.
  const std::vector<ResourceKey>& changes() const { return changes_; }

 private:
  void add(const ResourceKey& resource, ResourceVersion version);

  std::map<ResourceKey, std::vector<ResourceVersion>> versions_;
  std::vector<ResourceKey> changes_;
};

}  // namespace topickeeper::testing
