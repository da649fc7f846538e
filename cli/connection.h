#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/environment.h"
#include "cluster/coordination.h"
#include "cluster/groups.h"
#include "kafka/admin/backend.h"

namespace topickeeper {

// Each may be empty.
struct ZooKeeperFiles {
  std::string auth{};
  std::string tls_config{};
  std::string jaas{};
};

// Exactly one of `zookeeper` and `bootstrap_server` is set.
struct ConnectRequest {
  std::string zookeeper{};
  ZooKeeperFiles zookeeper_files{};
  std::string bootstrap_server{};
  std::string command_config{};
  Duration timeout{};
  std::string store_topic{};
  std::set<BrokerId> drained{};
  std::optional<Duration> straggler_timeout{};  // how long one broker may hold up the caller
};

struct ClusterConnection {
  Backend backend{};
  Duration timeout{};
  std::string snapshot_of{};  // the cluster's name, if this is a snapshot that has one

  std::vector<std::string> warnings{};  // about the credentials' files
  // Reads the credentials' files again if they have changed. After a failure the earlier
  // credentials stay in force.
  std::function<Result<void>()> reload_credentials{};

  // For the daemon. Only ZooKeeper has these. An election also fences the writer.
  std::function<std::unique_ptr<Watcher>(WakeCallback)> watch{};
  std::function<std::shared_ptr<Election>(const std::string& owner, WakeCallback)> elect{};

  // For consumer groups and records. Over ZooKeeper, `brokers` has no bootstrap servers, and the
  // brokers are reached at the endpoints in the state.
  kafka::BackendOptions brokers{};
  std::function<Result<BrokerPorts>(const State&)> open_broker_ports{};
  std::shared_ptr<ConsumerGroups> old_consumers{};  // only over ZooKeeper

  bool uses_admin_api() const { return !brokers.bootstrap_servers.empty(); }
};

// The one place that picks a back end. Nothing is contacted until the first read.
Result<ClusterConnection> connect_to_cluster(const ConnectRequest& request,
                                             const Environment& environment);

Result<ClusterConnection> connect_to_snapshot(const std::string& path);

inline constexpr size_t max_stored_file_size = size_t{512} << 20;  // a snapshot or a saved plan
inline constexpr const char* zookeeper_auth_variable = "TOPICKEEPER_ZOOKEEPER_AUTH";

// The trimmed content of `file`, or of the variable if no file is named. Empty if neither is set.
Result<std::string> read_secret(const std::string& file, const std::string& variable,
                                const Environment& environment);

}  // namespace topickeeper
