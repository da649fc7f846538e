#pragma once

#include <vector>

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

}  // namespace topickeeper::placement
