#pragma once

#include <map>
#include <set>
#include <string>

#include "cluster/coordination.h"
#include "zk/wire/connection.h"

namespace topickeeper::zk {

// Turns the watch events of one connection into ClusterChanges. After an error, start again with a
// new connection.
class ChangeFeed {
 public:
  explicit ChangeFeed(wire::Connection& connection) : connection_(connection) {}

  // Returns false if the server is older than 3.6. Such a server then closes the connection.
  Result<bool> watch_recursively();

  // The fallback for older servers. It watches only lists of children, because a watch on every
  // topic would be too many to restore after a reconnect.
  Result<void> watch_child_lists();

  // Waits for the next event. The result is empty if the event does not concern us.
  Result<ClusterChanges> next();

 private:
  using Names = std::set<std::string>;

  Result<Names> list_and_watch(const std::string& parent);
  Result<void> compare_children(const std::string& parent, ClusterChanges& changes);
  Result<void> read_config_notification(const std::string& path, ClusterChanges& changes);
  Result<void> read_reassignment(ClusterChanges& changes);

  wire::Connection& connection_;
  std::map<std::string, Names> children_;  // only when child lists are watched
  Names reassigned_;                       // the topics in the controller's request
};

}  // namespace topickeeper::zk
