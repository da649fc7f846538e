#pragma once

#include <memory>
#include <string>

#include "base/clock.h"
#include "cli/command.h"
#include "cluster/ports.h"
#include "spec/settings.h"

namespace topickeeper {

// The flags that say how to reach a cluster.
struct ConnectionFlags {
  std::string zookeeper;
  std::string zookeeper_auth_file;
  std::string timeout = "30s";

  void declare(Flags& flags);
};

// The ports of one cluster, and whatever they need to stay alive.
struct Connection {
  std::shared_ptr<void> transport{};
  std::unique_ptr<Reader> reader{};
  std::unique_ptr<Writer> writer{};
  Duration timeout{};
};

// The one place that picks a back end. Nothing is contacted until the first read.
Result<Connection> open_connection(const ConnectionFlags& flags, const Settings& settings);

// Reads the whole cluster, and fails if the settings pin another one.
Result<State> read_pinned_cluster(Reader& reader, const Settings& settings);

// A duration flag's value. A bare number is refused, since it could mean seconds or milliseconds.
Result<Duration> parse_duration_flag(std::string_view flag, std::string_view value);

}  // namespace topickeeper
