#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cluster/coordination.h"
#include "zk/types.h"

namespace topickeeper::zk {

// Reports changes to topics, configs, brokers and store entries, but not to leaders or in-sync
// replicas.
std::unique_ptr<Watcher> watch(const ConnectOptions& options, WakeCallback wake);

class ZooKeeperElection : public Election {
 public:
  // The path of an ephemeral node that exists only during this term. A multi that checks it fails
  // once another process leads, however long this process was paused.
  virtual std::optional<std::string> fence() const = 0;
};

// Joins the election among the daemons that have the same `owner`, which may be empty.
std::unique_ptr<ZooKeeperElection> elect(const ConnectOptions& options, const std::string& owner,
                                         WakeCallback wake);

}  // namespace topickeeper::zk
