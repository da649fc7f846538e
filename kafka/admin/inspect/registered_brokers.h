#pragma once

#include <map>
#include <memory>
#include <optional>

#include "cluster/state.h"
#include "kafka/admin/client.h"

namespace topickeeper::kafka {

// Reaches the brokers at the endpoints that they have registered. They are often out of reach from
// where ZooKeeper is not, so it soon gives up, and does not try again at once.
class RegisteredBrokers {
 public:
  RegisteredBrokers(std::shared_ptr<const Security> security, Duration timeout);

  // A client that has just been refreshed, for the cluster that the state was read from.
  Result<Client*> connect(const State& state);

  // The release of each live broker that can be asked.
  std::map<BrokerId, KafkaVersion> releases(const State& state);

 private:
  std::vector<Address> addresses_of(const Broker& broker) const;
  std::optional<KafkaVersion> release_before_1_0(const Broker& broker) const;

  std::shared_ptr<const Security> security_;
  Timeouts patience_;
  std::optional<Client> client_;
  Error failure_;
  Instant failed_until_{};
};

}  // namespace topickeeper::kafka
