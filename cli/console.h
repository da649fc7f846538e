#pragma once

#include "cli/connection.h"
#include "cli/workspace.h"
#include "kafka/console/console.h"

namespace topickeeper {

// How a record's key is written in a line.
struct KeyFormat {
  bool shown = false;
  std::string separator = "\t";
};

enum class TopicAccess { read, write };

// The flags that `produce` and `consume` share.
struct ConsoleFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  std::string topic;
  std::string client_config;
  std::vector<std::string> properties;

  // `role` is "producer" or "consumer", and `key_switch` the property that turns keys on.
  void declare(Flags& flags, const std::string& role, const std::string& key_switch);
  Result<KeyFormat> key_format(const std::string& key_switch) const;

  // Finds the brokers, and fails unless the topic exists.
  Result<kafka::ConsoleOptions> reach_topic(TopicAccess access) const;
};

}  // namespace topickeeper
