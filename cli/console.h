#pragma once

#include <string>
#include <vector>

#include "cli/common_flags.h"
#include "kafka/console/console.h"

namespace topickeeper {

enum class TopicAccess { read, write };

struct ConsoleFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  std::string topic;
  std::vector<std::string> properties;
  std::vector<std::string> client_properties;

  // `example` is a value of --property, for the help.
  void declare(Flags& flags, const std::string& example);

  // Finds the brokers, and fails unless the topic exists.
  Result<kafka::ConsoleOptions> locate_topic(const Context& context, TopicAccess access) const;
};

}  // namespace topickeeper
