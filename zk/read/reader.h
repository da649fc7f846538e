#pragma once

#include "cluster/ports.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

class ZooKeeperReader : public Reader {
 public:
  explicit ZooKeeperReader(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  Result<State> read_cluster() override;
  Result<State> read_listing(const ListingRequest& listing) override;
  Result<State> read_resources(std::span<const ResourceKey> resources) override;
  Result<void> read_health(std::span<const std::string> names, State& state) override;
  std::vector<std::string> list_configured_topics() override;
  std::vector<std::string> list_undeclarable() override;

 private:
  std::shared_ptr<Client> client_;
};

}  // namespace topickeeper::zk
