#pragma once

#include <string>
#include <vector>

#include "cli/common_flags.h"
#include "kafka/console/console.h"

namespace topickeeper {

struct KeyFormat {
  bool has_key = false;
  std::string separator = "\t";
};

enum class TopicAccess { read, write };

struct ConsoleFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  std::string topic;
  std::string client_config;
  std::vector<std::string> properties;

  // `role` is "producer" or "consumer", and `key_property` the property that turns keys on.
  void declare(Flags& flags, const std::string& role, const std::string& key_property);
  Result<KeyFormat> key_format(const std::string& key_property) const;

  // Finds the brokers, and fails unless the topic exists.
  Result<kafka::ConsoleOptions> locate_topic(const Context& context, TopicAccess access) const;
};

}  // namespace topickeeper
