#pragma once

#include <map>
#include <set>
#include <string>

#include "cluster/coordination.h"
#include "zk/wire/connection.h"

namespace topickeeper::zk {

// Turns the watches of one connection into changes. After an error, start again with another.
class ChangeFeed {
 public:
  explicit ChangeFeed(wire::Connection& connection) : connection_(connection) {}

  // False if the server is older than 3.6, which then closes the connection.
  Result<bool> watch_recursively();

  // What older servers offer. A watch for each topic would be too many to survive a reconnect.
  Result<void> watch_child_lists();

  // Waits for the next event, which may be of no interest.
  Result<ClusterChanges> next();

 private:
  using Names = std::set<std::string>;

  Result<Names> list_and_watch(const std::string& parent);
  Result<void> compare_children(const std::string& parent, ClusterChanges& changes);
  Result<void> read_config_notice(const std::string& path, ClusterChanges& changes);
  Result<void> read_reassignment(ClusterChanges& changes);

  wire::Connection& connection_;
  std::map<std::string, Names> children_;  // only when child lists are watched
  Names reassigned_;                       // the topics in the controller's request
};

}  // namespace topickeeper::zk
