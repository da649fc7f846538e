#pragma once

#include <memory>
#include <string>

#include "base/clock.h"
#include "cli/command.h"
#include "cluster/coordination.h"
#include "kafka/admin/backend.h"
#include "spec/settings/settings.h"

namespace topickeeper {

// Of a snapshot or a saved plan.
inline constexpr size_t largest_stored_file = size_t{1} << 30;

// The flags that say how to reach a cluster.
struct ConnectionFlags {
  std::string zookeeper;
  std::string zookeeper_auth_file;
  std::string bootstrap_server;
  std::string command_config;
  std::string snapshot;
  std::string timeout = "30s";

  void declare(Flags& flags);
  void declare_snapshot(Flags& flags);
};

struct Connection {
  Backend backend{};
  Duration timeout{};
  std::string snapshot_of{};  // the cluster's name, if it is a snapshot that has one
  // For the daemon, where the back end has them. An election also fences the writer.
  std::function<std::unique_ptr<Watcher>(WakeCallback)> watch{};
  std::function<std::shared_ptr<Election>(const std::string& owner, WakeCallback)> elect{};
  // For groups and records. Over ZooKeeper it names no server, and there are old consumers too.
  kafka::BackendOptions brokers{};
  std::shared_ptr<ConsumerGroups> old_consumers{};
};

// The one place that picks a back end. Nothing is contacted until the first read.
Result<Connection> open_connection(const ConnectionFlags& flags, const Settings& settings);

// Reads the whole cluster, and fails if the settings pin another one.
Result<State> read_pinned_cluster(Reader& reader, const Settings& settings,
                                  const std::optional<ListingRequest>& listing = {});

// The trimmed content of `file` if that is set, else the variable. Empty if neither is.
Result<std::string> read_secret(const std::string& file, const std::string& variable);

// A duration flag's value. A bare number is refused, since it could mean seconds or milliseconds.
Result<Duration> parse_duration_flag(std::string_view flag, std::string_view value);

}  // namespace topickeeper
