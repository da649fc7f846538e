#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "zk/client/client.h"

namespace topickeeper::zk {

// The topic names that are in use, for checking one batch of creates.
class TopicNames {
 public:
  static Result<TopicNames> read(Client& client);

  // False if the name has neither a topic node nor a config node, so there is nothing to read.
  bool may_have_nodes(const std::string& name) const;

  // Reserves the name for a new topic, or returns the other name that it collides with.
  std::optional<std::string> reserve(const std::string& name);

 private:
  std::unordered_map<std::string, std::string> by_collision_key_;
  std::vector<std::string> configured_;  // sorted; a config can outlive its topic
};

}  // namespace topickeeper::zk
