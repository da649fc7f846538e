#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/lookup.h"
#include "cluster/load.h"

// What every kind of placement works on. Brokers are numbered as in a BrokerIndex.
namespace topickeeper::placement {

// How many replicas each broker holds. When leaders are balanced, it counts preferred leaders.
class ReplicaCounts {
 public:
  ReplicaCounts(int brokers, int topics) : load_(brokers), single_(brokers), by_topic_(topics) {}

  // Also keeps counts for this topic alone. Call it before adding any of the topic's replicas.
  void track_topic(int topic) { by_topic_[topic].resize(load_.size()); }

  void add(int topic, int broker, int replication_factor) {
    change(topic, broker, replication_factor, 1);
  }
  void remove(int topic, int broker, int replication_factor) {
    change(topic, broker, replication_factor, -1);
  }

  int load(int broker) const { return load_[broker]; }
  int of_topic(int topic, int broker) const { return by_topic_[topic][broker]; }

  // A partition's only replica has to be its leader, so these are spread evenly too.
  int single_replicas(int broker) const { return single_[broker]; }

 private:
  void change(int topic, int broker, int replication_factor, int delta) {
    load_[broker] += delta;
    if (replication_factor == 1) single_[broker] += delta;
    if (!by_topic_[topic].empty()) by_topic_[topic][broker] += delta;
  }

  std::vector<int> load_;
  std::vector<int> single_;
  std::vector<std::vector<int>> by_topic_;
};

// The brokers that hold one partition. They span as many racks as `fixed` and `eligible` permit,
// and no transfer makes that worse.
struct PartitionPlacement {
  int topic = 0;
  int partition = 0;
  int replication_factor = 0;
  int64_t bytes = 0;
  PartitionTraffic traffic{};
  std::vector<int> fixed{};
  std::vector<int> movable{};
  std::vector<int> original{};      // brokers that have the data already, and so need no copy
  std::span<const int> eligible{};  // where a movable replica may go; sorted

  bool has_replica_on(int broker) const {
    return contains(movable, broker) || contains(fixed, broker);
  }

  // How a replica's going from one broker to another changes the number of copies: by 1, 0 or -1.
  int added_copies(int from, int to) const {
    return (contains(original, from) ? 1 : 0) - (contains(original, to) ? 1 : 0);
  }
};

}  // namespace topickeeper::placement
