#pragma once

#include <memory>
#include <set>
#include <string>

#include "base/clock.h"
#include "cluster/groups.h"
#include "cluster/ports.h"
#include "kafka/auth/security.h"

namespace topickeeper::kafka {

struct BackendOptions {
  std::string bootstrap_servers{};  // HOST:PORT[,...]
  std::shared_ptr<const Security> security{};
  Duration timeout{};
  std::string store_topic{};
  std::set<BrokerId> drained{};  // the store topic is not created on these
};

// The ports over Kafka's Admin API. Fails only on a malformed address: nothing is contacted until
// the first call.
Result<Backend> open_backend(const BackendOptions& options);

// For a cluster that is read another way. Each call asks the brokers at the endpoints in the state
// that it is given, those of the security's protocol, and only if they are that state's cluster.
std::shared_ptr<Inspector> open_inspector(const BackendOptions& options);

// The options' bootstrap servers or, with none, the state's endpoints of the security's protocol.
std::string bootstrap_servers_for(const BackendOptions& options, const State& state);

// Fails unless one of those servers answers now, as the state's cluster.
Result<BrokerPorts> open_groups(const BackendOptions& options, const State& state);

}  // namespace topickeeper::kafka
