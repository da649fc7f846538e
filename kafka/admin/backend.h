#pragma once

#include <memory>
#include <optional>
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
  std::set<BrokerId> drained{};                 // the store topic is not created on these
  std::optional<Duration> straggler_timeout{};  // see `Timeouts::straggler`
};

// Opens the Admin API back end. It connects on first use, so this fails only on a malformed
// address.
Result<Backend> open_backend(const BackendOptions& options);

// Opens an inspector for a cluster that is read through ZooKeeper. Each call connects to the broker
// endpoints in its `State` that use the configured security protocol, and checks their cluster id.
std::shared_ptr<Inspector> open_inspector(const BackendOptions& options);

// The configured bootstrap servers. If there are none, the broker endpoints in `state` that use the
// configured security protocol.
std::string bootstrap_servers_for(const BackendOptions& options, const State& state);

// Connects to `bootstrap_servers_for`. Fails unless one answers and has the cluster id in `state`.
Result<BrokerPorts> open_groups(const BackendOptions& options, const State& state);

}  // namespace topickeeper::kafka
