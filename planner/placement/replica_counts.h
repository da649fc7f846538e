#pragma once

#include <vector>

namespace topickeeper::placement {

// How many seats each broker holds. A seat is a replica, or a leadership when those are evened.
class Census {
 public:
  Census(int brokers, int topics) : load_(brokers), sole_(brokers), by_topic_(topics) {}

  // Only topics that may move are counted one by one. Call this before counting any of its seats.
  void follow(int topic) { by_topic_[topic].resize(load_.size()); }

  // `sole` marks a partition's only replica, which has to lead it.
  void count(int topic, int broker, bool sole, int sign) {
    load_[broker] += sign;
    if (sole) sole_[broker] += sign;
    if (!by_topic_[topic].empty()) by_topic_[topic][broker] += sign;
  }

  int load(int broker) const { return load_[broker]; }
  int sole(int broker) const { return sole_[broker]; }
  int of_topic(int topic, int broker) const { return by_topic_[topic][broker]; }

 private:
  std::vector<int> load_;
  std::vector<int> sole_;
  std::vector<std::vector<int>> by_topic_;
};

}  // namespace topickeeper::placement
