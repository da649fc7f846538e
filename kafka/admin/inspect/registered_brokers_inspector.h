#pragma once

#include <string>

#include "kafka/admin/inspect/inspector.h"
#include "kafka/admin/inspect/registered_brokers.h"

namespace topickeeper::kafka {

// The inspector for a cluster that is read and written through ZooKeeper. It asks the brokers for
// what ZooKeeper does not hold.
class RegisteredBrokersInspector final : public Inspector {
 public:
  RegisteredBrokersInspector(std::shared_ptr<const Security> security, Duration timeout,
                             std::string store_topic)
      : brokers_(std::move(security), timeout), store_topic_(std::move(store_topic)) {}

  void read_usage(std::span<const std::string> names, State& state) override {
    admin_.read_usage(names, state);
  }
  void read_sizes(std::span<const std::string> names, State& state) override {
    admin_.read_sizes(names, state);
  }
  void read_defaults(State& state) override;
  // Precondition: the store topic exists.
  void read_store_topic(State& state) override;
  std::vector<Confirmation> confirm(std::span<const Write* const> writes,
                                    const State& stored) override;

 private:
  RegisteredBrokers brokers_;
  AdminInspector admin_{[this](const State& state) { return brokers_.connect(state); }};
  std::string store_topic_;
};

}  // namespace topickeeper::kafka
