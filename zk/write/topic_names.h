#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "zk/client/client.h"

namespace topickeeper::zk {

// The names that a new topic must not collide with. Listing them takes as long as the cluster is
// large, so they are kept for as long as ZooKeeper's counts show that only we have added any.
class TopicNames {
 public:
  // Precondition: the client has just synced.
  Result<void> refresh(Client& client);

  // False only if it has neither a node nor a config.
  bool may_have_nodes(const std::string& name) const;

  // Takes the name for a topic about to be created, or gives the one that it collides with.
  std::optional<std::string> take(const std::string& name);

  // To be called unless all that were taken are known to have been created.
  void forget() { generations_.clear(); }

 private:
  // Tells whether a node's children have changed.
  struct Generation {
    int64_t creation = 0;
    int64_t changes = 0;

    bool operator==(const Generation&) const = default;
  };

  std::vector<Generation> generations_;  // of the topics and their configs, once all taken are made
  std::unordered_map<std::string, std::string> by_collision_key_;
  std::unordered_set<std::string> leftover_configs_;
};

}  // namespace topickeeper::zk
