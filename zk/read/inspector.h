#pragma once

#include <memory>
#include <string>

#include "cluster/ports.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// Combines what ZooKeeper knows with what the `brokers` inspector finds out. That one finds nothing
// if the brokers cannot be reached.
class ZooKeeperInspector final : public Inspector {
 public:
  ZooKeeperInspector(std::shared_ptr<Client> client, std::shared_ptr<Inspector> brokers,
                     std::string store_topic)
      : client_(std::move(client)),
        brokers_(std::move(brokers)),
        store_topic_(std::move(store_topic)) {}

  void read_usage(std::span<const std::string> names, State& state) override;
  void read_sizes(std::span<const std::string> names, State& state) override {
    brokers_->read_sizes(names, state);
  }
  void read_defaults(State& state) override;
  void read_store_topic(State& state) override;
  std::vector<Confirmation> confirm(std::span<const Write* const> writes,
                                    const State& stored) override {
    return brokers_->confirm(writes, stored);
  }

 private:
  std::shared_ptr<Client> client_;
  std::shared_ptr<Inspector> brokers_;
  std::string store_topic_;
};

}  // namespace topickeeper::zk
