#pragma once

#include "cluster/ports.h"
#include "zk/client.h"

namespace topickeeper::zk {

class ZooKeeperReader : public Reader {
 public:
  explicit ZooKeeperReader(Client& client) : client_(client) {}

  Result<State> read_cluster() override;
  Result<State> read_some(std::span<const ResourceKey> resources) override;
  Result<void> read_health(std::span<const std::string> names, State& state) override;

 private:
  Client& client_;
};

}  // namespace topickeeper::zk
