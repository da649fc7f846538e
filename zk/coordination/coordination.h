#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cluster/coordination.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// Reports changes to topics, configs, brokers and our records, but not to leaders or in-sync sets.
std::unique_ptr<Watcher> watch(const ConnectOptions& options, WakeCallback wake);

class ZooKeeperElection : public Election {
 public:
  // An ephemeral node that exists only while this term lasts. A multi that checks it cannot land
  // once another process leads, however long this one was frozen.
  virtual std::optional<std::string> fence() const = 0;
};

// Among the daemons of one `owner`, which may be empty.
std::unique_ptr<ZooKeeperElection> elect(const ConnectOptions& options, const std::string& owner,
                                         WakeCallback wake);

}  // namespace topickeeper::zk
