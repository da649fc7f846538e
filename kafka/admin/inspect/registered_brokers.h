#pragma once

#include <map>
#include <memory>
#include <optional>

#include "cluster/state.h"
#include "kafka/admin/client.h"

namespace topickeeper::kafka {

// Connects to brokers at the endpoints that they registered in ZooKeeper. Those are often
// unreachable even though ZooKeeper is reachable, so timeouts are short and failures are cached.
class RegisteredBrokers {
 public:
  RegisteredBrokers(std::shared_ptr<const Security> security, Duration timeout);

  // Returns a freshly refreshed client for the cluster that the state was read from.
  Result<Client*> connect(const State& state);

  // The release of each live broker that answers.
  std::map<BrokerId, KafkaVersion> releases(const State& state);

 private:
  std::vector<HostPort> addresses_of(const Broker& broker) const;
  std::optional<KafkaVersion> release_before_1_0(const Broker& broker) const;

  std::shared_ptr<const Security> security_;
  Timeouts timeouts_;
  std::optional<Client> client_;
  Error failure_;
  Instant failed_until_{};
};

}  // namespace topickeeper::kafka
